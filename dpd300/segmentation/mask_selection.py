"""Selecting and combining SAM's mask candidates for a set of prompts.

Each point is a separate prompt: in a joint prompt, points on two people make SAM look for one object that contains
both. With cached candidates, a new point also costs one decoder run, regardless of the number of earlier points.
"""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from dpd300.io.images import Mask
from dpd300.models.sam import Box, Embedding, Point, predict_candidates

type PixelIndex = tuple[int, int]
"""Row and column."""

# A fraction of the photo's long side. An exact mask leaves a fringe, which an inpainter would propagate into the hole.
_DILATION_FRACTION = 0.013
_MIN_STABILITY = 0.7
# A connected component below this fraction of the largest one's area is noise.
_MIN_COMPONENT_FRACTION = 0.1

_predict_candidates_cached = lru_cache(maxsize=256)(predict_candidates)


def select_mask(
    embedding: Embedding, positive_points: Sequence[Point], negative_points: Sequence[Point], boxes: Sequence[Box]
) -> Mask:
    """Combine the objects that the prompts select into one dilated mask.

    Args:
        embedding: The encoded photo. All coordinates are in the photo's pixels, and within its bounds.
        positive_points: Points on objects to include.
        negative_points: Points on objects, or parts of objects, to exclude.
        boxes: Boxes around objects to include.

    Returns:
        A boolean array of the photo's shape (H, W), true where selected.
    """
    selection = np.zeros(embedding.input_size[::-1], bool)
    positive_pixels = [_to_pixel_index(embedding, point) for point in positive_points]
    for point in positive_points:
        selection |= _segment_point(embedding, point)[0]
    for box in boxes:
        segment = _segment_box(embedding, box)
        selection |= segment
        positive_pixels.append(find_deepest_pixel(segment))
    dilation_radius = _DILATION_FRACTION * max(embedding.input_size)
    for point in negative_points:
        selection &= ~_find_excluded_region(embedding, point, positive_pixels)
    if negative_points:
        # Clear a disc around each negative point, so that dilation does not cover it again.
        negative_pixels = [_to_pixel_index(embedding, point) for point in negative_points]
        selection &= _compute_distances_to_pixels(selection.shape, negative_pixels) > dilation_radius + 2
    for point in {*positive_points} - {*negative_points}:
        selection[_to_pixel_index(embedding, point)] = True
    # The distance to the selection is smooth, so upsampling it instead of the mask avoids jagged edges.
    distances = _compute_distance_transform(~selection)
    return np.asarray(cv2.resize(distances, embedding.photo_size, interpolation=cv2.INTER_LINEAR) <= dilation_radius)


def find_deepest_pixel(region: Mask) -> PixelIndex:
    """Return the pixel of `region`, boolean of shape (H, W), that is farthest from its boundary and the image's."""
    return divmod(int(_compute_distance_transform(np.pad(region, 1))[1:-1, 1:-1].argmax()), int(region.shape[1]))


def _segment_point(embedding: Embedding, point: Point) -> list[Mask]:
    """Return the stable candidates at `point`, or else the most stable one, by descending area.

    The candidate with the highest predicted IoU is often only a shirt. One that leaks into the background is unstable.
    """
    candidates = _predict_candidates_cached(embedding, point)
    threshold = min(_MIN_STABILITY, max(candidate.stability for candidate in candidates))
    segments = [
        _remove_small_components(candidate.to_mask(embedding.input_size))
        for candidate in candidates
        if candidate.stability >= threshold
    ]
    return sorted(segments, key=lambda segment: -np.count_nonzero(segment))


def _segment_box(embedding: Embedding, box: Box) -> Mask:
    best_candidate = max(_predict_candidates_cached(embedding, box), key=lambda candidate: candidate.predicted_iou)
    return _remove_small_components(best_candidate.to_mask(embedding.input_size))


def _find_excluded_region(embedding: Embedding, negative_point: Point, positive_pixels: Sequence[PixelIndex]) -> Mask:
    """Return the largest segment at `negative_point` that contains none of `positive_pixels`.

    If all segments contain some, return the part of the smallest that is nearer to `negative_point` than to those.
    """
    for segment in _segment_point(embedding, negative_point):
        contained_pixels = [pixel for pixel in positive_pixels if segment[pixel]]
        if not contained_pixels:
            return segment
    negative_distances = _compute_distances_to_pixels(segment.shape, [_to_pixel_index(embedding, negative_point)])
    return segment & (negative_distances <= _compute_distances_to_pixels(segment.shape, contained_pixels))


def _remove_small_components(segment: Mask) -> Mask:
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(segment.astype(np.uint8))
    areas = statistics[1:, cv2.CC_STAT_AREA]
    is_label_kept = np.append(False, areas >= _MIN_COMPONENT_FRACTION * areas.max(initial=0))
    return np.asarray(is_label_kept[labels.astype(np.intp)])


def _to_pixel_index(embedding: Embedding, point: Point) -> PixelIndex:
    """Map the photo's `point` to a pixel at `embedding.input_size`."""
    (x, y), (width, height) = embedding.to_input_coordinates(point), embedding.input_size
    return min(int(y), height - 1), min(int(x), width - 1)


def _compute_distances_to_pixels(shape: tuple[int, ...], pixels: Sequence[PixelIndex]) -> NDArray[np.float32]:
    """Return an array of `shape` with the distance to the nearest of `pixels`."""
    background = np.ones(shape, bool)
    background[*zip(*pixels, strict=True)] = False
    return _compute_distance_transform(background)


def _compute_distance_transform(region: Mask) -> NDArray[np.float32]:
    """Return each pixel's Euclidean distance to the nearest pixel outside `region`."""
    return np.asarray(cv2.distanceTransform(region.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE), np.float32)
