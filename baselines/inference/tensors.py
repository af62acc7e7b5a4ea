"""Conversion between images and the networks' inputs and outputs, which are float32 with a batch size of 1."""

import numpy as np
from numpy.typing import NDArray

from dpd300.io.images import Mask, RgbImage


def to_network_inputs(image: RgbImage, mask: Mask, input_min: float) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the (H, W, 3) `image` as (1, 3, H, W) in [`input_min`, 1], and the (H, W) `mask` as (1, 1, H, W)."""
    scaled_image = image.transpose(2, 0, 1).astype(np.float32, order="C") / 255 * (1 - input_min) + input_min
    return np.asarray(scaled_image[None], np.float32), mask.astype(np.float32, order="C")[None, None]


def to_rgb_image(output: NDArray[np.float32], input_min: float) -> RgbImage:
    """Return a (1, 3, H, W) `output`, clipped to [`input_min`, 1], as an (H, W, 3) `uint8` image."""
    levels = ((output[0] - input_min) * (255 / (1 - input_min))).clip(0, 255)
    # All the authors' scripts truncate instead of rounding.
    return np.asarray(levels.transpose(1, 2, 0), np.uint8, order="C")
