"""The priority of a patch on the fill front: its confidence term times its data term."""

import math

import numpy as np
from numpy.typing import NDArray

from baselines.methods.ebii.canvas import PATCH_RADIUS, Canvas
from dpd300.runtime.jit import compile_kernel

PRIORITY_RADIUS = PATCH_RADIUS + 1
"""A priority depends on pixels up to this many rows and columns away: its patch, and 1 for the central differences."""
NOT_ON_FRONT = -1.0
"""The priority of a pixel that is not on the fill front."""

_LIGHTNESS_CHANNEL = 0
_PATCH_PIXEL_COUNT = (2 * PATCH_RADIUS + 1) ** 2
# Added to the paper's data term. Without it, uniform regions have priority 0 and are filled only after every edge,
# including spurious ones, has been propagated across the hole.
_MIN_GRADIENT_TERM = 0.05
# Le Meur's alpha and eta.
_MIN_TENSOR_TERM = 0.01
_TENSOR_THRESHOLD = 8.0


@compile_kernel
def compute_priority(canvas: Canvas, pixel_index: int, use_tensor: bool) -> float:
    """Return a priority >= 0, or `NOT_ON_FRONT` unless the pixel is in the hole and 4-adjacent to a known pixel.

    Args:
        canvas: The current state.
        pixel_index: The flat index of the patch's centre.
        use_tensor: Whether the data term is Le Meur's structure tensor term instead of Criminisi's gradient term.
    """
    known, width = canvas.known, canvas.width
    if not (
        canvas.hole[pixel_index]
        and (
            known[pixel_index - 1] or known[pixel_index + 1] or known[pixel_index - width] or known[pixel_index + width]
        )
    ):
        return NOT_ON_FRONT
    data_term = _compute_tensor_term(canvas, pixel_index) if use_tensor else _compute_gradient_term(canvas, pixel_index)
    return compute_confidence(canvas, pixel_index) * data_term


@compile_kernel
def compute_confidence(canvas: Canvas, pixel_index: int) -> float:
    """Return the confidence term, in [0, 1]: the mean confidence of `canvas` over the 9×9 patch at `pixel_index`."""
    confidence_sum = 0.0
    for dy in range(-PATCH_RADIUS, PATCH_RADIUS + 1):
        for dx in range(-PATCH_RADIUS, PATCH_RADIUS + 1):
            confidence_sum += canvas.confidence[pixel_index + dy * canvas.width + dx]
    return confidence_sum / _PATCH_PIXEL_COUNT


@compile_kernel
def _has_gradient(canvas: Canvas, index: int) -> bool:
    known, width = canvas.known, canvas.width
    return bool(known[index] & known[index - 1] & known[index + 1] & known[index - width] & known[index + width])


@compile_kernel
def _compute_gradient(plane: NDArray[np.uint16], index: int, width: int) -> tuple[float, float]:
    return plane[index + 1] / 2 - plane[index - 1] / 2, plane[index + width] / 2 - plane[index - width] / 2


@compile_kernel
def _compute_gradient_term(canvas: Canvas, pixel_index: int) -> float:
    """Criminisi's data term: the isophote at the patch's largest known gradient, projected on the front's normal."""
    hole, width = canvas.hole, canvas.width
    max_gradient_x = max_gradient_y = 0.0
    for dy in range(-PATCH_RADIUS, PATCH_RADIUS + 1):
        for dx in range(-PATCH_RADIUS, PATCH_RADIUS + 1):
            index = pixel_index + dy * width + dx
            if _has_gradient(canvas, index):
                gradient_x, gradient_y = _compute_gradient(canvas.colors[_LIGHTNESS_CHANNEL], index, width)
                squared_magnitude = gradient_x * gradient_x + gradient_y * gradient_y
                if squared_magnitude > max_gradient_x * max_gradient_x + max_gradient_y * max_gradient_y:
                    max_gradient_x, max_gradient_y = gradient_x, gradient_y
    # The front's normal is the Sobel gradient of the hole.
    normal_x = normal_y = 0
    for offset in range(-1, 2):
        sobel_weight = 2 - abs(offset)
        normal_x += sobel_weight * (hole[pixel_index + offset * width + 1] - hole[pixel_index + offset * width - 1])
        normal_y += sobel_weight * (hole[pixel_index + offset + width] - hole[pixel_index + offset - width])
    normal_length = max(1.0, math.sqrt(normal_x**2 + normal_y**2))
    return _MIN_GRADIENT_TERM + abs(max_gradient_x * normal_y - max_gradient_y * normal_x) / (255 * normal_length)


@compile_kernel
def _compute_tensor_term(canvas: Canvas, pixel_index: int) -> float:
    """Le Meur's data term: near 1 where the structure tensor of the patch's known pixels is strongly anisotropic."""
    xx = xy = yy = 0.0
    gradient_count = 0
    for dy in range(-PATCH_RADIUS, PATCH_RADIUS + 1):
        for dx in range(-PATCH_RADIUS, PATCH_RADIUS + 1):
            index = pixel_index + dy * canvas.width + dx
            if _has_gradient(canvas, index):
                gradient_count += 1
                for channel in range(3):
                    gradient_x, gradient_y = _compute_gradient(canvas.colors[channel], index, canvas.width)
                    xx += gradient_x * gradient_x
                    xy += gradient_x * gradient_y
                    yy += gradient_y * gradient_y
    squared_eigenvalue_gap = ((xx - yy) ** 2 + 4 * xy**2) / max(1, gradient_count) ** 2
    if not squared_eigenvalue_gap:
        return _MIN_TENSOR_TERM
    return _MIN_TENSOR_TERM + (1 - _MIN_TENSOR_TERM) * math.exp(-_TENSOR_THRESHOLD / squared_eigenvalue_gap)
