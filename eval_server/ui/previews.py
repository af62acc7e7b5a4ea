"""Thumbnails for the pages."""

import io

import numpy as np
from PIL import Image

from dpd300.io.images import Mask, RgbImage

_MAX_SIDE = 640
_OVERLAY_COLOR = np.array([255, 0, 110], np.uint8)


def overlay_mask(photo: RgbImage, mask: Mask) -> RgbImage:
    """Return a copy of `photo`, of shape (H, W, 3), that is tinted where `mask`, of shape (H, W), is true."""
    result = photo.copy()
    result[mask] = photo[mask] // 2 + _OVERLAY_COLOR // 2
    return result


def encode_preview(image: RgbImage) -> bytes:
    """Return `image`, of shape (H, W, 3), as a JPEG whose longer side is at most 640 pixels."""
    thumbnail, buffer = Image.fromarray(image), io.BytesIO()
    thumbnail.thumbnail((_MAX_SIDE, _MAX_SIDE))
    thumbnail.save(buffer, "JPEG", quality=90)
    return buffer.getvalue()
