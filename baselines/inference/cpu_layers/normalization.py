"""Normalisation layers as kernels, instead of sequences of Torch operations."""

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from baselines.inference.cpu_layers.layout import to_array, to_tensor
from baselines.networks import region_norm, tfill_layers
from dpd300.convolution.memory import FloatArray, allocate_aligned
from dpd300.runtime.jit import compile_kernel
from dpd300.runtime.simd import VECTOR_WIDTH, broadcast_scalar, load_vector, reduce_sum, simd_min, store_vector

_PIXEL_NORM_EPSILON = np.float32(tfill_layers.EPSILON)


class CpuPixelNorm(nn.Module):
    """Replaces `PixelNorm` with at least 16 channels."""

    def __init__(self, layer: tfill_layers.PixelNorm) -> None:
        super().__init__()
        self._gains, self._negative_slope = layer.alpha.flatten().contiguous().numpy(), float(layer.negative_slope)
        assert len(self._gains) >= VECTOR_WIDTH

    def forward(self, features: Tensor) -> Tensor:
        output = allocate_aligned(*features.shape[2:], features.shape[1])
        _normalize_pixels(to_array(features).reshape(-1), self._gains, self._negative_slope, output)
        return to_tensor(output)


@compile_kernel
def _normalize_pixels(values: FloatArray, gains: FloatArray, negative_slope: float, output: FloatArray) -> None:
    channels = len(gains)
    vectorized_channels = channels - channels % VECTOR_WIDTH
    for pixel_offset in range(0, len(values), channels):
        squares = broadcast_scalar(0)
        for offset in range(pixel_offset, pixel_offset + vectorized_channels, VECTOR_WIDTH):
            squares += load_vector(values, offset) * load_vector(values, offset)
        sum_of_squares = reduce_sum(squares)
        for offset in range(pixel_offset + vectorized_channels, pixel_offset + channels):
            sum_of_squares += values[offset] * values[offset]
        scale = np.float32(1) / np.sqrt(sum_of_squares / np.float32(channels) + _PIXEL_NORM_EPSILON)
        for block_start in range(0, channels, VECTOR_WIDTH):
            channel = min(block_start, channels - VECTOR_WIDTH)
            value = load_vector(values, pixel_offset + channel) * scale * load_vector(gains, channel)
            negative_part = simd_min(value, broadcast_scalar(0))
            store_vector(output, pixel_offset + channel, value - negative_part + negative_part * negative_slope)


class CpuRegionStandardization(nn.Module):
    """Replaces `RegionStandardization` with a multiple of 16 channels. It may overwrite its input."""

    def __init__(self, layer: region_norm.RegionStandardization) -> None:
        super().__init__()

    def forward(self, features: Tensor, region: Tensor) -> Tensor:
        array = to_array(features)
        assert array.shape[2] % VECTOR_WIDTH == 0
        labels = region[0, 0].numpy().astype(np.intp)
        areas = np.bincount(labels.ravel(), minlength=2).clip(1)[:, None]
        sums = _sum_deviations(array, labels, np.zeros((2, array.shape[2]), np.float32), False)
        means = (sums / areas).astype(np.float32)
        scales = np.sqrt(areas / (_sum_deviations(array, labels, means, True) + region_norm.EPSILON * labels.size))
        _normalize_regions(array, labels, means, scales.astype(np.float32))
        return to_tensor(array)


@compile_kernel
def _sum_deviations(
    features: FloatArray, labels: NDArray[np.intp], centers: FloatArray, squared: bool
) -> NDArray[np.float64]:
    """Return the (2, C) sums of `features` minus `centers`, optionally `squared`, for the `labels` 0 and 1.

    The rows' sums are accumulated in float64, because float32 would lose precision on a large image.
    """
    height, width, channels = features.shape
    sums, row_sums = np.zeros(centers.shape), np.empty_like(centers)
    for y in range(height):
        row_sums[:] = 0
        for x in range(width):
            for channel in range(0, channels, VECTOR_WIDTH):
                offset = labels[y, x] * channels + channel
                value = load_vector(features, (y * width + x) * channels + channel) - load_vector(centers, offset)
                store_vector(row_sums, offset, load_vector(row_sums, offset) + (value * value if squared else value))
        sums += row_sums
    return sums


@compile_kernel
def _normalize_regions(features: FloatArray, labels: NDArray[np.intp], means: FloatArray, scales: FloatArray) -> None:
    channels = features.shape[2]
    for pixel, label in enumerate(labels.reshape(-1)):
        for channel in range(0, channels, VECTOR_WIDTH):
            offset, region_offset = pixel * channels + channel, label * channels + channel
            deviation = load_vector(features, offset) - load_vector(means, region_offset)
            store_vector(features, offset, deviation * load_vector(scales, region_offset))
