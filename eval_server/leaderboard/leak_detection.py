"""Detection of submissions that copy the ground truth. docs/leaks.md gives the measured margins.

A method cannot infer the fine detail that an intruder occludes. A copy retains that detail after blur, noise, a tone
curve or recompression, even when its PSNR is ordinary. "Detail" is the band-pass filtered grayscale image.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from dpd300.dataset.parquet import DatasetRow, PublicDataset
from dpd300.io.images import Mask, RgbImage

type GrayImage = NDArray[np.float32]

NEAR_EXACT_THRESHOLD = 0.95
ALTERED_THRESHOLD = 0.6
_MIN_COPIED_HOLES = 3
# Copies in 10% of the images must be detected, and not all of those images have a textured hole.
_MIN_ALTERED_FRACTION = 0.05

_FINE_SIGMA = 1.0
_COARSE_SIGMA = 3.0
_NEIGHBORHOOD_SIGMA = 4.0
_EROSION_RADIUS = 6
_MIN_TEXTURED_PIXELS = 400
_MAX_SAMPLES = 3000
_MIN_DETAIL_RMS = 1.0
_MIN_PHOTO_DIFFERENCE = 12
_MAX_PHOTO_CORRELATION = 0.6
_MAX_COHERENCE = 0.9


@dataclass(frozen=True)
class OccludedDetail:
    """A sample of the ground truth's detail behind an intruder, small enough to cache for every image."""

    window: tuple[slice, slice]
    """The bounding box of the mask."""
    indices: NDArray[np.int32]
    """Shape (N,): flat pixel indices into `window`."""
    values: NDArray[np.float16]
    """Shape (N,): the detail at `indices`, divided by its local RMS."""


# By benchmark fingerprint and image id.
_occluded_detail_cache: dict[tuple[str, str], OccludedDetail | None] = {}


class LeakDetector:
    """Collects the evidence on one submission to `dataset`, image by image."""

    def __init__(self, dataset: PublicDataset) -> None:
        self._dataset = dataset
        self._correlations: list[float | None] = []

    def inspect_output(self, row: DatasetRow, ground_truth: RgbImage, output: RgbImage, mask: Mask) -> None:
        """Compare the `output` (H, W, 3) of `row` with its `ground_truth` (H, W, 3) under `mask`. Thread-safe."""
        key = self._dataset.manifest.fingerprint, row.id
        if key not in _occluded_detail_cache:
            _occluded_detail_cache[key] = extract_occluded_detail(self._dataset.read_photo(row), ground_truth, mask)
        self._correlations.append(compute_detail_correlation(_occluded_detail_cache[key], output))

    def find_evidence(self) -> str | None:
        """Return why the inspected outputs are flagged, for the organiser only, or None."""
        return find_leak_evidence(self._correlations)


def extract_occluded_detail(photo: RgbImage, ground_truth: RgbImage, mask: Mask) -> OccludedDetail | None:
    """Sample the detail of `ground_truth` that `photo` does not show. Returns None for a flat or very small hole.

    `photo` and `ground_truth` are `uint8` of shape (H, W, 3). `mask` has shape (H, W) and is true in the hole.
    """
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    window = slice(top, top + height), slice(left, left + width)
    photo_detail, true_detail = _extract_detail(photo[window]), _extract_detail(ground_truth[window])
    true_power = _compute_local_mean(true_detail * true_detail)
    # A loose mask includes true background, which a method may keep, even if the photo's exposure differs.
    covariance = _compute_local_mean(photo_detail * true_detail)
    photo_power = _compute_local_mean(photo_detail * photo_detail)
    is_visible = covariance > _MAX_PHOTO_CORRELATION * np.sqrt(photo_power * true_power)
    difference = cv2.cvtColor(cv2.absdiff(photo[window], ground_truth[window]), cv2.COLOR_RGB2GRAY)
    is_occluded = mask[window] & ~is_visible & (cv2.blur(difference, (7, 7)) > _MIN_PHOTO_DIFFERENCE)
    kernel = np.ones((2 * _EROSION_RADIUS + 1, 2 * _EROSION_RADIUS + 1), np.uint8)
    is_interior = cv2.erode(is_occluded.astype(np.uint8), kernel, borderType=cv2.BORDER_CONSTANT, borderValue=(0,)) > 0
    textured = np.flatnonzero(is_interior & (true_power > _MIN_DETAIL_RMS**2) & ~_find_linear_structure(true_detail))
    if len(textured) < _MIN_TEXTURED_PIXELS:
        return None
    indices = textured[:: math.ceil(len(textured) / _MAX_SAMPLES)].astype(np.int32)
    # Without this normalization, one strong edge that a method continues well would dominate the correlation.
    values = true_detail.take(indices) / np.sqrt(true_power.take(indices))
    return OccludedDetail(window, indices, values.astype(np.float16))


def compute_detail_correlation(occluded: OccludedDetail | None, output: RgbImage) -> float | None:
    """Return the absolute correlation, in [0, 1], between `occluded` and the detail of `output`, of shape (H, W, 3).

    Returns None if `occluded` is None.
    """
    if occluded is None:
        return None
    output_detail = _extract_detail(output[occluded.window])
    output_power = _compute_local_mean(output_detail * output_detail)
    expected = occluded.values.astype(np.float32)
    actual = output_detail.take(occluded.indices) / np.sqrt(output_power.take(occluded.indices) + 0.01)
    norm_product = np.sqrt(np.sum(expected * expected) * np.sum(actual * actual))
    return float(abs(np.sum(expected * actual)) / (norm_product + 1e-6))


def find_leak_evidence(correlations: Iterable[float | None]) -> str | None:
    """Return the reason to flag a submission with these per-image `correlations`, or None. Only organisers see it."""
    textured = [correlation for correlation in correlations if correlation is not None]
    near_exact_count = sum(correlation >= NEAR_EXACT_THRESHOLD for correlation in textured)
    altered_count = sum(correlation >= ALTERED_THRESHOLD for correlation in textured)
    min_altered_count = max(_MIN_COPIED_HOLES, math.ceil(_MIN_ALTERED_FRACTION * len(textured)))
    if near_exact_count < _MIN_COPIED_HOLES and altered_count < min_altered_count:
        return None
    return (
        f"{altered_count} of {len(textured)} textured holes have the ground truth's detail, "
        f"{near_exact_count} nearly exactly"
    )


def _find_linear_structure(detail: GrayImage) -> Mask:
    """Mark pixels with a coherent structure tensor, as on a kerb or a road marking, which a method can continue."""
    gradient_x, gradient_y = (np.asarray(cv2.Sobel(detail, cv2.CV_32F, dx, 1 - dx), np.float32) for dx in (1, 0))
    xx, yy, xy = map(_compute_local_mean, (gradient_x * gradient_x, gradient_y * gradient_y, gradient_x * gradient_y))
    return np.asarray(np.hypot(xx - yy, 2 * xy) > _MAX_COHERENCE * (xx + yy))


def _extract_detail(image: RgbImage) -> GrayImage:
    gray = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), np.float32)
    return _blur_image(gray, _FINE_SIGMA) - _blur_image(gray, _COARSE_SIGMA)


def _compute_local_mean(image: GrayImage) -> GrayImage:
    return _blur_image(image, _NEIGHBORHOOD_SIGMA)


def _blur_image(image: GrayImage, sigma: float) -> GrayImage:
    kernel_size = 2 * math.ceil(2.5 * sigma) + 1
    return np.asarray(cv2.GaussianBlur(image, (kernel_size, kernel_size), sigma), np.float32)
