"""The source region: the patches that may be copied, with the lookup tables that the search needs."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from baselines.methods.ebii.canvas import PATCH_RADIUS, Canvas, ColorPlanes
from dpd300.io.images import Mask


class SourceRegion(NamedTuple):
    """A source patch contains only pixels that are known in the input image. Arrays are indexed as the canvas is."""

    patch_radius: int
    """`PATCH_RADIUS`, or the largest smaller radius for which a source patch exists."""
    excluded: Mask
    """True where the patch centred on the pixel is not a source patch."""
    nearest_source_indices: NDArray[np.int32]
    """For each pixel, the centre of the nearest source patch by chamfer distance."""
    block_sums: ColorPlanes
    """The colours summed over the 3×3 block centred on each pixel."""
    search_radius: int
    """The search covers this many rows and columns on each side of the target's nearest source patch."""


def build_source_region(canvas: Canvas, search_radius: int) -> SourceRegion:
    """Find the source patches of `canvas`, which is unfilled and has a known pixel. `search_radius` is >= 0 pixels."""
    known = canvas.known.reshape(-1, canvas.width).view(np.uint8)
    for patch_radius in range(PATCH_RADIUS, -1, -1):
        excluded = cv2.erode(known, np.ones((2 * patch_radius + 1,) * 2, np.uint8)) == 0
        if not excluded.all():
            break
    _, labels = cv2.distanceTransformWithLabels(excluded.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    labels -= 1  # OpenCV labels the source patches from 1, in row-major order.
    nearest_source_indices = np.flatnonzero(~excluded).astype(np.int32)[labels.ravel()]
    block_sums = cv2.boxFilter(canvas.colors.reshape(-1, canvas.width), -1, (3, 3), normalize=False)
    return SourceRegion(
        patch_radius=patch_radius,
        excluded=excluded.ravel(),
        nearest_source_indices=nearest_source_indices,
        block_sums=np.asarray(block_sums, np.uint16).reshape(3, -1),
        search_radius=search_radius,
    )
