"""The fill order of coherence transport: distance from the hole's boundary, by Sethian's fast marching method."""

import heapq
import math

import numpy as np
from numpy.typing import NDArray

from dpd300.io.images import Mask
from dpd300.runtime.jit import compile_kernel


def compute_fill_order(hole: Mask, known: Mask) -> NDArray[np.int64]:
    """Return the flat indices of the hole pixels, by increasing distance from the known pixels.

    Args:
        hole: Boolean (H, W), false in its first and last rows and columns. A connected component that is adjacent
            to no known pixel is omitted from the result.
        known: Boolean (H, W), true where the distance is 0. Disjoint from `hole`.
    """
    distances = np.where(known, np.float32(0), np.float32(np.inf)).ravel()
    fill_order = np.empty(np.count_nonzero(hole), np.int64)
    accepted_count = _propagate_front(hole.flatten(), distances, distances.view(np.int32), hole.shape[1], fill_order)
    return fill_order[:accepted_count]


@compile_kernel
def _solve_eikonal_equation(distance_x: float, distance_y: float) -> float:
    """Solve |∇T| = 1 at a pixel, given the minimum T of its two neighbours on each axis."""
    if abs(distance_x - distance_y) < 1:
        return (distance_x + distance_y + math.sqrt(2 - (distance_x - distance_y) ** 2)) / 2
    return min(distance_x, distance_y) + 1


@compile_kernel
def _propagate_front(
    pending: Mask,
    distances: NDArray[np.float32],
    distance_bits: NDArray[np.int32],
    width: int,
    fill_order: NDArray[np.int64],
) -> int:
    """Write the indices of `pending` pixels to `fill_order` as the front reaches them, and return their count."""
    # Positive floats sort as their bit patterns do, so one integer key holds a distance and, to break ties, an index.
    narrow_band = [0]  # Numba infers the element type from this item.
    narrow_band.pop()

    def update_distance(index: int) -> None:
        distance_x = min(distances[index - 1], distances[index + 1])
        distance_y = min(distances[index - width], distances[index + width])
        distance = np.float32(_solve_eikonal_equation(distance_x, distance_y))
        if distance < distances[index]:
            distances[index] = distance
            heapq.heappush(narrow_band, int(distance_bits[index]) * 2**32 + index)

    def has_known_neighbor(index: int) -> bool:
        above, below = distance_bits[index - width], distance_bits[index + width]
        return bool(min(above, distance_bits[index - 1], distance_bits[index + 1], below) == 0)

    for index in range(len(pending)):
        if pending[index] and has_known_neighbor(index):
            update_distance(index)
    accepted_count = 0
    while narrow_band:
        index = heapq.heappop(narrow_band) % 2**32
        if pending[index]:
            pending[index] = False
            fill_order[accepted_count] = index
            accepted_count += 1
            for neighbor_offset in (-width, -1, 1, width):
                if pending[index + neighbor_offset]:
                    update_distance(index + neighbor_offset)
    return accepted_count
