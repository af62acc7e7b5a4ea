"""Bertalmío, Bertozzi and Sapiro's Navier-Stokes inpainting (2001), as implemented by OpenCV."""

import cv2
import numpy as np

from dpd300.io.images import Mask, RgbImage

_NEIGHBORHOOD_RADIUS = 3


def inpaint(image: RgbImage, mask: Mask) -> RgbImage:
    """Return a copy of `image`, RGB uint8 (H, W, 3), inpainted where the boolean (H, W) `mask` is true."""
    return np.asarray(cv2.inpaint(image, mask.astype(np.uint8), _NEIGHBORHOOD_RADIUS, cv2.INPAINT_NS), np.uint8)
