"""3×3 convolution by F(4×4, 3×3): 36 products for a tile of 16 pixels, instead of 144.

Lavin and Gray, Fast Algorithms for Convolutional Neural Networks (2016). A tile of 6×6 inputs and the kernel are both
transformed to 6×6 evaluation points and multiplied point by point. The products are transformed to 4×4 outputs.
Along each axis the points are 0, ±`_INNER_POINT`, ±`_OUTER_POINT` and infinity.
"""

from functools import lru_cache

import numpy as np

from dpd300.convolution.gemm import BLOCK_ROWS, multiply_panel, pack_panels
from dpd300.convolution.memory import FloatArray, IndexArray, allocate_aligned, compute_padded_indices
from dpd300.runtime.jit import compile_kernel
from dpd300.runtime.simd import VECTOR_WIDTH, Float32x16, broadcast_scalar, load_vector, store_vector

# Nearly reciprocal points have a smaller rounding error than the usual 1 and 2, and their powers are exact in float32.
_INNER_POINT, _OUTER_POINT = 0.625, 1.5
_OUTPUT_TILE_SIZE, _INPUT_TILE_SIZE = 4, 6
_POINT_COUNT = _INPUT_TILE_SIZE**2
_TILES_PER_BATCH = 11 * BLOCK_ROWS
_BUFFER_ROW_STRIDE = _INPUT_TILE_SIZE * VECTOR_WIDTH
"""A tile buffer holds 6×6 vectors: one tile, for 16 channels."""


class Winograd2dConvolution:
    """A 3×3 convolution with stride 1."""

    def __init__(
        self, weight: FloatArray, bias: FloatArray, *, padding: int, dilation: int = 1, reflect: bool = False
    ) -> None:
        """Transform the weight.

        Args:
            weight: Of shape (out_channels, in_channels, 3, 3). Both channel counts are >= 16.
            bias: Of shape (out_channels,).
            padding: The pixels added on every side, from 0 to `dilation`, which preserves the size.
            dilation: The spacing of the kernel's taps, >= 1.
            reflect: Whether the padding mirrors the input. Otherwise it is zero.
        """
        self._panels, self._bias = _transform_weight(weight), bias
        self._padding, self._dilation, self._reflect = padding, dilation, reflect

    def __call__(self, features: FloatArray) -> FloatArray:
        """Convolve (H, W, in_channels) `features` to (H', W', out_channels), where H' = H - 2 (dilation - padding)."""
        input_shape, in_channels, out_channels = features.shape[:2], features.shape[2], len(self._bias)
        output_shape = [size - 2 * (self._dilation - self._padding) for size in input_shape]
        rows, columns = (
            _compute_tile_indices(input_size, output_size, self._padding, self._dilation, self._reflect)
            for input_size, output_size in zip(input_shape, output_shape, strict=True)
        )
        # The extra tile keeps the 36 points from mapping to the same cache sets.
        transformed_input = allocate_aligned(_POINT_COUNT, _TILES_PER_BATCH + 1, in_channels)
        products = allocate_aligned(_POINT_COUNT, _TILES_PER_BATCH + 1, out_channels)
        # The matrix product reads `BLOCK_ROWS` tiles even if there are fewer.
        transformed_input[:, :BLOCK_ROWS] = 0
        output = allocate_aligned(*output_shape, out_channels)
        _convolve_tiles(features, rows, columns, self._panels, self._bias, transformed_input, products, output)
        return output


def _transform_weight(weight: FloatArray) -> FloatArray:
    """Return an (out_channels, in_channels, 3, 3) `weight` as one packed matrix for each of the 36 points."""
    points = (0, _INNER_POINT, -_INNER_POINT, _OUTER_POINT, -_OUTER_POINT)
    rows = [point ** np.arange(3) / np.prod([point - other for other in points if other != point]) for point in points]
    transform = np.array([*rows, (0, 0, 1)])
    transformed = np.kron(transform, transform).astype(np.float32) @ weight.transpose(2, 3, 1, 0).reshape(9, -1)
    return pack_panels(transformed.reshape(_POINT_COUNT, weight.shape[1], weight.shape[0]))


@lru_cache(maxsize=256)
def _compute_tile_indices(input_size: int, output_size: int, padding: int, dilation: int, reflect: bool) -> IndexArray:
    """Return the 6 input indices and then the 4 output indices of each tile along an axis. Tiles are dilated too."""
    tile_starts = np.flatnonzero(np.arange(output_size) // dilation % _OUTPUT_TILE_SIZE == 0)
    positions = tile_starts[:, None] + dilation * np.arange(_INPUT_TILE_SIZE)
    padded_size = input_size + _INPUT_TILE_SIZE * dilation
    input_indices = compute_padded_indices(input_size, padding, padded_size, reflect=reflect)[positions]
    output_indices = np.where(positions < output_size, positions, -1)[:, :_OUTPUT_TILE_SIZE]
    return np.hstack([input_indices, output_indices])


@compile_kernel
def _convolve_tiles(
    features: FloatArray,
    rows: IndexArray,
    columns: IndexArray,
    panels: FloatArray,
    bias: FloatArray,
    transformed_input: FloatArray,
    products: FloatArray,
    output: FloatArray,
) -> None:
    in_channels, out_channels, batch_size = features.shape[2], len(bias), transformed_input.shape[1] - 1
    tile_count, flat_input = len(rows) * len(columns), transformed_input.reshape(-1)
    buffer = np.empty(_POINT_COUNT * VECTOR_WIDTH, np.float32)
    for batch_start in range(0, tile_count, batch_size):
        batch_length = min(batch_size, tile_count - batch_start)
        for tile in range(batch_length):
            row, column = divmod(batch_start + tile, len(columns))
            _transform_input_tile(features, rows[row], columns[column], buffer, transformed_input, tile)
        for point in range(_POINT_COUNT):
            row_layout = point * (batch_size + 1) * in_channels, in_channels, max(BLOCK_ROWS, batch_length)
            for panel_index in range(panels.shape[1]):
                channel = min(panel_index * VECTOR_WIDTH, out_channels - VECTOR_WIDTH)
                multiply_panel(
                    flat_input,
                    row_layout,
                    (in_channels, 0, 1),
                    panels,
                    ((point * panels.shape[1] + panel_index) * in_channels * VECTOR_WIDTH, VECTOR_WIDTH),
                    broadcast_scalar(0),
                    products,
                    point * (batch_size + 1) * out_channels + channel,
                    out_channels,
                )
        for tile in range(batch_length):
            row, column = divmod(batch_start + tile, len(columns))
            output_rows, output_columns = rows[row, _INPUT_TILE_SIZE:], columns[column, _INPUT_TILE_SIZE:]
            _transform_output_tile(products, tile, bias, buffer, output_rows, output_columns, output)


@compile_kernel
def _transform_input_tile(
    features: FloatArray,
    rows: IndexArray,
    columns: IndexArray,
    buffer: FloatArray,
    transformed_input: FloatArray,
    tile: int,
) -> None:
    _, width, channels = features.shape
    point_stride = transformed_input.shape[1] * channels
    for block_start in range(0, channels, VECTOR_WIDTH):
        channel = min(block_start, channels - VECTOR_WIDTH)
        for y in range(_INPUT_TILE_SIZE):
            row_offset = y * _BUFFER_ROW_STRIDE
            for x in range(_INPUT_TILE_SIZE):
                is_inside = rows[y] >= 0 and columns[x] >= 0
                value = (
                    load_vector(features, (rows[y] * width + columns[x]) * channels + channel)
                    if is_inside
                    else broadcast_scalar(0)
                )
                store_vector(buffer, row_offset + x * VECTOR_WIDTH, value)
            _transform_input_line(buffer, row_offset, VECTOR_WIDTH, buffer, row_offset, VECTOR_WIDTH)
        for x in range(_INPUT_TILE_SIZE):
            offset = x * point_stride + tile * channels + channel
            _transform_input_line(
                buffer, x * VECTOR_WIDTH, _BUFFER_ROW_STRIDE, transformed_input, offset, _INPUT_TILE_SIZE * point_stride
            )


@compile_kernel
def _transform_output_tile(
    products: FloatArray,
    tile: int,
    bias: FloatArray,
    buffer: FloatArray,
    rows: IndexArray,
    columns: IndexArray,
    output: FloatArray,
) -> None:
    _, width, channels = output.shape
    point_stride = products.shape[1] * channels
    for block_start in range(0, channels, VECTOR_WIDTH):
        channel = min(block_start, channels - VECTOR_WIDTH)
        for x in range(_INPUT_TILE_SIZE):
            offset = x * point_stride + tile * channels + channel
            values = _transform_output_line(products, offset, _INPUT_TILE_SIZE * point_stride)
            for y in range(_OUTPUT_TILE_SIZE):
                store_vector(buffer, y * _BUFFER_ROW_STRIDE + x * VECTOR_WIDTH, values[y])
        for y in range(_OUTPUT_TILE_SIZE):
            values = _transform_output_line(buffer, y * _BUFFER_ROW_STRIDE, VECTOR_WIDTH)
            for x in range(_OUTPUT_TILE_SIZE):
                if rows[y] >= 0 and columns[x] >= 0:
                    offset = (rows[y] * width + columns[x]) * channels + channel
                    store_vector(output, offset, values[x] + load_vector(bias, channel))


@compile_kernel
def _transform_input_line(
    source: FloatArray, source_offset: int, source_stride: int, target: FloatArray, offset: int, stride: int
) -> None:
    """Transform 6 vectors of `source` to the 6 points, and store them in `target` at `offset`, `stride` apart."""
    x0, x1, x2, x3, x4, x5 = _load_line(source, source_offset, source_stride)
    inner_even, inner_odd = x4 - x2 * _OUTER_POINT**2, x3 - x1 * _OUTER_POINT**2
    outer_even, outer_odd = x4 - x2 * _INNER_POINT**2, x3 - x1 * _INNER_POINT**2
    store_vector(target, offset, inner_even + (x0 * _OUTER_POINT**2 - x2) * _INNER_POINT**2)
    store_vector(target, offset + stride, inner_even + inner_odd * _INNER_POINT)
    store_vector(target, offset + 2 * stride, inner_even - inner_odd * _INNER_POINT)
    store_vector(target, offset + 3 * stride, outer_even + outer_odd * _OUTER_POINT)
    store_vector(target, offset + 4 * stride, outer_even - outer_odd * _OUTER_POINT)
    store_vector(target, offset + 5 * stride, x5 - x3 * _OUTER_POINT**2 - inner_odd * _INNER_POINT**2)


@compile_kernel
def _transform_output_line(
    source: FloatArray, offset: int, stride: int
) -> tuple[Float32x16, Float32x16, Float32x16, Float32x16]:
    """Return the 4 outputs for the products at the 6 points, which `source` holds at `offset`, `stride` apart."""
    zero, plus_inner, minus_inner, plus_outer, minus_outer, infinity = _load_line(source, offset, stride)
    inner_even, inner_odd = plus_inner + minus_inner, plus_inner - minus_inner
    outer_even, outer_odd = plus_outer + minus_outer, plus_outer - minus_outer
    return (
        zero + inner_even + outer_even,
        inner_odd * _INNER_POINT + outer_odd * _OUTER_POINT,
        inner_even * _INNER_POINT**2 + outer_even * _OUTER_POINT**2,
        inner_odd * _INNER_POINT**3 + outer_odd * _OUTER_POINT**3 + infinity,
    )


@compile_kernel
def _load_line(
    source: FloatArray, offset: int, stride: int
) -> tuple[Float32x16, Float32x16, Float32x16, Float32x16, Float32x16, Float32x16]:
    return (
        load_vector(source, offset),
        load_vector(source, offset + stride),
        load_vector(source, offset + 2 * stride),
        load_vector(source, offset + 3 * stride),
        load_vector(source, offset + 4 * stride),
        load_vector(source, offset + 5 * stride),
    )
