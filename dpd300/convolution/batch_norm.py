"""Folding of an inference-mode batch norm into the convolution before it."""

import numpy as np

from dpd300.convolution.memory import FloatArray


def fold_batch_norm(
    weight: FloatArray, *, gamma: FloatArray, beta: FloatArray, mean: FloatArray, variance: FloatArray, epsilon: float
) -> tuple[FloatArray, FloatArray]:
    """Return the weight and bias of one convolution that equals a bias-free convolution followed by a batch norm.

    Args:
        weight: The convolution's weight, of shape (out_channels, in_channels, kernel_height, kernel_width).
        gamma: The batch norm's learned scale, of shape (out_channels,) like the next three.
        beta: Its learned offset.
        mean: Its running mean.
        variance: Its running variance.
        epsilon: The constant that it adds to `variance`.
    """
    scale = gamma / np.sqrt(variance + np.float32(epsilon))
    return np.asarray(weight * scale[:, None, None, None], np.float32), np.asarray(beta - mean * scale, np.float32)
