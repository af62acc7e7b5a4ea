"""The nearest-neighbour field, which maps each target patch to a source patch, and its initialisation.

A target patch overlaps the hole, and a source patch contains only known pixels. A patch is identified by the
(row, column) of its top left corner.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from baselines.methods.patchmatch.arrays import (
    FloatArray,
    IndexArray,
    find_nearest_true_pixels,
    find_padded_bounding_box,
)
from dpd300.io.images import Mask

PATCH_SIZE = 6
NEIGHBOR_COUNT = 4


@dataclass(frozen=True)
class NearestNeighborField:
    """One row for each of N target patches, in row-major order."""

    targets: IndexArray
    """(N, 2): the target's corner, in pixels."""
    neighbors: IndexArray
    """(N, 4): the indices of the targets above, left, below and right, or the target's own where there is none."""
    grid_coordinates: IndexArray
    """(N, 2): the target's row and column in the strided grid of patches."""
    offsets: IndexArray
    """(N, 2): the source's corner minus the target's."""
    distances: FloatArray
    """(N,): 1 + the sum of squared differences between target and source, as of the last search."""


def find_source_patches(hole: Mask) -> Mask:
    """Return a boolean (H − PATCH_SIZE + 1, W − PATCH_SIZE + 1) array that is true at each source patch's corner.

    `hole` is boolean (H, W).
    """
    overlaps_hole = cv2.dilate(hole.view(np.uint8), np.ones((PATCH_SIZE, PATCH_SIZE), np.uint8), anchor=(0, 0))
    return np.equal(overlaps_hole[: 1 - PATCH_SIZE, : 1 - PATCH_SIZE], 0)


def create_field(source_mask: Mask, stride: int) -> NearestNeighborField:
    """Return a field whose targets cover the hole. Its offsets are 0, so they must be initialised before use.

    Args:
        source_mask: The result of `find_source_patches`.
        stride: The spacing of the targets, from 1 to `PATCH_SIZE` pixels.
    """
    rows, columns = (np.minimum(np.arange(0, size - 1 + stride, stride), size - 1) for size in source_mask.shape)
    grid_y, grid_x = np.nonzero(~source_mask[rows][:, columns])
    target_indices = np.arange(len(grid_y))
    # The extra row and column pad both edges, because index −1 wraps to them.
    index_grid = np.full((len(rows) + 1, len(columns) + 1), -1)
    index_grid[grid_y, grid_x] = target_indices
    directions = (-1, 0), (0, -1), (1, 0), (0, 1)
    neighbors = np.stack([index_grid[grid_y + dy, grid_x + dx] for dy, dx in directions], axis=1)
    targets = np.stack([rows[grid_y], columns[grid_x]], axis=1)
    return NearestNeighborField(
        targets=targets,
        neighbors=np.where(neighbors < 0, target_indices[:, None], neighbors),
        grid_coordinates=np.stack([grid_y, grid_x], axis=1),
        offsets=np.zeros_like(targets),
        distances=np.ones(len(targets), np.float32),
    )


def initialize_offsets(
    field: NearestNeighborField, source_mask: Mask, coarser_field: NearestNeighborField | None
) -> None:
    """Match each target to the source patch that is nearest to its upsampled match, or else to the target itself.

    Args:
        field: Its offsets are overwritten.
        source_mask: The array that `field` was created from, with at least one true element.
        coarser_field: The field at half the resolution, or None at the coarsest level.
    """
    corners = field.targets
    if coarser_field is not None:
        corners = corners + _upsample_offsets(coarser_field, field.targets)
    field.offsets[:] = _find_nearest_sources(source_mask, corners) - field.targets


def _upsample_offsets(coarser_field: NearestNeighborField, targets: IndexArray) -> IndexArray:
    """Return twice the offset of the coarser target whose centre is nearest to that of each of `targets`."""
    coarser_target_mask = np.zeros(coarser_field.targets.max(axis=0) + 1, bool)
    coarser_target_mask[*coarser_field.targets.T] = True
    coarser_corners = (targets + PATCH_SIZE // 2) // 2 - PATCH_SIZE // 2
    return 2 * coarser_field.offsets[find_nearest_true_pixels(coarser_target_mask, coarser_corners)]


def _find_nearest_sources(source_mask: Mask, corners: IndexArray) -> IndexArray:
    corners = corners.clip(0, np.subtract(source_mask.shape, 1))
    invalid = ~source_mask[*corners.T]
    box = find_padded_bounding_box(~source_mask)
    cropped_mask, origin = source_mask[box], (box[0].start, box[1].start)
    flat_indices = np.flatnonzero(cropped_mask)[find_nearest_true_pixels(cropped_mask, corners[invalid] - origin)]
    corners[invalid] = np.stack(np.unravel_index(flat_indices, cropped_mask.shape), axis=1) + origin
    return corners
