"""Masks from point and box prompts. Coordinates are pixels from the photo's top left, after EXIF rotation."""

import hashlib
import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from dpd300.errors import BenchmarkError
from dpd300.io.archives import read_file
from dpd300.io.images import ImageSource, Mask, RgbImage, Size, decode_image, format_size, get_size, prefix_errors
lazy from dpd300.models import detr, sam
lazy from dpd300.segmentation import mask_selection

type PhotoSource = ImageSource | str | os.PathLike[str]

_DETECTOR_INPUT_SIDE = 640
_MIN_PERSON_PROBABILITY = 0.7
# For non-maximum suppression: boxes with at least this IoU are taken to be the same person.
_DUPLICATE_IOU = 0.7
_MAX_CACHED_EMBEDDINGS = 16


def mask(
    photo: PhotoSource,
    points: Iterable[sam.Point] = (),
    *,
    subtract: Iterable[sam.Point] = (),
    boxes: Iterable[sam.Box] = (),
) -> Mask:
    """Segment objects with SAM, and return their mask, dilated by 1.3% of the photo's long side.

    Coordinates are pixels from the photo's top left, after EXIF rotation. The first call for a photo takes seconds on
    a CPU; later calls reuse its embedding. Thread-safe.

    Args:
        photo: A path, an image file's bytes, a Pillow image, or a uint8 RGB array of shape (H, W, 3).
        points: An (x, y) on each object to include, with 0 <= x < W and 0 <= y < H.
        subtract: An (x, y), in the same range, on each object or part of one to exclude.
        boxes: A (left, top, right, bottom) around each object to include. Boxes are clipped to the photo.

    Returns:
        A boolean array of shape (H, W), true where pixels are to be replaced. All false without `points` or `boxes`.

    Raises:
        BenchmarkError: `photo` cannot be read, a point or box is malformed or outside it, or SAM cannot be downloaded.
    """
    image = _read_photo(photo)
    photo_size = get_size(image)
    positive_points = [_validate_point(point, photo_size) for point in points]
    negative_points = [_validate_point(point, photo_size) for point in subtract]
    clipped_boxes = [_validate_box(box, photo_size) for box in boxes]
    if not positive_points and not clipped_boxes:
        return np.zeros(image.shape[:2], bool)
    return mask_selection.select_mask(_get_embedding(image), positive_points, negative_points, clipped_boxes)


def encode_photo(photo: PhotoSource) -> None:
    """Compute and cache the embedding of `photo`, in any form that `mask` takes, so that its first prompt is fast."""
    _get_embedding(_read_photo(photo))


def find_people(photo: PhotoSource) -> list[tuple[int, int, int, int]]:
    """Detect people with DETR.

    Args:
        photo: A path, an image file's bytes, a Pillow image, or a uint8 RGB array of shape (H, W, 3).

    Returns:
        A (left, top, right, bottom) box for each person, sorted from left to right, for `mask(photo, boxes=...)`.
        Coordinates are pixels after EXIF rotation, with 0 <= left < right <= W and 0 <= top < bottom <= H.

    Raises:
        BenchmarkError: `photo` cannot be read, or DETR cannot be downloaded.
    """
    image = _read_photo(photo)
    photo_size = get_size(image)
    detector = detr.load_detector("click on the intruder")
    detections = detr.detect_objects(detector, detr.resize_to_area(image, _DETECTOR_INPUT_SIDE), photo_size)
    boxes = detections.boxes.clip(0, photo_size * 2).round()
    is_person = (detections.person_probabilities >= _MIN_PERSON_PROBABILITY) & (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
    kept_indices: list[int] = []
    for index in np.argsort(-detections.person_probabilities):
        if is_person[index] and (detr.compute_box_ious(boxes[kept_indices], boxes[index]) < _DUPLICATE_IOU).all():
            kept_indices.append(index)
    return sorted(map(tuple, boxes[kept_indices].astype(int).tolist()))


def _read_photo(photo: PhotoSource) -> RgbImage:
    if isinstance(photo, str | os.PathLike):
        with prefix_errors(os.fspath(photo)):
            return decode_image(read_file(Path(photo)))
    with prefix_errors("The photo"):
        return decode_image(photo)


def _parse_coordinates(prompt: Iterable[float], coordinate_names: tuple[str, ...]) -> tuple[float, ...]:
    try:
        coordinates = tuple(map(float, prompt))
    except TypeError, ValueError:
        coordinates = ()
    if len(coordinates) != len(coordinate_names) or isinstance(prompt, str):
        raise BenchmarkError(
            f"{prompt!r} is not ({', '.join(coordinate_names)}); pass a list of such tuples, in pixels"
        )
    return coordinates


def _validate_point(point: sam.Point, photo_size: Size) -> sam.Point:
    x, y = _parse_coordinates(point, ("x", "y"))
    if not (0 <= x < photo_size[0] and 0 <= y < photo_size[1]):
        raise BenchmarkError(
            f"The point {x:g},{y:g} is outside the {format_size(photo_size)} photo; "
            "pass X,Y in pixels from its top left"
        )
    return x, y


def _validate_box(box: sam.Box, photo_size: Size) -> sam.Box:
    coordinates = _parse_coordinates(box, ("left", "top", "right", "bottom"))
    left, top, right, bottom = np.clip(coordinates, 0, photo_size * 2).tolist()
    if not (left < right and top < bottom):
        raise BenchmarkError(
            f"The box {tuple(box)} is empty or outside the {format_size(photo_size)} photo; "
            "pass (left, top, right, bottom) in pixels"
        )
    return left, top, right, bottom


@dataclass
class _EmbeddingCacheItem:
    """The lock is per photo, so that encoding one photo blocks only the prompts for that photo."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    embedding: sam.Embedding | None = None


@lru_cache(maxsize=_MAX_CACHED_EMBEDDINGS)
def _get_cache_item(size: Size, pixel_digest: bytes) -> _EmbeddingCacheItem:
    return _EmbeddingCacheItem()


def _get_embedding(image: RgbImage) -> sam.Embedding:
    cache_item = _get_cache_item(get_size(image), hashlib.sha256(np.ascontiguousarray(image).data).digest())
    with cache_item.lock:
        if cache_item.embedding is None:
            cache_item.embedding = sam.compute_embedding(image)
        return cache_item.embedding
