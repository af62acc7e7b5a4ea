"""The array types of PatchMatch, and operations on them that several of its stages use."""

from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from dpd300.io.images import Mask

type IndexArray = NDArray[np.int64]
type FloatArray = NDArray[np.float32]


def downsample_by_two[T: np.generic](values: NDArray[T]) -> NDArray[T]:
    """Return the mean of each 2×2 block of `values`, (H, W) or (H, W, C). An odd last row or column is repeated."""
    height, width = values.shape[:2]
    padded = cast("cv2.Mat", values)
    if height % 2 or width % 2:
        padded = cast("cv2.Mat", cv2.copyMakeBorder(padded, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE))
    return np.asarray(cv2.resize(padded, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), values.dtype)


def find_padded_bounding_box(region: Mask) -> tuple[slice, slice]:
    """Return the row and column slices of the true pixels of `region`, boolean (H, W), plus 1 pixel on each side."""
    left, top, width, height = cv2.boundingRect(region.view(np.uint8))
    return np.s_[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]


def find_nearest_true_pixels(region: Mask, points: IndexArray) -> IndexArray:
    """Return, for each point, the position in `np.flatnonzero(region)` of the nearest true pixel by chamfer distance.

    Args:
        region: Boolean (H, W), with at least one true pixel.
        points: (N, 2) rows and columns. Those outside `region`'s shape are clipped to it.
    """
    complement = (~region).view(np.uint8)
    _, labels = cv2.distanceTransformWithLabels(complement, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    return np.asarray(labels[*points.clip(0, np.subtract(region.shape, 1)).T], np.int64) - 1
