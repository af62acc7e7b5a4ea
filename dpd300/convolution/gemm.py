"""The matrix product that every convolution uses. It accumulates a block of 6 rows by 16 columns in registers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic

from dpd300.convolution.memory import FloatArray, allocate_aligned
from dpd300.runtime.jit import compile_kernel
from dpd300.runtime.simd import VECTOR_WIDTH, Float32x16, load_vector, store_vector

BLOCK_ROWS = 6
"""The accumulators of this many rows take twelve of AVX2's sixteen registers."""


def pack_panels(matrix: FloatArray) -> FloatArray:
    """Split the columns of a (..., K, N) `matrix`, with N >= 16, into panels of shape (..., ceil(N / 16), K, 16).

    If N is not a multiple of 16, the last panel overlaps the previous one.
    """
    *batch_shape, row_count, column_count = matrix.shape
    panels = allocate_aligned(*batch_shape, -(-column_count // VECTOR_WIDTH), row_count, VECTOR_WIDTH)
    for panel_index in range(panels.shape[-3]):
        first_column = min(panel_index * VECTOR_WIDTH, column_count - VECTOR_WIDTH)
        panels[..., panel_index, :, :] = matrix[..., first_column : first_column + VECTOR_WIDTH]
    return panels


def _define_prefetch(_: Any, array: Any, offset: Any) -> Any:
    def generate_code(context: Any, builder: Any, _: Any, operands: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, operands[0]).data, [operands[1]])
        read_access, l2_locality, data_cache = (cgutils.int32_t(flag) for flag in (0, 2, 1))
        arguments = [builder.bitcast(address, cgutils.voidptr_t), read_access, l2_locality, data_cache]
        signature = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [argument.type for argument in arguments])
        builder.call(cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0"), arguments)

    return types.void(array, types.intp), generate_code


_prefetch: Callable[[FloatArray, int], None] = intrinsic(_define_prefetch)
"""`_prefetch(array, offset)` is only a hint to the cache, so `offset` may be out of bounds."""


@compile_kernel
def multiply_panel(
    left: FloatArray,
    row_layout: tuple[int, int, int],
    segment_layout: tuple[int, int, int],
    right: FloatArray,
    panel_layout: tuple[int, int],
    bias: Float32x16,
    output: FloatArray,
    output_offset: int,
    output_stride: int,
) -> None:
    """Multiply an (M, K) matrix by a (K, 16) panel, add `bias`, and store the product. Offsets count elements.

    Args:
        left: The one-dimensional array that holds the matrix.
        row_layout: The offset of the matrix's first row, the stride between rows, and M >= `BLOCK_ROWS`.
        segment_layout: The length, stride and count of the contiguous segments that form one row, so that a row can
            be a window of a feature map. K is the length times the count.
        right: The contiguous array that holds the panel.
        panel_layout: The offset of the panel's first row, and the stride between its rows.
        bias: The vector that is added to every row of the product.
        output: The contiguous array that receives the (M, 16) product.
        output_offset: The offset of the product's first row.
        output_stride: The stride between the product's rows.
    """
    first_row_offset, row_stride, row_count = row_layout
    segment_length, segment_stride, segment_count = segment_layout
    panel_size = segment_length * segment_count * VECTOR_WIDTH
    for block_start in range(0, row_count, BLOCK_ROWS):
        row = min(block_start, row_count - BLOCK_ROWS)
        sum_0 = sum_1 = sum_2 = sum_3 = sum_4 = sum_5 = bias
        panel_offset, panel_stride = panel_layout
        for segment in range(segment_count):
            segment_offset = first_row_offset + row * row_stride + segment * segment_stride
            for offset in range(segment_offset, segment_offset + segment_length):
                panel_row = load_vector(right, panel_offset)
                _prefetch(right, panel_offset + panel_size)
                # With unsigned indices Numba omits its check for negative ones.
                sum_0 += panel_row * left[np.uintp(offset)]
                sum_1 += panel_row * left[np.uintp(offset + row_stride)]
                sum_2 += panel_row * left[np.uintp(offset + 2 * row_stride)]
                sum_3 += panel_row * left[np.uintp(offset + 3 * row_stride)]
                sum_4 += panel_row * left[np.uintp(offset + 4 * row_stride)]
                sum_5 += panel_row * left[np.uintp(offset + 5 * row_stride)]
                panel_offset += panel_stride
        offset = output_offset + row * output_stride
        store_vector(output, offset, sum_0)
        store_vector(output, offset + output_stride, sum_1)
        store_vector(output, offset + 2 * output_stride, sum_2)
        store_vector(output, offset + 3 * output_stride, sum_3)
        store_vector(output, offset + 4 * output_stride, sum_4)
        store_vector(output, offset + 5 * output_stride, sum_5)
