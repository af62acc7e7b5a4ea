"""Convolution with 5 or 7 taps along one axis, by F(8, 5) or F(6, 7): 12 products for a tile of 8 or 6 pixels.

This is Winograd's algorithm along the kernel's longer axis. The other axis is convolved directly. A *line* is one row
or column of the feature map along the longer axis.
"""

import numpy as np
from numpy.typing import NDArray

from dpd300.convolution.gemm import multiply_panel, pack_panels
from dpd300.convolution.memory import FloatArray, allocate_aligned
from dpd300.runtime.jit import compile_kernel
from dpd300.runtime.simd import VECTOR_WIDTH, broadcast_scalar, load_vector

# The last evaluation point is infinity. Pairs of opposite and of reciprocal points minimise the rounding error.
_FINITE_POINTS = np.array([0, *(sign * point for point in (1, 3 / 5, 5 / 3, 1 / 3, 3) for sign in (1, -1))])
_POINT_COUNT = len(_FINITE_POINTS) + 1


class Winograd1dConvolution:
    """A convolution with stride 1 and with zero padding that preserves the size."""

    def __init__(self, weight: FloatArray, bias: FloatArray) -> None:
        """Transform the weight.

        Args:
            weight: Of shape (out_channels, in_channels, kernel_height, kernel_width). Both channel counts are >= 16.
                The kernel's longer side is 5 or 7, and the other is odd.
            bias: Of shape (out_channels,).
        """
        self._is_vertical = weight.shape[2] > weight.shape[3]
        weight_by_tap = weight.transpose((2, 3, 1, 0) if self._is_vertical else (3, 2, 1, 0))
        tap_count, self._kernel_line_count = weight_by_tap.shape[:2]
        self._bias = bias
        self._input_transform = np.linalg.inv(_build_vandermonde(_POINT_COUNT)).T.astype(np.float32, order="C")
        self._output_transform = _build_vandermonde(_POINT_COUNT - tap_count + 1).T.astype(np.float32, order="C")
        transformed_weight = _build_vandermonde(tap_count).astype(np.float32) @ weight_by_tap.reshape(tap_count, -1)
        self._panels = pack_panels(transformed_weight.reshape(_POINT_COUNT, -1, len(bias)))

    def __call__(self, features: FloatArray) -> FloatArray:
        """Convolve (H, W, in_channels) `features`, whose lines are no shorter than a tile, to (H, W, out_channels)."""
        height, width, in_channels = features.shape
        line_length, line_count = (height, width) if self._is_vertical else (width, height)
        tiles_per_line = -(-line_length // len(self._output_transform))
        padding = self._kernel_line_count // 2
        transformed_input = allocate_aligned(_POINT_COUNT, line_count + 2 * padding, tiles_per_line, in_channels)
        transformed_input[:, :padding] = transformed_input[:, padding + line_count :] = 0
        products = allocate_aligned(_POINT_COUNT, line_count * tiles_per_line, len(self._bias))
        output = allocate_aligned(height, width, len(self._bias))
        _convolve_tiles(
            features,
            (line_length, line_count),
            (width, 1) if self._is_vertical else (1, width),
            self._input_transform,
            self._panels,
            self._output_transform,
            self._bias,
            transformed_input,
            products,
            output,
        )
        return output


def _build_vandermonde(coefficient_count: int) -> NDArray[np.float64]:
    """Return the matrix that evaluates a polynomial with `coefficient_count` coefficients at every point."""
    return np.vstack([np.vander(_FINITE_POINTS, coefficient_count, increasing=True), np.eye(coefficient_count)[-1]])


@compile_kernel
def _convolve_tiles(
    features: FloatArray,
    sizes: tuple[int, int],
    strides: tuple[int, int],
    input_transform: FloatArray,
    panels: FloatArray,
    output_transform: FloatArray,
    bias: FloatArray,
    transformed_input: FloatArray,
    products: FloatArray,
    output: FloatArray,
) -> None:
    """`sizes` and `strides` are in pixels, first along a line and then across lines."""
    (line_length, line_count), (pixel_stride, line_stride) = sizes, strides
    _, padded_line_count, tiles_per_line, in_channels = transformed_input.shape
    tile_length, out_channels, zero = len(output_transform), len(bias), broadcast_scalar(0)
    input_point_stride, product_point_stride = transformed_input[0].size, products[0].size
    tile_count, padding = line_count * tiles_per_line, (padded_line_count - line_count) // 2

    for tile in range(tile_count):
        line, tile_in_line = divmod(tile, tiles_per_line)
        start = min(tile_in_line * tile_length, line_length - tile_length) - (_POINT_COUNT - tile_length) // 2
        # Inputs in the zero padding are skipped, together with their columns of the transform.
        first_input, end_input = max(0, -start), min(_POINT_COUNT, line_length - start)
        first_pixel = (start + first_input) * pixel_stride + line * line_stride
        for block_start in range(0, in_channels, VECTOR_WIDTH):
            channel = min(block_start, in_channels - VECTOR_WIDTH)
            multiply_panel(
                input_transform.reshape(-1),
                (first_input, _POINT_COUNT, _POINT_COUNT),
                (end_input - first_input, 0, 1),
                features,
                (first_pixel * in_channels + channel, pixel_stride * in_channels),
                zero,
                transformed_input,
                (tile + padding * tiles_per_line) * in_channels + channel,
                input_point_stride,
            )

    for point in range(_POINT_COUNT):
        for panel_index in range(panels.shape[1]):
            multiply_panel(
                transformed_input.reshape(-1),
                (point * input_point_stride, in_channels, tile_count),
                (in_channels, tiles_per_line * in_channels, 2 * padding + 1),
                panels,
                ((point * panels.shape[1] + panel_index) * panels.shape[2] * VECTOR_WIDTH, VECTOR_WIDTH),
                zero,
                products,
                point * product_point_stride + min(panel_index * VECTOR_WIDTH, out_channels - VECTOR_WIDTH),
                out_channels,
            )

    for tile in range(tile_count):
        line, tile_in_line = divmod(tile, tiles_per_line)
        first_pixel = min(tile_in_line * tile_length, line_length - tile_length) * pixel_stride + line * line_stride
        for block_start in range(0, out_channels, VECTOR_WIDTH):
            channel = min(block_start, out_channels - VECTOR_WIDTH)
            multiply_panel(
                output_transform.reshape(-1),
                (0, _POINT_COUNT, tile_length),
                (_POINT_COUNT, 0, 1),
                products,
                (tile * out_channels + channel, product_point_stride),
                load_vector(bias, channel),
                output,
                first_pixel * out_channels + channel,
                pixel_stride * out_channels,
            )
