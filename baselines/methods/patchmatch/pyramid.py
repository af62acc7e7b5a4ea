"""The image pyramid: features, hole and source patches at successively halved resolutions."""

from dataclasses import dataclass

import cv2
import numpy as np

from baselines.methods.patchmatch.arrays import downsample_by_two, find_padded_bounding_box
from baselines.methods.patchmatch.features import Features, compute_features
from baselines.methods.patchmatch.field import PATCH_SIZE, find_source_patches
from dpd300.io.images import Mask, RgbImage

# With no more source patches than this per known pixel, they are not representative of the image.
_MIN_SOURCE_FRACTION = 0.1


@dataclass(frozen=True)
class PyramidLevel:
    features: Features
    """Initially 0 in the hole, where voting overwrites them."""
    hole: Mask
    source_mask: Mask
    """True at the top left corner of each source patch."""
    hole_depth: float
    """The maximum distance from a hole pixel to the nearest known pixel, in this level's pixels."""


def build_pyramid(image: RgbImage, hole: Mask) -> list[PyramidLevel]:
    """Return the levels from coarsest to finest, or no levels if the full resolution has too few source patches.

    Downsampling stops once the hole's depth is at most `PATCH_SIZE`, or when a coarser level would be too small or
    have too few source patches.

    Args:
        image: RGB uint8 (H, W, 3), and 0 in the hole.
        hole: C-contiguous boolean (H, W), with at least one true pixel.
    """
    source_mask = find_source_patches(hole)
    if not _has_enough_sources(source_mask, hole):
        return []
    hole_depth = cv2.distanceTransform(hole[find_padded_bounding_box(hole)].astype(np.uint8), cv2.DIST_L2, 3).max()
    levels = [PyramidLevel(compute_features(image, hole), hole, source_mask, float(hole_depth))]
    while (level := levels[-1]).hole_depth > PATCH_SIZE and min(level.hole.shape) >= 4 * PATCH_SIZE:
        coarser_level = _downsample_level(level)
        if not _has_enough_sources(coarser_level.source_mask, coarser_level.hole):
            break
        levels.append(coarser_level)
    return levels[::-1]


def _has_enough_sources(source_mask: Mask, hole: Mask) -> bool:
    return bool(np.count_nonzero(source_mask) > _MIN_SOURCE_FRACTION * np.count_nonzero(~hole))


def _downsample_level(level: PyramidLevel) -> PyramidLevel:
    """A 2×2 block with at least two known pixels becomes a known pixel with their mean features."""
    known_counts = downsample_by_two((~level.hole).view(np.uint8) * np.uint8(4))
    hole = known_counts < 2
    features = downsample_by_two(level.features)
    boundary_indices = np.nonzero((known_counts > 0) & (known_counts < 4))
    scales = np.where(hole[boundary_indices], 0, 4 / known_counts[boundary_indices])
    features[boundary_indices] = (features[boundary_indices] * scales[:, None]).round().clip(0, 255)
    return PyramidLevel(features, hole, find_source_patches(hole), level.hole_depth / 2)
