"""Choosing a cut-out with its scale and position in a scene, and rendering a freehand-style mask around it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
from PIL import Image, ImageChops, ImageFilter, ImageOps

from dpd300.io.images import Mask, Size
from dpd300.synthesis.cutouts import THUMBNAIL_SIDE, Cutout

MASK_FRACTION_TOLERANCE = 0.006
"""The largest absolute difference between the requested and the fitted mask fraction."""
_MAX_FIT_ITERATIONS = 12
# A cut-out that is upscaled by more than this looks blurred, so one that needs less upscaling is preferred.
_MAX_PREFERRED_SCALE = 2
# The mask is the blurred alpha, thresholded at a level that varies smoothly over the scene to imitate a freehand
# outline. Its boundary lies 0.5 to 1.9 σ outside the cut-out.
_MASK_BLUR_SIGMA = 0.011 * THUMBNAIL_SIDE
_MIN_THRESHOLD, _MAX_THRESHOLD = 8, 80
_THRESHOLD_GRID_SIDE = 9


@dataclass(frozen=True)
class Placement:
    """A cut-out's transform in a scene, and the shape of its mask."""

    cutout: Cutout
    scene_size: Size
    scale: float
    """Scene pixels per cut-out pixel."""
    is_mirrored: bool
    x_fraction: float
    """From 0 to 1: the position within the allowed horizontal range, before mirroring."""
    y_fraction: float
    """From 0 to 1: the position within the allowed vertical range."""
    threshold_map: Image.Image
    """The mask's threshold at each pixel of the scene's thumbnail."""

    def render_layer(self, source: Image.Image, layer_size: Size) -> Image.Image:
        """Draw `source`, the cut-out's image or alpha thumbnail, on an empty layer that spans the scene.

        The (width, height) `layer_size` sets the resolution, and need not equal `scene_size`.
        """
        origin = self._compute_origin()
        spans = [
            _clip_span(
                start=origin[axis] / self.scene_size[axis] * layer_size[axis],
                length=self.cutout.size[axis] * self.scale / self.scene_size[axis] * layer_size[axis],
                layer_length=layer_size[axis],
                source_length=source.size[axis],
            )
            for axis in range(2)
        ]
        target_origin, target_size, source_starts, source_stops = zip(*spans, strict=True)
        layer = Image.new(source.mode, layer_size)
        layer.paste(
            source.resize(target_size, Image.Resampling.BICUBIC, (*source_starts, *source_stops)), target_origin
        )
        return ImageOps.mirror(layer) if self.is_mirrored else layer

    def render_mask(self, size: Size) -> Mask:
        """Return the boolean mask around the cut-out, for the scene at the (width, height) `size`."""
        alpha = self.render_layer(self.cutout.alpha_thumbnail, self.threshold_map.size)
        dilated_alpha = ImageChops.lighter(alpha.filter(ImageFilter.GaussianBlur(_MASK_BLUR_SIGMA)), alpha)
        difference = ImageChops.subtract(dilated_alpha, self.threshold_map, offset=128)
        return np.asarray(difference.resize(size, Image.Resampling.BILINEAR)) > 128

    def _compute_origin(self) -> tuple[float, float]:
        """Return the cut-out's top left corner in scene pixels, before mirroring."""
        truncated, (width, height) = self.cutout.truncated_edges, self.scene_size
        free_width, free_height = width - self.cutout.size[0] * self.scale, height - self.cutout.size[1] * self.scale
        x = 0 if truncated.left else free_width if truncated.right else self.x_fraction * free_width
        if truncated.top:
            return x, 0
        # A cut-out that is truncated at a side may be at nearly any height. Others stay near the bottom, smaller ones
        # higher up, as in perspective. One that is too tall is clipped at the bottom, which keeps its head in view.
        max_raise_fraction = 0 if truncated.bottom else 0.7 if truncated.left or truncated.right else 0.2
        min_y = (0.02 + 0.1 * self.y_fraction) * height
        return x, max(free_height * (1 - max_raise_fraction * self.y_fraction), min_y)


def find_placement(
    cutouts: Sequence[Cutout], category: str, scene_size: Size, mask_fraction: float, rng: Random
) -> Placement | None:
    """Choose a cut-out and a random position, and fit its scale to a mask size.

    Args:
        cutouts: The candidates.
        category: The preferred item of `CATEGORIES`. Another is used only if no cut-out of this one fits.
        scene_size: The scene's width and height.
        mask_fraction: The fraction of the scene to mask, between 0 and 1, to within `MASK_FRACTION_TOLERANCE`.
        rng: The source of all random choices.

    Returns:
        The placement, or None if no cut-out fits with its truncated edges on the scene's border.
    """
    mask_area = mask_fraction * scene_size[0] * scene_size[1]

    def get_sort_key(cutout: Cutout) -> tuple[bool, float, float]:
        return cutout.category != category, max(_MAX_PREFERRED_SCALE, _estimate_scale(cutout, mask_area)), rng.random()

    threshold_map = _generate_threshold_map(scene_size, rng)
    is_mirrored, x_fraction, y_fraction = rng.random() < 0.5, rng.random(), rng.random()
    for cutout in sorted(cutouts, key=get_sort_key):
        scale = _estimate_scale(cutout, mask_area)
        initial_placement = Placement(cutout, scene_size, scale, is_mirrored, x_fraction, y_fraction, threshold_map)
        if placement := _fit_scale(initial_placement, mask_fraction):
            return placement
    return None


def _generate_threshold_map(scene_size: Size, rng: Random) -> Image.Image:
    thumbnail_size = [max(8, round(side * THUMBNAIL_SIDE / max(scene_size))) for side in scene_size]
    thresholds = bytes(
        int(_MIN_THRESHOLD + rng.random() * (_MAX_THRESHOLD - _MIN_THRESHOLD)) for _ in range(_THRESHOLD_GRID_SIDE**2)
    )
    grid = Image.frombytes("L", (_THRESHOLD_GRID_SIDE, _THRESHOLD_GRID_SIDE), thresholds)
    return grid.resize(thumbnail_size, Image.Resampling.BILINEAR)


def _estimate_scale(cutout: Cutout, area: float) -> float:
    """Return the scale at which the non-transparent part of `cutout` covers `area` pixels."""
    coverage = sum(cutout.alpha_thumbnail.histogram()[1:]) / math.prod(cutout.alpha_thumbnail.size)
    return math.sqrt(area / (coverage * math.prod(cutout.size)))


def _fit_scale(placement: Placement, mask_fraction: float) -> Placement | None:
    """Rescale `placement` until its mask covers `mask_fraction`. Return None if the iteration does not converge."""
    cutout, truncated = placement.cutout, placement.cutout.truncated_edges
    # A cut-out that is truncated on opposite sides must span the scene along that axis.
    must_span = truncated.left and truncated.right, truncated.top and truncated.bottom
    min_scale = max(must_span[axis] * placement.scene_size[axis] / cutout.size[axis] for axis in range(2))
    for _ in range(_MAX_FIT_ITERATIONS):
        placement = replace(placement, scale=max(min_scale, placement.scale))
        mask = placement.render_mask(placement.threshold_map.size)
        actual_fraction = max(1, int(np.count_nonzero(mask))) / mask.size
        if abs(actual_fraction - mask_fraction) <= MASK_FRACTION_TOLERANCE:
            return placement
        placement = replace(placement, scale=placement.scale * math.sqrt(mask_fraction / actual_fraction))
    return None


def _clip_span(start: float, length: float, layer_length: int, source_length: int) -> tuple[int, int, float, float]:
    """Round a span to pixels, and clip it to `range(layer_length)`.

    Returns the clipped start and length, and the corresponding start and stop in a source of `source_length` pixels.
    """
    rounded_start = min(round(start), layer_length - 1)
    rounded_stop = max(round(start + length), rounded_start + 1, 1)
    clipped_start, clipped_stop = max(rounded_start, 0), min(rounded_stop, layer_length)
    source_start, source_stop = (
        (bound - rounded_start) * source_length / (rounded_stop - rounded_start)
        for bound in (clipped_start, clipped_stop)
    )
    return clipped_start, clipped_stop - clipped_start, source_start, source_stop
