"""SSIM and PSNR, over the image and over the hole, in one pass.

SSIM is Wang et al.'s with an 11×11 Gaussian window (σ 1.5), population covariance and range 255, averaged over R, G
and B: scikit-image's `structural_similarity(gaussian_weights=True, use_sample_covariance=False, data_range=255)`.
As in their paper, x is the ground truth and y the output. A sample is one channel of one pixel.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dpd300.io.images import Mask, RgbImage
from dpd300.protocol import PSNR_CAP, SSIM_WINDOW
from dpd300.runtime.jit import as_readonly_array, compile_fastmath_kernel

type InterleavedRow = NDArray[np.uint8]
type Buffer = NDArray[np.float64]

_RADIUS = SSIM_WINDOW // 2
_GAUSSIAN = np.exp(-(np.arange(-_RADIUS, _RADIUS + 1) ** 2) / (2 * 1.5**2))
_WEIGHTS = tuple((_GAUSSIAN / _GAUSSIAN.sum()).tolist())
_ROTATED_WEIGHTS = np.array([np.roll(_WEIGHTS, oldest_slot) for oldest_slot in range(SSIM_WINDOW)])
_C1 = (0.01 * 255) ** 2
_C2 = (0.03 * 255) ** 2
# Images are processed in vertical strips of this width, so that the window's rows stay in cache.
_STRIP_SAMPLES = 3 * 256
_MARGIN_SAMPLES = 3 * _RADIUS
_MOMENT_COUNT = 4


class PixelScores(NamedTuple):
    """The field names are keys of `METRICS`, and are stored in results."""

    ssim: float
    psnr: float
    hole_psnr: float
    hole_ssim: float


def compute_pixel_scores(ground_truth: RgbImage, output: RgbImage, mask: Mask) -> PixelScores:
    """Compute SSIM and PSNR of `output`, over the full image and over the hole.

    Args:
        ground_truth: uint8 of shape (H, W, 3), with H and W at least `SSIM_WINDOW`.
        output: uint8 of the same shape.
        mask: Boolean of shape (H, W), true in the hole, which must not be empty.

    Returns:
        SSIMs from −1 to 1, and PSNRs from 0 to `PSNR_CAP` dB. Identical images score the upper bounds.

    Raises:
        ValueError: The shapes differ, or a side is shorter than `SSIM_WINDOW`.
    """
    height, width = mask.shape
    if not ground_truth.shape == output.shape == (height, width, 3) or min(height, width) < SSIM_WINDOW:
        raise ValueError(
            f"expected images of shape (H, W, 3) and a mask of shape (H, W), with H and W >= {SSIM_WINDOW}; "
            f"got ground_truth {ground_truth.shape}, output {output.shape} and mask {mask.shape}"
        )
    arrays = as_readonly_array(ground_truth), as_readonly_array(output), as_readonly_array(mask)
    ssim_sum, hole_ssim_sum = _sum_ssim_map(*arrays)
    error_sum, hole_error_sum = _sum_squared_errors(*arrays)
    hole_sample_count = 3 * int(np.count_nonzero(mask))
    return PixelScores(
        ssim=ssim_sum / (3 * (height - 2 * _RADIUS) * (width - 2 * _RADIUS)),
        psnr=_compute_psnr(error_sum / ground_truth.size),
        hole_psnr=_compute_psnr(hole_error_sum / hole_sample_count),
        hole_ssim=hole_ssim_sum / hole_sample_count,
    )


def _compute_psnr(mean_squared_error: float) -> float:
    return min(PSNR_CAP, 10 * math.log10(255**2 / mean_squared_error)) if mean_squared_error else PSNR_CAP


@compile_fastmath_kernel
def _reflect_index(index: int, length: int) -> int:
    """Map `index` into `range(length)` as SciPy's `reflect` border mode does, repeating the edge pixel."""
    return -index - 1 if index < 0 else 2 * length - index - 1 if index >= length else index


@compile_fastmath_kernel
def _sum_squared_errors(ground_truth: RgbImage, output: RgbImage, mask: Mask) -> tuple[int, int]:
    """Return the sum over the image, and the sum over the hole."""
    x, y, flat_mask = ground_truth.reshape(-1), output.reshape(-1), mask.reshape(-1)
    error_sum = hole_error_sum = 0
    for pixel_index in range(len(flat_mask)):
        pixel_error = np.int32(0)
        for channel in range(3):
            difference = np.int32(x[3 * pixel_index + channel]) - np.int32(y[3 * pixel_index + channel])
            pixel_error += difference * difference
        error_sum += int(pixel_error)
        hole_error_sum += pixel_error * flat_mask[pixel_index]
    return error_sum, hole_error_sum


@compile_fastmath_kernel
def _blur_horizontally(
    x_row: InterleavedRow, y_row: InterleavedRow, strip_start: int, sample_count: int, moments: Buffer, blurred: Buffer
) -> None:
    """Blur x, y, x² + y² and xy along one row of a strip, into `blurred`. `moments` is a temporary buffer.

    The channels stay interleaved, so adjacent pixels are 3 samples apart.
    """
    x, y, squares, products = moments[0], moments[1], moments[2], moments[3]
    start, stop = strip_start - _MARGIN_SAMPLES, strip_start + sample_count + _MARGIN_SAMPLES
    valid_start, valid_stop = max(start, 0), min(stop, len(x_row))
    for source, target in ((x_row, x), (y_row, y)):
        valid_source, valid_target = source[valid_start:valid_stop], target[valid_start - start :]
        for index in range(valid_stop - valid_start):
            valid_target[index] = valid_source[index]
        for padding in (range(start, valid_start), range(valid_stop, stop)):
            for index in padding:
                target[index - start] = source[3 * _reflect_index(index // 3, len(source) // 3) + index % 3]
    for index in range(stop - start):
        squares[index] = x[index] * x[index] + y[index] * y[index]
        products[index] = x[index] * y[index]
    for moment_index in range(_MOMENT_COUNT):
        moment, blurred_moment = moments[moment_index], blurred[moment_index]
        for index in range(sample_count):
            total = 0.0
            for tap in range(SSIM_WINDOW):
                total += _WEIGHTS[tap] * moment[index + 3 * tap]
            blurred_moment[index] = total


@compile_fastmath_kernel
def _blur_vertically(ring_buffer: Buffer, oldest_slot: int, blurred: Buffer) -> None:
    """Blur across the window's rows, into `blurred`. The flat `ring_buffer` holds the top row at `oldest_slot`."""
    for index in range(len(blurred)):
        total = 0.0
        for slot in range(SSIM_WINDOW):
            total += _ROTATED_WEIGHTS[oldest_slot, slot] * ring_buffer[slot * _MOMENT_COUNT * _STRIP_SAMPLES + index]
        blurred[index] = total


@compile_fastmath_kernel
def _sum_ssim_map(ground_truth: RgbImage, output: RgbImage, mask: Mask) -> tuple[float, float]:
    """Return the sum of the SSIM map without its border, and its sum over the hole, without storing the map."""
    height, width = mask.shape
    x, y = ground_truth.reshape(height, -1), output.reshape(height, -1)
    moments = np.zeros((_MOMENT_COUNT, _STRIP_SAMPLES + 2 * _MARGIN_SAMPLES))
    ring_buffer = np.zeros((SSIM_WINDOW, _MOMENT_COUNT, _STRIP_SAMPLES))
    means = np.zeros((_MOMENT_COUNT, _STRIP_SAMPLES))
    mean_x, mean_y, mean_squares, mean_products = means[0], means[1], means[2], means[3]
    ssim_row = np.zeros(_STRIP_SAMPLES)
    cropped_sum = hole_sum = 0.0
    for strip_start in range(0, 3 * width, _STRIP_SAMPLES):
        sample_count = min(_STRIP_SAMPLES, 3 * width - strip_start)
        crop_start = max(0, _MARGIN_SAMPLES - strip_start)
        crop_stop = max(0, min(sample_count, 3 * width - _MARGIN_SAMPLES - strip_start))
        cropped_row = ssim_row[crop_start:crop_stop]
        for padded_row in range(height + 2 * _RADIUS):
            source_row, slot = _reflect_index(padded_row - _RADIUS, height), padded_row % SSIM_WINDOW
            _blur_horizontally(x[source_row], y[source_row], strip_start, sample_count, moments, ring_buffer[slot])
            row = padded_row - 2 * _RADIUS
            if row < 0:
                continue
            _blur_vertically(ring_buffer.reshape(-1), row % SSIM_WINDOW, means.reshape(-1))
            for index in range(sample_count):
                product_of_means = mean_x[index] * mean_y[index]
                squared_means = mean_x[index] * mean_x[index] + mean_y[index] * mean_y[index]
                numerator = (2 * product_of_means + _C1) * (2 * (mean_products[index] - product_of_means) + _C2)
                ssim_row[index] = numerator / ((squared_means + _C1) * (mean_squares[index] - squared_means + _C2))
            if _RADIUS <= row < height - _RADIUS:
                for index in range(len(cropped_row)):
                    cropped_sum += cropped_row[index]
            mask_row = mask[row, strip_start // 3 :]
            for column in range(sample_count // 3):
                if mask_row[column]:
                    hole_sum += ssim_row[3 * column] + ssim_row[3 * column + 1] + ssim_row[3 * column + 2]
    return cropped_sum, hole_sum
