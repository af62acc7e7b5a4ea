"""The weight windows of coherence transport, and their layout for SIMD loads from the canvas."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from dpd300.runtime.simd import VECTOR_WIDTH

type FloatArray = NDArray[np.float32]


class Stencil(NamedTuple):
    """A square window of weights around a pixel. Each row is zero-padded to a multiple of `VECTOR_WIDTH` elements."""

    vector_offsets: NDArray[np.int64]
    """(vectors,): the flat offset in a canvas plane from the centre pixel to each vector's first element."""
    weights: FloatArray
    """(vectors × VECTOR_WIDTH,), in row-major order."""
    dx: FloatArray
    """The column offset of each weight from the centre pixel."""
    dy: FloatArray
    """The row offset of each weight from the centre pixel."""


def make_gaussian_weights(sigma: float) -> FloatArray:
    """Return a 1-D Gaussian of standard deviation `sigma` > 0 pixels, truncated at 2 × `sigma`, whose sum is 1."""
    radius = math.floor(2 * sigma + 0.5)
    return np.asarray(cv2.getGaussianKernel(2 * radius + 1, sigma), np.float32).ravel()


def make_inverse_distance_weights(radius: int) -> FloatArray:
    """Return a square of side 2 × `radius` + 1: 1 / distance within `radius` >= 1 pixels of its centre, else 0.

    The centre's own weight is 0.
    """
    distances = np.hypot(*np.mgrid[-radius : radius + 1, -radius : radius + 1])
    return np.where((distances > 0) & (distances <= radius), 1 / distances.clip(1), 0).astype(np.float32)


def make_stencil(weights: FloatArray, canvas_width: int) -> Stencil:
    """Lay out `weights`, a square with an odd side, for a canvas whose rows are `canvas_width` pixels long."""
    padded_weights = np.pad(weights, ((0, 0), (0, -len(weights) % VECTOR_WIDTH)))
    dy, dx = np.indices(padded_weights.shape, np.int64).reshape(2, -1) - len(weights) // 2
    vector_offsets = (dy * canvas_width + dx)[::VECTOR_WIDTH].copy()
    return Stencil(vector_offsets, padded_weights.ravel(), dx.astype(np.float32), dy.astype(np.float32))
