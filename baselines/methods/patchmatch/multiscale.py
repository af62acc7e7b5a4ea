"""The entry point of PatchMatch inpainting, and its coarse-to-fine alternation of voting and search."""

from typing import NamedTuple

import cv2
import numpy as np

from baselines.methods.patchmatch.blending import compute_color_shifts, vote_and_blend
from baselines.methods.patchmatch.field import PATCH_SIZE, NearestNeighborField, create_field, initialize_offsets
from baselines.methods.patchmatch.interpolation import interpolate_along_axes, interpolate_membrane
from baselines.methods.patchmatch.pyramid import PyramidLevel, build_pyramid
from baselines.methods.patchmatch.search import refine_field
from baselines.methods.patchmatch.voting import vote_pixels
from dpd300.io.images import Mask, RgbImage

# The fraction that is added to a match's cost when its offset is as long as the hole's depth plus `PATCH_SIZE`.
_LOCALITY_WEIGHT = 0.5
# At the coarsest levels, the vote is mixed with a smooth interpolation, the guide. Otherwise entire objects are copied
# into the hole.
_MAX_GUIDED_LEVELS = 3
_GUIDE_WEIGHT = 0.3
# A wide voting window makes overlapping patches converge. The final one is narrow, to preserve fine texture.
_VOTE_SIGMA = 3.0
_FINAL_VOTE_SIGMA = 1.2
# The decay length of a seam's colour correction, in grid cells per pixel of the hole's depth.
_SEAM_DECAY_RATIO = 0.15

# The next three limits are counts of a level's patches that overlap the hole.
# Below this, the coarsest level has a target at every pixel.
_MAX_DENSE_PATCHES = 10_000
# Above this, a level has one iteration, and refines upsampled offsets only within `_LOCAL_SEARCH_RADIUS`.
_MAX_GLOBAL_SEARCH_PATCHES = 250_000
# Above this, a level uses the upsampled offsets with no search.
_MAX_LOCAL_SEARCH_PATCHES = 1_000_000
_LOCAL_SEARCH_RADIUS = 4


class _LevelParameters(NamedTuple):
    stride: int
    iteration_count: int
    search_radius: int


def inpaint(image: RgbImage, mask: Mask, *, seed: int = 0) -> RgbImage:
    """Return a copy of `image` whose hole is synthesised from patches of its known pixels.

    An image with too few source patches, because it is very small or the mask is scattered, is filled by membrane
    interpolation.

    Args:
        image: RGB uint8 (H, W, 3). Its values in the hole are ignored.
        mask: Boolean (H, W), true in the hole. At least one pixel must be false.
        seed: Any integer, negative ones included. It seeds the random search.
    """
    hole = np.ascontiguousarray(mask != 0)
    output = np.array(image, order="C")
    if not hole.any():
        return output
    cv2.copyTo(np.zeros(output.shape, np.uint8), hole.view(np.uint8), output)
    levels = build_pyramid(output, hole)
    if not levels:
        return interpolate_membrane(output.astype(np.float32), ~hole).round().astype(np.uint8)

    rng = np.random.default_rng([abs(seed), int(seed < 0)])
    finest_level = levels[-1]
    field = None
    for level_index, level in enumerate(levels):
        # At the two finest levels, the guide would leave streaks in the texture.
        use_guide = level_index < min(_MAX_GUIDED_LEVELS, len(levels) - 2)
        field = _solve_level(level, field, rng, use_guide=use_guide, is_finest=level is finest_level)
    assert field is not None
    decay_length = _SEAM_DECAY_RATIO * (finest_level.hole_depth + PATCH_SIZE)
    color_shifts = compute_color_shifts(finest_level.features, field, decay_length=decay_length)
    vote_and_blend(finest_level.features, field, hole, sigma=_FINAL_VOTE_SIGMA, color_shifts=color_shifts)
    cv2.mixChannels([finest_level.features], [output], [0, 0, 1, 1, 2, 2])
    return output


def _select_parameters(level: PyramidLevel, *, is_coarsest: bool, is_finest: bool) -> _LevelParameters:
    global_radius = max(level.hole.shape)
    patch_count = np.count_nonzero(~level.source_mask)
    if patch_count > _MAX_LOCAL_SEARCH_PATCHES and not is_coarsest:
        return _LevelParameters(stride=3, iteration_count=0, search_radius=0)
    if patch_count > _MAX_GLOBAL_SEARCH_PATCHES:
        search_radius = global_radius if is_coarsest else _LOCAL_SEARCH_RADIUS
        return _LevelParameters(stride=3, iteration_count=1, search_radius=search_radius)
    if is_coarsest and patch_count < _MAX_DENSE_PATCHES:
        return _LevelParameters(stride=1, iteration_count=8, search_radius=global_radius)
    if is_finest:
        return _LevelParameters(stride=3, iteration_count=2, search_radius=global_radius)
    return _LevelParameters(stride=2, iteration_count=5, search_radius=global_radius)


def _solve_level(
    level: PyramidLevel,
    coarser_field: NearestNeighborField | None,
    rng: np.random.Generator,
    *,
    use_guide: bool,
    is_finest: bool,
) -> NearestNeighborField:
    """Alternate voting and search, starting from `coarser_field` or, if that is None, from the guide."""
    features, hole, source_mask = level.features, level.hole, level.source_mask
    is_coarsest = coarser_field is None
    stride, iteration_count, search_radius = _select_parameters(level, is_coarsest=is_coarsest, is_finest=is_finest)
    field = create_field(source_mask, stride)
    initialize_offsets(field, source_mask, coarser_field)
    if use_guide or is_coarsest:
        guide = interpolate_along_axes(features, hole)
    locality_penalty = _LOCALITY_WEIGHT / (level.hole_depth + PATCH_SIZE)
    for iteration in range(iteration_count):
        if is_coarsest and iteration == 0:
            features[hole] = guide.round()
        elif use_guide:
            vote_and_blend(features, field, hole, sigma=_VOTE_SIGMA)
            features[hole] = (_GUIDE_WEIGHT * guide + (1 - _GUIDE_WEIGHT) * features[hole]).round()
        else:
            vote_pixels(features, field, hole, sigma=_VOTE_SIGMA)
        refine_field(features, source_mask, field, rng, search_radius=search_radius, locality_penalty=locality_penalty)
    return field
