"""The PatchMatch search (Barnes et al., 2009): propagation and random search on a nearest-neighbour field."""

import math

import numpy as np
from numpy.typing import NDArray

from baselines.methods.patchmatch.arrays import FloatArray, IndexArray
from baselines.methods.patchmatch.features import CHANNEL_COUNT, Features
from baselines.methods.patchmatch.field import NEIGHBOR_COUNT, PATCH_SIZE, NearestNeighborField
from dpd300.io.images import Mask
from dpd300.runtime.jit import compile_kernel

# Outdoor scenes vary less horizontally than vertically, so the locality penalty scales vertical offsets by this.
_VERTICAL_OFFSET_SCALE = 2.0
# Each neighbour with a different offset adds this fraction to a match's cost, because coherent offsets do not blur.
_INCOHERENCE_PENALTY = 0.05


def refine_field(
    features: Features,
    source_mask: Mask,
    field: NearestNeighborField,
    rng: np.random.Generator,
    *,
    search_radius: int,
    locality_penalty: float,
) -> None:
    """Improve the field by one scan in row-major order and one in reverse.

    Args:
        features: uint8 (H, W, CHANNEL_COUNT), with the current estimate in the hole.
        source_mask: The array that `field` was created from.
        field: Its offsets and distances are updated in place. Each offset must already point to a source patch.
        rng: Seeds the random search.
        search_radius: The initial radius of the random search around the best match, >= 1 pixel. It is halved after
            each sample.
        locality_penalty: The fraction, >= 0, that is added to a match's cost for each pixel of its offset's length.
    """
    feature_rows = features.reshape(len(features), -1)
    rng_state = rng.integers(2**64, dtype=np.uint64)
    field_arrays = field.targets, field.neighbors, field.offsets, field.distances
    _scan_field(feature_rows, source_mask, *field_arrays, search_radius, locality_penalty, rng_state)


@compile_kernel
def _compute_patch_distance(
    feature_rows: NDArray[np.uint8], target_y: int, target_x: int, source_y: int, source_x: int, limit: float
) -> int:
    """Return 1 + the sum of squared differences, or a partial sum as soon as one is >= `limit`."""
    distance = 1
    # Unsigned indices avoid Numba's test for negative ones, and eight 32-bit sums fit in a vector.
    target_start, source_start = np.uint64(target_x * CHANNEL_COUNT), np.uint64(source_x * CHANNEL_COUNT)
    for row in range(PATCH_SIZE):
        target_row, source_row = np.uint64(target_y + row), np.uint64(source_y + row)
        row_sum = np.int32(0)
        for index in range(np.uint64(PATCH_SIZE * CHANNEL_COUNT)):
            target_value = np.int32(feature_rows[target_row, target_start + index])
            difference = target_value - np.int32(feature_rows[source_row, source_start + index])
            row_sum = np.int32(row_sum + difference * difference)
        distance += int(row_sum)
        if distance >= limit:
            break
    return distance


@compile_kernel
def _sample_coordinate(rng_state: np.uint64, center: int, radius: int, size: int) -> tuple[np.uint64, int]:
    """Return the next state of Knuth's MMIX generator, and a coordinate in [0, `size`) within `radius` of `center`."""
    rng_state = rng_state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    start, stop = max(0, center - radius), min(size, center + radius + 1)
    return rng_state, start + (int(np.int64(rng_state >> np.uint64(32))) * (stop - start) >> 32)


@compile_kernel
def _scan_field(
    feature_rows: NDArray[np.uint8],
    source_mask: Mask,
    targets: IndexArray,
    neighbors: IndexArray,
    offsets: IndexArray,
    distances: FloatArray,
    search_radius: int,
    locality_penalty: float,
    rng_state: np.uint64,
) -> None:
    height, width = source_mask.shape
    target_count = len(targets)
    for scan_index in range(2 * target_count):
        target_index = min(scan_index, 2 * target_count - 1 - scan_index)
        y, x = targets[target_index, 0], targets[target_index, 1]
        best_dy, best_dx, best_cost = offsets[target_index, 0], offsets[target_index, 1], math.inf
        candidate_index, radius = 0, search_radius
        while radius:
            # The candidates are the current offset, the neighbours' offsets (propagation), then random samples.
            if candidate_index <= NEIGHBOR_COUNT:
                offset_index = neighbors[target_index, candidate_index - 1] if candidate_index else target_index
                dy, dx = offsets[offset_index, 0], offsets[offset_index, 1]
            else:
                rng_state, sampled_y = _sample_coordinate(rng_state, y + best_dy, radius, height)
                rng_state, sampled_x = _sample_coordinate(rng_state, x + best_dx, radius, width)
                dy, dx = sampled_y - y, sampled_x - x
                radius //= 2
            is_duplicate = candidate_index > 0 and dy == best_dy and dx == best_dx
            candidate_index += 1
            if is_duplicate or not (0 <= y + dy < height and 0 <= x + dx < width and source_mask[y + dy, x + dx]):
                continue
            incoherent_count = 0
            for direction in range(NEIGHBOR_COUNT):
                neighbor_index = neighbors[target_index, direction]
                incoherent_count += neighbor_index != target_index and (
                    offsets[neighbor_index, 0] != dy or offsets[neighbor_index, 1] != dx
                )
            offset_length = math.sqrt((_VERTICAL_OFFSET_SCALE * dy) ** 2 + dx**2)
            cost_factor = (1 + locality_penalty * offset_length) * (1 + _INCOHERENCE_PENALTY * incoherent_count)
            distance_limit = best_cost / cost_factor
            distance = _compute_patch_distance(feature_rows, y, x, y + dy, x + dx, distance_limit)
            if distance < distance_limit:
                best_dy, best_dx, best_cost = dy, dx, distance * cost_factor
                distances[target_index] = distance
        offsets[target_index, 0], offsets[target_index, 1] = best_dy, best_dx
