"""The working state of exemplar-based inpainting: flat arrays with a margin, so that no patch needs a bounds check."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from dpd300.io.images import Mask, RgbImage
from dpd300.runtime.simd import VECTOR_WIDTH

type ColorPlanes = NDArray[np.uint16]
"""(3, pixels). With 16 bits, one kernel can read both colours and their 3×3 block sums."""

PATCH_RADIUS = 4
MARGIN = max(2 * PATCH_RADIUS + 2, VECTOR_WIDTH // 2)
"""Contains the priorities that filling a patch updates, and a vector of candidates that starts at the end of a row."""


class Canvas(NamedTuple):
    """Arrays indexed by `row * width + column`, margin included. Margin pixels are neither known nor in the hole."""

    colors: ColorPlanes
    """CIE L, a and b in OpenCV's 8-bit encoding, each in [0, 255]. 0 where the pixel is not known."""
    known: Mask
    """True for the image's known pixels and for those filled so far."""
    hole: Mask
    """True for the pixels that are not filled yet: the paper's target region."""
    confidence: NDArray[np.float64]
    """In [0, 1]: 1 for the image's known pixels, and 0 where the pixel is not known."""
    source_indices: NDArray[np.int32]
    """For a filled pixel, the index of the pixel that it was copied from."""
    width: int


def create_canvas(image: RgbImage, mask: Mask) -> Canvas:
    """Build the initial state from `image`, RGB uint8 (H, W, 3), and `mask`, boolean (H, W) and true in the hole."""
    lab_image = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2Lab), np.uint8)
    known = _pad_and_flatten(~mask)
    return Canvas(
        colors=np.stack([_pad_and_flatten(lab_image[..., channel]) * known for channel in range(3)], dtype=np.uint16),
        known=known,
        hole=_pad_and_flatten(mask),
        confidence=known.astype(np.float64),
        source_indices=np.zeros(len(known), np.int32),
        width=mask.shape[1] + 2 * MARGIN,
    )


def render_output(canvas: Canvas, image: RgbImage, mask: Mask) -> RgbImage:
    """Apply the canvas's pixel copies to a copy of the RGB image, because a round trip through Lab is lossy.

    Args:
        canvas: A canvas whose hole is completely filled.
        image: The RGB uint8 (H, W, 3) image that `canvas` was created from.
        mask: The boolean (H, W) mask that `canvas` was created from.
    """
    source_rows, source_columns = np.divmod(canvas.source_indices[_pad_and_flatten(mask)], canvas.width)
    output = image.copy()
    output[mask] = image[source_rows - MARGIN, source_columns - MARGIN]
    return output


def _pad_and_flatten[T: np.generic](plane: NDArray[T]) -> NDArray[T]:
    return np.pad(plane, MARGIN).ravel()
