"""Gradient-domain blending (Pérez et al., 2003) of the seams between matches and at the hole's boundary."""

import math

import cv2
import numpy as np

from baselines.methods.patchmatch.arrays import FloatArray, IndexArray, find_padded_bounding_box
from baselines.methods.patchmatch.features import Features
from baselines.methods.patchmatch.field import PATCH_SIZE, NearestNeighborField
from baselines.methods.patchmatch.interpolation import interpolate_membrane
from baselines.methods.patchmatch.voting import vote_pixels
from dpd300.io.images import Mask
from dpd300.runtime.jit import compile_kernel

# Colour differences are clipped to these 8-bit levels. A larger one is an edge, and blending it causes colour bleeding.
_MAX_BOUNDARY_DIFFERENCE = 32
_MAX_SEAM_DIFFERENCE = 16


def vote_and_blend(
    features: Features, field: NearestNeighborField, hole: Mask, *, sigma: float, color_shifts: FloatArray | None = None
) -> None:
    """Vote on the hole and its outer boundary, then add the membrane interpolation of the boundary's residual.

    Args:
        features: uint8 (H, W, CHANNEL_COUNT), modified in place in the hole only.
        field: N matches, whose targets cover the hole and its outer boundary.
        hole: Boolean (H, W), with at least one true and one false pixel.
        sigma: The standard deviation of the voting window, > 0 pixels.
        color_shifts: (N, 3) RGB values, in 8-bit levels, to add to each source patch.
    """
    dilated_hole = cv2.dilate(hole.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    box = find_padded_bounding_box(hole)
    cropped_features, boundary = features[box], dilated_hole[box] & ~hole[box]
    boundary_indices = np.nonzero(boundary)
    boundary_features = cropped_features[boundary_indices]
    vote_pixels(features, field, dilated_hole, sigma=sigma, color_shifts=color_shifts)
    differences = boundary_features.astype(np.float32) - cropped_features[boundary_indices]
    residual = np.zeros((*boundary.shape, 3), np.float32)
    residual[boundary_indices] = differences[:, :3].clip(-_MAX_BOUNDARY_DIFFERENCE, _MAX_BOUNDARY_DIFFERENCE)
    correction = interpolate_membrane(residual, boundary)
    for channel in range(3):
        corrected = cropped_features[..., channel] + correction[..., channel]
        np.copyto(cropped_features[..., channel], corrected.clip(0, 255).round(), where=hole[box], casting="unsafe")
    cropped_features[boundary_indices] = boundary_features


def compute_color_shifts(features: Features, field: NearestNeighborField, *, decay_length: float) -> FloatArray:
    """Return the (N, 3) RGB shifts, in 8-bit levels, that remove the seams between neighbouring matches.

    Args:
        features: uint8 (H, W, CHANNEL_COUNT).
        field: N matches, with a stride less than `PATCH_SIZE`.
        decay_length: The distance, > 0 grid cells, over which a seam's correction decays.
    """
    differences = compute_seam_differences(features, field).clip(-_MAX_SEAM_DIFFERENCE, _MAX_SEAM_DIFFERENCE)
    return solve_screened_poisson(field.grid_coordinates, differences, decay_length=decay_length)


def compute_seam_differences(features: Features, field: NearestNeighborField) -> FloatArray:
    """Return each match's mean colour minus its upper and its left neighbour's, over the overlap of their targets.

    Args:
        features: uint8 (H, W, CHANNEL_COUNT).
        field: N matches, with a stride less than `PATCH_SIZE`.

    Returns:
        (N, 2, 3) in [−255, 255], and 0 where there is no such neighbour.
    """
    differences = np.zeros((len(field.targets), 2, 3), np.float32)
    _write_seam_differences(features, field.targets, field.neighbors, field.offsets, differences)
    return differences


def solve_screened_poisson(grid_coordinates: IndexArray, differences: FloatArray, *, decay_length: float) -> FloatArray:
    """Return the (N, 3) shifts that cancel the differences between grid cells in the least-squares sense.

    Args:
        grid_coordinates: (N, 2) distinct rows and columns.
        differences: (N, 2, 3): each cell's colour minus that of the cell above, and of the cell to its left.
        decay_length: The screening length, > 0 cells, over which the effect of one difference decays.
    """
    # The DFT is periodic, so a margin separates opposite sides.
    extent = np.ptp(grid_coordinates, axis=0) + 1
    margin = np.minimum(math.ceil(decay_length), extent)
    rows, columns = (grid_coordinates - grid_coordinates.min(axis=0) + margin).T
    height, width = (cv2.getOptimalDFTSize(int(size)) for size in extent + 2 * margin)
    negative_divergence = np.zeros((3, height, width), np.float32)
    negative_divergence[:, rows, columns] = differences.sum(axis=1).T
    negative_divergence[:, rows - 1, columns] -= differences[:, 0].T
    negative_divergence[:, rows, columns - 1] -= differences[:, 1].T
    cosine_sums = np.add.outer(np.cos(2 * np.pi * np.fft.fftfreq(height)), np.cos(2 * np.pi * np.fft.rfftfreq(width)))
    eigenvalues = (4 - 2 * cosine_sums + decay_length**-2).astype(np.float32)
    shifts = np.fft.irfft2(np.fft.rfft2(negative_divergence) / -eigenvalues, (height, width))
    return np.asarray(shifts[:, rows, columns].T, np.float32)


@compile_kernel
def _write_seam_differences(
    features: Features, targets: IndexArray, neighbors: IndexArray, offsets: IndexArray, differences: FloatArray
) -> None:
    for target_index in range(len(targets)):
        top, left = targets[target_index, 0], targets[target_index, 1]
        dy, dx = offsets[target_index, 0], offsets[target_index, 1]
        for direction in range(2):
            neighbor_index = neighbors[target_index, direction]
            neighbor_dy, neighbor_dx = offsets[neighbor_index, 0], offsets[neighbor_index, 1]
            if neighbor_dy == dy and neighbor_dx == dx:
                continue
            bottom, right = targets[neighbor_index, 0] + PATCH_SIZE, targets[neighbor_index, 1] + PATCH_SIZE
            for channel in range(3):
                difference_sum = np.int64(0)
                for y in range(top, bottom):
                    for x in range(left, right):
                        difference_sum += np.int64(features[y + dy, x + dx, channel])
                        difference_sum -= np.int64(features[y + neighbor_dy, x + neighbor_dx, channel])
                differences[target_index, direction, channel] = difference_sum / ((bottom - top) * (right - left))
