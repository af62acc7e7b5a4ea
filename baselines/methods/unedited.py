"""The identity method: the photo with its intruder, as a lower bound for the scores."""

from dpd300.io.images import Mask, RgbImage


def inpaint(image: RgbImage, mask: Mask) -> RgbImage:
    """Return the (H, W, 3) `image` unchanged. `mask` is ignored."""
    return image
