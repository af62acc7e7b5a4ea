"""Allocation, padding and gathering of the (H, W, C) feature maps that convolutions work on."""

import math

import numpy as np
from numpy.typing import NDArray

from dpd300.runtime.jit import compile_kernel
from dpd300.runtime.simd import VECTOR_WIDTH, load_vector, store_vector

type FloatArray = NDArray[np.float32]
type IndexArray = NDArray[np.intp]
"""Row or column indices into a feature map. The index -1 denotes zero padding."""


def allocate_aligned(*shape: int) -> FloatArray:
    """Return an uninitialised float32 array of `shape`, aligned to a cache line.

    NumPy, unlike Torch, requests huge pages, which makes the first write to a large array much faster.
    """
    buffer = np.empty(math.prod(shape) + VECTOR_WIDTH, np.float32)
    offset = -buffer.ctypes.data // buffer.itemsize % VECTOR_WIDTH
    return buffer[offset : offset + math.prod(shape)].reshape(shape)


def compute_padded_indices(size: int, padding_before: int, padded_size: int, *, reflect: bool = False) -> IndexArray:
    """Return the source index of each position along a padded axis.

    Args:
        size: The length of the axis before padding.
        padding_before: The number of positions added before index 0.
        padded_size: The length of the result.
        reflect: Whether padding mirrors the axis, without repeating its edge. Otherwise its indices are -1.
    """
    indices = np.arange(-padding_before, padded_size - padding_before)
    if reflect:
        indices = size - 1 - abs(size - 1 - abs(indices))
    return np.where((indices >= 0) & (indices < size), indices, -1)


def gather_pixels(features: FloatArray, rows: IndexArray, columns: IndexArray) -> FloatArray:
    """Return the (H, W, C) `features` at `rows` and `columns`, as (len(rows), len(columns), C). -1 selects zeros."""
    output = allocate_aligned(len(rows), len(columns), features.shape[2])
    _gather_into(features, rows, columns, output)
    return output


@compile_kernel
def _gather_into(features: FloatArray, rows: IndexArray, columns: IndexArray, output: FloatArray) -> None:
    _, width, channels = features.shape
    for y, row in enumerate(rows):
        for x, column in enumerate(columns):
            if row < 0 or column < 0:
                output[y, x] = 0
            elif channels < VECTOR_WIDTH:
                for channel in range(channels):
                    output[y, x, channel] = features[row, column, channel]
            else:
                input_offset, output_offset = (row * width + column) * channels, (y * len(columns) + x) * channels
                for block_start in range(0, channels, VECTOR_WIDTH):
                    channel = min(block_start, channels - VECTOR_WIDTH)
                    store_vector(output, output_offset + channel, load_vector(features, input_offset + channel))
