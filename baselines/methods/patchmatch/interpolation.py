"""Smooth interpolation of a hole: for the initial estimate, for blending, and as the fallback for patch voting."""

import cv2
import numpy as np

from baselines.methods.patchmatch.arrays import FloatArray, downsample_by_two
from baselines.methods.patchmatch.features import Features
from dpd300.io.images import Mask

_RELAXATION_COUNT = 3
# Scene structures such as horizons are mostly horizontal, so pixels in the same row weigh this many times as much as
# pixels in the same column.
_HORIZONTAL_WEIGHT = 6.0


def interpolate_membrane(values: FloatArray, known: Mask) -> FloatArray:
    """Return an approximately harmonic (membrane) interpolation, by coarse-to-fine relaxation.

    Args:
        values: float32 (H, W, 3), and 0 where `known` is false.
        known: Boolean (H, W), true where the result equals `values`. At least one pixel must be true.
    """
    if known.all():
        return values
    known_fraction = downsample_by_two(known.astype(np.float32))
    coarse_known = known_fraction > 0
    coarse_values = downsample_by_two(values)
    coarse_values[coarse_known] /= known_fraction[coarse_known][:, None]
    upsampled = cv2.resize(interpolate_membrane(coarse_values, coarse_known), None, fx=2, fy=2)
    interpolated = np.ascontiguousarray(upsampled[: known.shape[0], : known.shape[1]], np.float32)
    known_indices = np.nonzero(known)
    interpolated[known_indices] = values[known_indices]
    for _ in range(_RELAXATION_COUNT):
        cv2.blur(interpolated, (3, 3), interpolated)
        interpolated[known_indices] = values[known_indices]
    return interpolated


def interpolate_along_axes(features: Features, hole: Mask) -> FloatArray:
    """Interpolate each hole pixel by inverse distance from the nearest known pixels left, right, above and below.

    Unlike membrane interpolation, this preserves horizontal and vertical edges across the hole.

    Args:
        features: uint8 (H, W, C).
        hole: Boolean (H, W), true for the N pixels to interpolate. At least one pixel must be false.

    Returns:
        float32 (N, C) in [0, 255], in the order of `features[hole]`.
    """
    y, x = np.nonzero(hole)
    values = np.zeros((len(y), features.shape[2]), np.float32)
    weight_sums = np.zeros((len(y), 1), np.float32)
    # Each view is oriented so that one of the four directions points towards column 0.
    for features_view, hole_view, rows, columns, direction_weight in (
        (features, hole, y, x, _HORIZONTAL_WEIGHT),
        (features[:, ::-1], hole[:, ::-1], y, hole.shape[1] - 1 - x, _HORIZONTAL_WEIGHT),
        (features.swapaxes(0, 1), hole.T, x, y, 1.0),
        (features[::-1].swapaxes(0, 1), hole[::-1].T, x, hole.shape[0] - 1 - y, 1.0),
    ):
        known_columns = np.where(hole_view, -1, np.arange(hole_view.shape[1], dtype=np.int32))
        nearest_columns = np.maximum.accumulate(known_columns, axis=1)[rows, columns]
        distances = columns - nearest_columns
        weights = np.where(nearest_columns < 0, 0, direction_weight / distances).astype(np.float32)[:, None]
        values += weights * features_view[rows, nearest_columns]
        weight_sums += weights
    has_value = weight_sums[:, 0] > 0
    np.divide(values, weight_sums, out=values, where=has_value[:, None])
    if not has_value.all():
        # Every row that had a known pixel is now complete, so a second pass interpolates all remaining pixels.
        partial_features, remaining_hole = features.copy(), hole.copy()
        partial_features[y, x], remaining_hole[y, x] = values.round(), ~has_value
        values[~has_value] = interpolate_along_axes(partial_features, remaining_hole)
    return values
