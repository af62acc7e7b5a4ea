"""Resizing and padding of an image to a size that a network accepts, and of the output back to the original size."""

import math

import cv2
import numpy as np
from PIL import Image

from baselines.interface import FillFunction
from dpd300.io.images import Mask, RgbImage, Size, get_size, paste_hole

# The networks' reflection padding needs two pixels at one eighth of the resolution.
_MIN_SIDE = 16


def fill_resized(fill: FillFunction, image: RgbImage, mask: Mask, *sizes: Size) -> RgbImage:
    """Call `fill` at another size, and return its output at the size of `image`. All resizing is bicubic.

    Args:
        fill: The function to call.
        image: An (H, W, 3) `uint8` image.
        mask: An (H, W) boolean mask that is true in the hole and has a false pixel.
        *sizes: The (width, height) to which the inputs are stretched, one after another. `fill` gets the last.
    """
    if all(size == get_size(image) for size in sizes):
        return fill(image, mask)
    resized_image, resized_mask = Image.fromarray(fill_nearest(image, mask)), Image.fromarray(mask).convert("F")
    for size in sizes:
        resized_image = resized_image.resize(size, Image.Resampling.BICUBIC)
        # Any pixel that overlaps the hole joins it, which preserves thin holes. Upscaling, BOX is nearest neighbour.
        resized_mask = resized_mask.resize(size, Image.Resampling.BOX)
    output = fill(np.asarray(resized_image), np.asarray(resized_mask) > 0)
    return np.asarray(cv2.resize(output, get_size(image), interpolation=cv2.INTER_CUBIC), np.uint8)


def fill_padded(fill: FillFunction, image: RgbImage, mask: Mask, *, multiple: int, max_pixels: int) -> RgbImage:
    """Call `fill` on inputs that are downscaled if necessary and padded. Return its output at the size of `image`.

    Args:
        fill: The function to call.
        image: An (H, W, 3) `uint8` image.
        mask: An (H, W) boolean mask that is true in the hole and has a false pixel.
        multiple: The inputs are mirrored at the bottom and right until each side is a multiple of this, and >= 16.
        max_pixels: Inputs with more pixels than this are downscaled first.
    """

    def pad_and_fill(image: RgbImage, mask: Mask) -> RgbImage:
        height, width = mask.shape
        padding = [(0, max(_MIN_SIDE - side, -side % multiple)) for side in (height, width)]
        output = fill(np.pad(image, [*padding, (0, 0)], "symmetric"), np.pad(mask, padding, "symmetric"))
        return paste_hole(image, output[:height, :width], mask)

    size = limit_size(get_size(image), max_pixels=max_pixels, min_side=_MIN_SIDE)
    return fill_resized(pad_and_fill, image, mask, size)


def limit_size(size: Size, *, max_pixels: int, min_side: int) -> Size:
    """Return the (width, height) `size`, downscaled at the same aspect ratio to at most `max_pixels` pixels.

    The limit still holds if the caller then extends the shorter side to `min_side`.
    """
    scale = min(1, math.sqrt(max_pixels / math.prod(size)), max_pixels / min_side / max(size))
    return max(1, int(size[0] * scale)), max(1, int(size[1] * scale))


def fill_nearest(image: RgbImage, mask: Mask) -> RgbImage:
    """Return a copy of the (H, W, 3) `image` with the nearest known colour wherever the (H, W) `mask` is true.

    Resampling an image whose hole is zero would darken the known pixels at the hole's boundary.
    """
    _, labels = cv2.distanceTransformWithLabels(mask.astype(np.uint8), cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL)
    output = image.copy()
    output[mask] = image[~mask][labels[mask].astype(np.intp) - 1]
    return output
