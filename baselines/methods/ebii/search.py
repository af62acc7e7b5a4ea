"""Find the source patch with the minimum sum of squared differences (SSD) in Lab from a target's known pixels.

The search is exact. It evaluates `VECTOR_WIDTH` adjacent candidates at a time, and prunes them once none can improve
on the best match: first by a lower bound from 3×3 block sums, then by early termination of the SSD. An SSD is at most
81 × 3 × 255² < 2²⁴, so float32 represents it exactly.
"""

import numpy as np
from numpy.typing import NDArray

from baselines.methods.ebii.canvas import MARGIN, Canvas, ColorPlanes
from baselines.methods.ebii.source_region import SourceRegion
from dpd300.runtime.jit import compile_kernel
from dpd300.runtime.simd import VECTOR_WIDTH, Float32x16, load_vector, reduce_min, store_vector

type _Offsets = NDArray[np.int64]
"""(terms,): flat offsets from a patch's centre."""
type _Colors = NDArray[np.float32]
"""At least (terms, 3): the target's colour, or block sum, at each offset."""

# Greater than any SSD.
_EXCLUDED_COST = 2.0**24
# The number of terms that are accumulated between tests for early termination.
_TERMINATION_CHECK_INTERVAL = 4
_INITIAL_SEARCH_RADIUS = 16
# By the Cauchy-Schwarz inequality, the squared difference of two 3×3 blocks' sums is at most 9 times their SSD.
# The excess over 9 allows for rounding error.
_BLOCK_BOUND_SCALE = 9.001


@compile_kernel
def find_best_source(canvas: Canvas, source_region: SourceRegion, target_index: int) -> int:
    """Return the flat index of the best source patch's centre. Ties go to the nearest, then to the lowest index.

    Args:
        canvas: The current state.
        source_region: The candidates and the search radius.
        target_index: The flat index of the target patch's centre, outside the canvas's margin.
    """
    (pixel_offsets, target_colors), (block_offsets, target_sums) = [
        _collect_known_blocks(canvas, target_index, source_region.patch_radius, block_size) for block_size in (1, 3)
    ]
    colors, block_sums, excluded = canvas.colors, source_region.block_sums, source_region.excluded
    width, height = canvas.width, len(excluded) // canvas.width
    target_row, target_column = divmod(target_index, width)
    center_row, center_column = divmod(source_region.nearest_source_indices[target_index], width)
    lane_costs = np.empty(VECTOR_WIDTH, np.float32)
    best_cost, best_squared_distance, best_index = _EXCLUDED_COST - 1, 0, -1
    # A small window usually contains a good match, whose cost then prunes more of the full window.
    for radius in (min(_INITIAL_SEARCH_RADIUS, source_region.search_radius), source_region.search_radius):
        left, right = max(MARGIN, center_column - radius), min(width - MARGIN, center_column + radius + 1)
        for row in range(max(MARGIN, center_row - radius), min(height - MARGIN, center_row + radius + 1)):
            for column in range(left, right, VECTOR_WIDTH):
                start_index = row * width + column
                min_dx = max(0, column - target_column, target_column - column - VECTOR_WIDTH)
                can_win_tie = (row - target_row) ** 2 + min_dx**2 <= best_squared_distance
                cost_limit = best_cost + can_win_tie
                penalties = load_vector(excluded, start_index) * (_EXCLUDED_COST * _BLOCK_BOUND_SCALE)
                bound_limit = cost_limit * _BLOCK_BOUND_SCALE
                bounds = _accumulate_ssd(penalties, block_sums, start_index, block_offsets, target_sums, bound_limit)
                if reduce_min(bounds) >= bound_limit:
                    continue
                costs = _accumulate_ssd(penalties, colors, start_index, pixel_offsets, target_colors, cost_limit)
                if reduce_min(costs) >= cost_limit:
                    continue
                store_vector(lane_costs, 0, costs)
                for lane in range(min(VECTOR_WIDTH, right - column)):
                    squared_distance = (row - target_row) ** 2 + (column + lane - target_column) ** 2
                    candidate = lane_costs[lane], squared_distance, start_index + lane
                    # Numba has no `min` of tuples.
                    if candidate < (best_cost, best_squared_distance, best_index):  # noqa: PLR1730
                        best_cost, best_squared_distance, best_index = candidate
    return best_index


@compile_kernel
def _accumulate_ssd(
    costs: Float32x16, planes: ColorPlanes, start_index: int, offsets: _Offsets, target_colors: _Colors, limit: float
) -> Float32x16:
    """Add to `costs` the SSDs of the candidates from `start_index` on. May stop early once all costs are >= `limit`."""
    for term in range(len(offsets)):
        for channel in range(3):
            source_colors = load_vector(planes, channel * planes.shape[1] + start_index + offsets[term])
            difference = source_colors - target_colors[term, channel]
            costs += difference * difference
        if term % _TERMINATION_CHECK_INTERVAL == 0 and reduce_min(costs) >= limit:
            break
    return costs


@compile_kernel
def _collect_known_blocks(
    canvas: Canvas, target_index: int, patch_radius: int, block_size: int
) -> tuple[_Offsets, _Colors]:
    """Greedily pack a patch's known pixels with disjoint squares of an odd `block_size`.

    Returns the offsets of the blocks' centres, and their colour sums.
    """
    patch_size = 2 * patch_radius + 1
    offsets = np.empty((patch_size // block_size) ** 2, np.int64)
    # Each block is summed before it is accepted or rejected, which needs one extra row.
    sums = np.empty((len(offsets) + 1, 3), np.float32)
    # For each column of the patch, the first row below all accepted blocks.
    first_free_rows = np.zeros(patch_size, np.int64)
    block_count = 0
    for top in range(patch_size - block_size + 1):
        for left in range(patch_size - block_size + 1):
            corner_offset = (top - patch_radius) * canvas.width + left - patch_radius
            usable_count = 0
            sums[block_count, 0] = sums[block_count, 1] = sums[block_count, 2] = 0
            for dy in range(block_size):
                for dx in range(block_size):
                    pixel_index = target_index + corner_offset + dy * canvas.width + dx
                    usable_count += canvas.known[pixel_index] and first_free_rows[left + dx] <= top
                    for channel in range(3):
                        sums[block_count, channel] += canvas.colors[channel, pixel_index]
            if usable_count == block_size * block_size:
                for dx in range(block_size):
                    first_free_rows[left + dx] = top + block_size
                offsets[block_count] = corner_offset + block_size // 2 * (canvas.width + 1)
                block_count += 1
    _sort_by_lightness_deviation(offsets[:block_count], sums)
    return offsets[:block_count], sums


@compile_kernel
def _sort_by_lightness_deviation(offsets: _Offsets, sums: _Colors) -> None:
    """Sort both in place by decreasing |lightness − mean|, because extreme terms prune the most candidates.

    This is an insertion sort, because Numba is slow to compile NumPy's sort.
    """
    mean_lightness = 0.0
    for term in range(len(offsets)):
        mean_lightness += sums[term, 0] / len(offsets)
    for term in range(len(offsets)):
        for index in range(term, 0, -1):
            if abs(sums[index - 1, 0] - mean_lightness) >= abs(sums[index, 0] - mean_lightness):
                break
            offsets[index - 1], offsets[index] = offsets[index], offsets[index - 1]
            for channel in range(3):
                sums[index - 1, channel], sums[index, channel] = sums[index, channel], sums[index - 1, channel]
