"""The working state of coherence transport: a stack of padded planes that is updated after each filled pixel.

A pixel index is `row * width + column` within one plane. Kernels check no bounds, so the padding must contain every
stencil that is centred on a hole pixel.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from baselines.methods.ct.stencils import FloatArray, Stencil
from dpd300.io.images import Mask, RgbImage
from dpd300.runtime.jit import compile_kernel
from dpd300.runtime.simd import VECTOR_WIDTH, load_vector, store_vector

type Canvas = NDArray[np.float32]
"""(8, H, W), indexed first by the plane constants below."""

COLOR_PLANE = 0
"""The first of three: R, G and B in [0, 255], and 0 where the pixel is not known."""
KNOWN_PLANE = 3
"""1 where the pixel is known, else 0."""
SMOOTHED_PLANE = 4
"""The first of three: R, G and B smoothed over known pixels only (a normalised convolution)."""
SUPPORT_PLANE = 7
"""The fraction of the smoothing's weight that is on known pixels, in (0, 1]."""
_PLANE_COUNT = 8

# Prevents division by zero where the smoothing window contains no known pixel.
_SUPPORT_EPSILON = 1e-12


def create_canvas(image: RgbImage, known: Mask, smoothing_weights: FloatArray) -> Canvas:
    """Build the initial planes.

    Args:
        image: RGB uint8 (H, W, 3), already padded.
        known: Boolean (H, W), false in the hole and in the padding.
        smoothing_weights: The 1-D Gaussian that smooths rows and columns. Its length is odd and its sum is 1.
    """
    canvas = np.empty((_PLANE_COUNT, *known.shape), np.float32)
    canvas[KNOWN_PLANE] = known
    np.multiply(image.transpose(2, 0, 1), known, out=canvas[COLOR_PLANE:KNOWN_PLANE])
    for plane, smoothed in zip(canvas[:SMOOTHED_PLANE], canvas[SMOOTHED_PLANE:], strict=True):
        cv2.sepFilter2D(plane, -1, smoothing_weights, smoothing_weights, dst=smoothed, borderType=cv2.BORDER_CONSTANT)
    canvas[SUPPORT_PLANE] += _SUPPORT_EPSILON
    canvas[SMOOTHED_PLANE:SUPPORT_PLANE] /= canvas[SUPPORT_PLANE]
    return canvas


@compile_kernel
def add_known_pixel(canvas: Canvas, pixel_index: int, color: tuple[float, float, float], stencil: Stencil) -> None:
    """Mark a hole pixel as known, and update the smoothed planes around it as a running weighted mean.

    Args:
        canvas: (8, H, W), modified in place.
        pixel_index: The flat index of a pixel that is not known yet.
        color: Its R, G and B, in [0, 255].
        stencil: The 2-D form of the smoothing weights that `canvas` was created with.
    """
    plane_size = canvas.shape[1] * canvas.shape[2]
    for vector_index in range(len(stencil.vector_offsets)):
        start_index = pixel_index + stencil.vector_offsets[vector_index]
        weight = load_vector(stencil.weights, vector_index * VECTOR_WIDTH)
        support = load_vector(canvas, SUPPORT_PLANE * plane_size + start_index) + weight
        store_vector(canvas, SUPPORT_PLANE * plane_size + start_index, support)
        weight_fraction = weight / support
        for channel in range(3):
            smoothed_index = (SMOOTHED_PLANE + channel) * plane_size + start_index
            smoothed = load_vector(canvas, smoothed_index)
            store_vector(canvas, smoothed_index, smoothed + weight_fraction * (color[channel] - smoothed))
    for channel in range(3):
        canvas.flat[(COLOR_PLANE + channel) * plane_size + pixel_index] = color[channel]
    canvas.flat[KNOWN_PLANE * plane_size + pixel_index] = 1
