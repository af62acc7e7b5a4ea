"""The jobs that worker processes run on visitors' photos. Each `photo_file` is the content of an image file."""

import time
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

lazy import numpy as np

from dpd300.errors import BenchmarkError
lazy from baselines import loader
lazy from baselines.interface import Inpainter
lazy from dpd300.io import images
lazy from dpd300.segmentation import prompts

type Point = tuple[int, int]
"""x and y, in pixels from the top left."""
type Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""


class InpaintingResult(NamedTuple):
    png: bytes
    seconds: float
    """The duration of the method alone, without loading, decoding or encoding."""
    pixel_count: int


def inpaint_photo(method_name: str, photo_file: bytes, mask_file: bytes) -> InpaintingResult:
    """Fill the white pixels of `mask_file` in `photo_file` with the baseline `method_name`."""
    with images.prefix_errors("The photo"):
        photo = images.decode_image(photo_file)
    with images.prefix_errors("The mask"):
        mask = images.decode_mask_for_photo(mask_file, photo_file)
    if not mask.any():
        raise BenchmarkError("Nothing is marked. Brush over the intruder, or click it.")
    inpaint = _load_warm_method(method_name)
    start_time = time.perf_counter()
    output = inpaint(photo, mask)
    seconds = time.perf_counter() - start_time
    return InpaintingResult(images.encode_png(output), seconds, mask.size)


def encode_photo(photo_file: bytes) -> None:
    """Cache SAM's embedding of `photo_file` in this process, for later calls of `segment_photo`."""
    prompts.encode_photo(photo_file)


def find_people(photo_file: bytes) -> list[Box]:
    """Return the bounding box of each person in `photo_file`."""
    return prompts.find_people(photo_file)


def segment_photo(photo_file: bytes, points: Sequence[Point], subtract: Sequence[Point], boxes: Sequence[Box]) -> bytes:
    """Return a PNG mask of the objects at `points` and in `boxes` of `photo_file`, without those at `subtract`."""
    return images.encode_png(prompts.mask(photo_file, points, subtract=subtract, boxes=boxes))


@lru_cache(maxsize=2)
def _load_warm_method(method_name: str) -> Inpainter:
    """Call the method once, so that the reported duration excludes JIT compilation."""
    inpaint = loader.load(method_name)
    inpaint(np.zeros((64, 64, 3), np.uint8), np.pad(np.ones((16, 16), bool), 24))
    return inpaint
