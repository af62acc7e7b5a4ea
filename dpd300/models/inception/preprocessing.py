"""The resizing and normalisation that pytorch-fid applies to Inception's input."""

import numpy as np
from numpy.typing import NDArray

from dpd300.io.images import RgbImage
from dpd300.runtime.jit import as_readonly_array, compile_kernel

INPUT_SIZE = 299


def preprocess_image(image: RgbImage) -> NDArray[np.float32]:
    """Return an (H, W, 3) `uint8` `image` as a (299, 299, 3) array in [-1, 1].

    The resizing is bilinear without antialiasing, as in `torch.nn.functional.interpolate`.
    """
    output = np.empty((INPUT_SIZE, INPUT_SIZE, 3), np.float32)
    _resize_bilinear(as_readonly_array(image), *_compute_taps(image.shape[0]), *_compute_taps(image.shape[1]), output)
    return output


def _compute_taps(source_size: int) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float32]]:
    """Return the two source indices of each output pixel along an axis, and the weight of the second."""
    scale = float(np.float32(source_size) / np.float32(INPUT_SIZE))
    positions = (scale * (np.arange(INPUT_SIZE) + 0.5) - 0.5).astype(np.float32).clip(0)
    lower_indices = positions.astype(np.intp)
    return lower_indices, np.minimum(lower_indices + 1, source_size - 1), positions - np.floor(positions)


@compile_kernel
def _resize_bilinear(
    image: RgbImage,
    top_rows: NDArray[np.intp],
    bottom_rows: NDArray[np.intp],
    y_weights: NDArray[np.float32],
    left_columns: NDArray[np.intp],
    right_columns: NDArray[np.intp],
    x_weights: NDArray[np.float32],
    output: NDArray[np.float32],
) -> None:
    for y in range(INPUT_SIZE):
        top, bottom, y_weight = image[top_rows[y]], image[bottom_rows[y]], y_weights[y]
        for x in range(INPUT_SIZE):
            left, right, x_weight = left_columns[x], right_columns[x], x_weights[x]
            for channel in range(3):
                upper = top[left, channel] * (1.0 - x_weight) + top[right, channel] * x_weight
                lower = bottom[left, channel] * (1.0 - x_weight) + bottom[right, channel] * x_weight
                output[y, x, channel] = (upper * (1.0 - y_weight) + lower * y_weight) * (2 / 255) - 1
