"""Dense convolution with any kernel size and stride, as a matrix product over the windows of a feature map."""

import numpy as np

from dpd300.convolution.gemm import BLOCK_ROWS, multiply_panel, pack_panels
from dpd300.convolution.memory import FloatArray, allocate_aligned, compute_padded_indices, gather_pixels
from dpd300.runtime.jit import compile_kernel
from dpd300.runtime.simd import VECTOR_WIDTH, load_vector

type Padding = tuple[tuple[int, int], tuple[int, int]]
"""((top, bottom), (left, right)), in pixels."""

# This many windows stay in cache while they are multiplied by every panel.
_WINDOWS_PER_BATCH = 16 * BLOCK_ROWS


class DirectConvolution:
    """A convolution without dilation.

    With 8 or fewer output channels, one wider window computes several adjacent output pixels, to fill the vector.
    """

    def __init__(
        self,
        weight: FloatArray,
        bias: FloatArray,
        *,
        stride: int = 1,
        padding: Padding = ((0, 0), (0, 0)),
        reflect: bool = False,
    ) -> None:
        """Pack the weight for the matrix product.

        Args:
            weight: Of shape (out_channels, in_channels, kernel_height, kernel_width).
            bias: Of shape (out_channels,).
            stride: The stride along both axes, >= 1.
            padding: The pixels added on each side.
            reflect: Whether the padding mirrors the input. Otherwise it is zero.
        """
        self._out_channels, in_channels, kernel_height, kernel_width = weight.shape
        self._kernel_shape = kernel_height, kernel_width
        self._stride, self._padding, self._reflect = stride, padding, reflect
        self._pixels_per_window = max(1, VECTOR_WIDTH // self._out_channels) if kernel_width > 1 else 1
        self._window_shape = kernel_height, kernel_width + (self._pixels_per_window - 1) * stride
        matrix = np.zeros((*self._window_shape, in_channels, max(VECTOR_WIDTH, self._out_channels)), np.float32)
        self._bias = np.zeros(matrix.shape[3], np.float32)
        for pixel in range(self._pixels_per_window):
            channels = slice(pixel * self._out_channels, (pixel + 1) * self._out_channels)
            matrix[:, pixel * stride : pixel * stride + kernel_width, :, channels] = weight.transpose(2, 3, 1, 0)
            self._bias[channels] = bias
        self._panels = pack_panels(matrix.reshape(-1, matrix.shape[3]))

    def __call__(self, features: FloatArray) -> FloatArray:
        """Convolve (H, W, in_channels) `features`. The (H', W', out_channels) result may be a non-contiguous view."""
        height, width = (
            (size + sum(padding) - kernel_size) // self._stride + 1
            for size, padding, kernel_size in zip(features.shape[:2], self._padding, self._kernel_shape, strict=True)
        )
        if self._window_shape == (1, 1) and (height, width) == features.shape[:2]:
            single_row = features.reshape(1, height * width, -1)
            return self._convolve(single_row, 1, height * width).reshape(height, width, -1)
        return self._convolve(features, height, width)

    def _convolve(self, features: FloatArray, output_height: int, output_width: int) -> FloatArray:
        windows_per_row = max(BLOCK_ROWS, -(-output_width // self._pixels_per_window))
        window_stride = self._pixels_per_window * self._stride
        padded_height = (output_height - 1) * self._stride + self._window_shape[0]
        padded_width = (windows_per_row - 1) * window_stride + self._window_shape[1]
        if any(map(any, self._padding)) or padded_width > features.shape[1]:
            (top, _), (left, _) = self._padding
            rows = compute_padded_indices(features.shape[0], top, padded_height, reflect=self._reflect)
            columns = compute_padded_indices(features.shape[1], left, padded_width, reflect=self._reflect)
            features = gather_pixels(features, rows, columns)
        if window_stride == 1 and windows_per_row < 2 * BLOCK_ROWS:
            # Every short row would end in a partly used block, so all rows are computed as one long row.
            output = allocate_aligned(output_height, features.shape[1], len(self._bias))
            window_count = (output_height - 1) * features.shape[1] + windows_per_row
            output_view = output.reshape(1, -1, len(self._bias))[:, :window_count]
        else:
            output_view = output = allocate_aligned(output_height, windows_per_row, len(self._bias))
        strides = self._stride, window_stride
        _multiply_windows(features, self._window_shape, strides, self._panels, self._bias, output_view)
        used_channels = output[..., : self._pixels_per_window * self._out_channels]
        return used_channels.reshape(output_height, -1, self._out_channels)[:, :output_width]


@compile_kernel
def _multiply_windows(
    features: FloatArray,
    window_shape: tuple[int, int],
    strides: tuple[int, int],
    panels: FloatArray,
    bias: FloatArray,
    output: FloatArray,
) -> None:
    _, input_width, in_channels = features.shape
    output_height, windows_per_row, out_channels = output.shape
    flat_features, window_stride = features.reshape(-1), strides[1] * in_channels
    segment_layout = window_shape[1] * in_channels, input_width * in_channels, window_shape[0]
    for y in range(output_height):
        for batch_start in range(0, windows_per_row, _WINDOWS_PER_BATCH):
            x = min(batch_start, windows_per_row - BLOCK_ROWS)
            first_window_offset = y * strides[0] * input_width * in_channels + x * window_stride
            row_layout = first_window_offset, window_stride, min(_WINDOWS_PER_BATCH, windows_per_row - x)
            for panel_index in range(len(panels)):
                channel = min(panel_index * VECTOR_WIDTH, out_channels - VECTOR_WIDTH)
                multiply_panel(
                    flat_features,
                    row_layout,
                    segment_layout,
                    panels,
                    (panel_index * panels.shape[1] * VECTOR_WIDTH, VECTOR_WIDTH),
                    load_vector(bias, channel),
                    output,
                    (y * windows_per_row + x) * out_channels + channel,
                    out_channels,
                )
