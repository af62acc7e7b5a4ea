"""The input and output conventions that are enforced for every method."""

from collections.abc import Callable

import numpy as np

from dpd300.errors import BenchmarkError
from dpd300.io.images import (
    ImageError,
    ImageSource,
    Mask,
    RgbImage,
    decode_image,
    decode_mask_for_photo,
    format_size,
    get_size,
    paste_hole,
    prefix_errors,
)

type FillFunction = Callable[[RgbImage, Mask], RgbImage]
"""Maps an (H, W, 3) `uint8` image and its (H, W) boolean mask to an image of that size. Any pixel may change."""
type Inpainter = Callable[[ImageSource, ImageSource], RgbImage]
"""Maps a photo and its mask, as arrays, PIL images or encoded bytes, to the photo with only its hole replaced."""


def wrap_method(fill: Callable[[RgbImage, Mask], ImageSource], *, reads_masked_pixels: bool) -> Inpainter:
    """Return `fill` with its inputs decoded, its output's size validated, and the known pixels restored.

    Args:
        fill: Takes an (H, W, 3) `uint8` image and an (H, W) boolean mask that is true in the hole. Both are copies,
            which it may modify. It is called only if the mask has both true and false pixels.
        reads_masked_pixels: Whether `fill` receives the pixels under the mask. Otherwise they are set to zero.
    """

    def inpaint(image: ImageSource, mask: ImageSource) -> RgbImage:
        with prefix_errors("The photo"):
            photo = decode_image(image)
        with prefix_errors("The mask"):
            hole = decode_mask_for_photo(mask, image)
        if not hole.any():
            return photo.copy()
        if hole.all():
            raise BenchmarkError("The mask covers the whole photo, so there is no known pixel to fill it from")
        method_input = photo.copy() if reads_masked_pixels else paste_hole(photo, np.zeros(3, np.uint8), hole)
        raw_output = fill(method_input, hole.copy())
        with prefix_errors("The method's output"):
            output = decode_image(raw_output)
            if output.shape != photo.shape:
                raise ImageError(f"is {format_size(get_size(output))}, expected {format_size(get_size(photo))}")
        return paste_hole(photo, output, hole)

    return inpaint
