"""Patch voting (Wexler et al., 2007): each pixel becomes a weighted mean of the source patches that map onto it."""

import numpy as np

from baselines.methods.patchmatch.arrays import FloatArray, IndexArray
from baselines.methods.patchmatch.features import CHANNEL_COUNT, Features
from baselines.methods.patchmatch.field import PATCH_SIZE, NearestNeighborField
from dpd300.io.images import Mask
from dpd300.runtime.jit import compile_kernel


def vote_pixels(
    features: Features,
    field: NearestNeighborField,
    region: Mask,
    *,
    sigma: float,
    color_shifts: FloatArray | None = None,
) -> None:
    """Set each pixel of a region to the weighted mean of the corresponding pixels of the matched source patches.

    Args:
        features: uint8 (H, W, CHANNEL_COUNT), modified in place.
        field: N matches. The smaller a match's distance, the greater its weight.
        region: Boolean (H, W), true for the pixels to set. Each must be in at least one target patch.
        sigma: The standard deviation, > 0 pixels, of the Gaussian window that weights the pixels within a patch.
        color_shifts: (N, 3) RGB values, in 8-bit levels, to add to each source patch.
    """
    feature_shifts = np.zeros((len(field.targets), CHANNEL_COUNT), np.float32)
    if color_shifts is not None:
        feature_shifts[:, :3] = color_shifts
    match_weights = np.reciprocal(field.distances / field.distances.mean() + 0.01, dtype=np.float32)
    gaussian = np.exp(-((np.arange(PATCH_SIZE) - (PATCH_SIZE - 1) / 2) ** 2) / (2 * sigma**2))
    window = np.outer(gaussian, gaussian).astype(np.float32)
    # The last channel sums the weights. `np.zeros` commits only the pages that are written, which are near the hole.
    sums = np.zeros((*region.shape, CHANNEL_COUNT + 1), np.float32)
    _average_votes(features, region, field.targets, field.offsets, feature_shifts, match_weights, window, sums)


@compile_kernel
def _average_votes(
    features: Features,
    region: Mask,
    targets: IndexArray,
    offsets: IndexArray,
    feature_shifts: FloatArray,
    match_weights: FloatArray,
    window: FloatArray,
    sums: FloatArray,
) -> None:
    for target_index in range(len(targets)):
        target_top, target_left = targets[target_index, 0], targets[target_index, 1]
        source_top, source_left = target_top + offsets[target_index, 0], target_left + offsets[target_index, 1]
        for row in range(PATCH_SIZE):
            for column in range(PATCH_SIZE):
                target_y, target_x = np.uint64(target_top + row), np.uint64(target_left + column)
                source_y, source_x = np.uint64(source_top + row), np.uint64(source_left + column)
                weight = match_weights[target_index] * window[row, column]
                for channel in range(CHANNEL_COUNT):
                    value = features[source_y, source_x, channel] + feature_shifts[target_index, channel]
                    sums[target_y, target_x, channel] += weight * value
                sums[target_y, target_x, CHANNEL_COUNT] += weight
    for y in range(region.shape[0]):
        for x in range(region.shape[1]):
            if region[y, x]:
                for channel in range(CHANNEL_COUNT):
                    mean = sums[y, x, channel] / sums[y, x, CHANNEL_COUNT]
                    features[y, x, channel] = 255 if mean > 255 else 0 if mean < 0 else mean + 0.5
