"""The entry point and the main loop of exemplar-based inpainting."""

import heapq
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from baselines.methods.ebii.canvas import Canvas, create_canvas, render_output
from baselines.methods.ebii.priority import NOT_ON_FRONT, PRIORITY_RADIUS, compute_confidence, compute_priority
from baselines.methods.ebii.search import find_best_source
from baselines.methods.ebii.source_region import SourceRegion, build_source_region
from dpd300.errors import BenchmarkError
from dpd300.io.images import Mask, RgbImage
from dpd300.runtime.jit import compile_kernel

MAX_EXHAUSTIVE_SEARCH_PIXELS = 2_000_000
"""Up to this pixel count, every source patch is a candidate. The time is then quadratic in the pixel count."""
BOUNDED_SEARCH_RADIUS = 128
"""In a larger image, candidates are within this many rows and columns of the source patch nearest to the target."""


def inpaint(image: RgbImage, mask: Mask, *, priority: Literal["gradient", "tensor"] = "gradient") -> RgbImage:
    """Return a copy of `image` whose hole is filled with patches from its known pixels.

    Args:
        image: RGB uint8 (H, W, 3). Its values in the hole are ignored.
        mask: Boolean (H, W), true in the hole. At least one pixel must be false.
        priority: The data term, as `FillOrder` in MATLAB's `inpaintExemplar`. "gradient" is the paper's. "tensor" is
            the structure tensor term of Le Meur, Ebdelli and Guillemot, "Hierarchical Super-Resolution-Based
            Inpainting" (2013).

    Raises:
        BenchmarkError: `priority` has any other value.
    """
    if priority not in ("gradient", "tensor"):
        raise BenchmarkError(f"ebii: priority must be 'gradient' or 'tensor', got {priority!r}")
    canvas = create_canvas(image, mask)
    search_radius = max(mask.shape) if mask.size <= MAX_EXHAUSTIVE_SEARCH_PIXELS else BOUNDED_SEARCH_RADIUS
    source_region = build_source_region(canvas, search_radius)
    _fill_hole(canvas, source_region, np.full(len(canvas.hole), NOT_ON_FRONT), priority == "tensor")
    return render_output(canvas, image, mask)


@compile_kernel
def _fill_hole(canvas: Canvas, source_region: SourceRegion, priorities: NDArray[np.float64], use_tensor: bool) -> None:
    # A min-heap of (−priority, pixel index). An item whose priority has changed is stale, and is skipped when popped.
    fill_front = [(0.0, 0)]  # Numba infers the element type from this item.
    fill_front.pop()

    def update_priority(pixel_index: int) -> None:
        priority = compute_priority(canvas, pixel_index, use_tensor) if canvas.hole[pixel_index] else NOT_ON_FRONT
        if priority != priorities[pixel_index] and priority != NOT_ON_FRONT:
            heapq.heappush(fill_front, (-priority, pixel_index))
        priorities[pixel_index] = priority

    for pixel_index in range(len(priorities)):
        update_priority(pixel_index)
    update_radius = source_region.patch_radius + PRIORITY_RADIUS
    while fill_front:
        negated_priority, target_index = heapq.heappop(fill_front)
        if -negated_priority == priorities[target_index]:
            source_index = find_best_source(canvas, source_region, target_index)
            _copy_patch(canvas, source_index, target_index, source_region.patch_radius)
            for dy in range(-update_radius, update_radius + 1):
                for dx in range(-update_radius, update_radius + 1):
                    update_priority(target_index + dy * canvas.width + dx)


@compile_kernel
def _copy_patch(canvas: Canvas, source_index: int, target_index: int, patch_radius: int) -> None:
    """Fill the target patch's hole pixels from the source patch. They inherit the target's confidence term."""
    confidence = compute_confidence(canvas, target_index)
    for dy in range(-patch_radius, patch_radius + 1):
        for dx in range(-patch_radius, patch_radius + 1):
            pixel_index = target_index + dy * canvas.width + dx
            if canvas.hole[pixel_index]:
                source_pixel_index = pixel_index + source_index - target_index
                canvas.source_indices[pixel_index] = source_pixel_index
                for channel in range(3):
                    canvas.colors[channel, pixel_index] = canvas.colors[channel, source_pixel_index]
                canvas.hole[pixel_index], canvas.known[pixel_index] = False, True
                canvas.confidence[pixel_index] = confidence
