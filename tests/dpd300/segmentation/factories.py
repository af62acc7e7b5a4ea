"""A photo with two intruders whose exact masks are known."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from dpd300.manifest import SAMPLE_PHOTOS_DIRECTORY


class TwoIntruderScene(NamedTuple):
    photo: np.ndarray
    ground_truth: np.ndarray
    person_mask: np.ndarray
    bear_mask: np.ndarray


def make_two_intruder_scene():
    photo = Image.open(SAMPLE_PHOTOS_DIRECTORY / "scenes/red-pyramid.jpg").convert("RGBA").resize((768, 512))
    ground_truth, masks = np.asarray(photo.convert("RGB")), []
    for name, origin in (("human/cameraman", (0, 92)), ("non-human/polar-bear", (345, 280))):
        layer = Image.new("RGBA", photo.size)
        layer.paste(Image.open(SAMPLE_PHOTOS_DIRECTORY / f"intruders/{name}.png").convert("RGBA"), origin)
        photo.alpha_composite(layer)
        masks.append(np.asarray(layer)[..., 3] > 127)
    return TwoIntruderScene(np.asarray(photo.convert("RGB")), ground_truth, *masks)
