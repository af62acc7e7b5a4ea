"""The unit of the benchmark: a photo with an intruder, its mask and its ground truth."""

from dataclasses import dataclass

import numpy as np
lazy import cv2

from dpd300.errors import BenchmarkError
from dpd300.io.images import Mask, RgbImage

MAX_TRIPLETS = 20_000
RELEASE_DIRECTORIES = ("dataset", "mask", "groundtruth")
"""The directories of photos, masks and ground truth in the authors' release."""


@dataclass(frozen=True)
class Triplet:
    """A photo (H, W, 3), its mask (H, W) and its ground truth (H, W, 3). Other shapes raise `BenchmarkError`."""

    photo: RgbImage
    mask: Mask
    ground_truth: RgbImage

    def __post_init__(self) -> None:
        if self.mask.ndim != 2 or not self.photo.shape == self.ground_truth.shape == (*self.mask.shape, 3):
            raise BenchmarkError(
                f"the photo, mask and ground truth have the shapes {self.photo.shape}, {self.mask.shape} and "
                f"{self.ground_truth.shape}; expected (H, W, 3), (H, W) and (H, W, 3)"
            )


def dilate_mask(mask: Mask, radius: int) -> Mask:
    """Return `mask` (H, W) with every pixel added whose Euclidean distance to it is at most `radius` pixels.

    Raises:
        BenchmarkError: `radius` is negative.
    """
    if radius < 0:
        raise BenchmarkError(f"--dilate must be >= 0, got {radius}")
    if radius == 0 or not mask.any():
        return mask
    # Unlike `cv2.dilate` with a disc, the distance transform takes the same time for every radius.
    distances = cv2.distanceTransform(np.logical_not(mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(distances <= min(radius, sum(mask.shape)))
