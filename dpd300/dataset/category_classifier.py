"""Classification of an intruder as human or non-human, from DETR's detections around the mask."""

from collections.abc import Sequence

import cv2
import numpy as np

from dpd300.dataset.categories import Label
from dpd300.dataset.staging import StagingDirectory
from dpd300.io.images import Mask, RgbImage, decode_image, decode_mask, get_size, stretch_image
from dpd300.models.detr import Detections, compute_box_ious, detect_objects, load_detector, resize_to_area
from dpd300.runtime.parallel import map_in_parallel

# The crop is resampled to the area of a square with this side. That enlarges small intruders, and is much faster than
# DETR's usual 800 pixels.
_CROP_SIDE = 384
# The margin around the mask's bounding box is this fraction of its longer side, plus the minimum.
_MARGIN_FRACTION = 0.3
_MIN_MARGIN_PIXELS = 8
# DETR has no class for objects such as foliage, so a component whose person score is below this is non-human.
_MIN_NON_HUMAN_SCORE = 0.1


def predict_labels(staging: StagingDirectory, ids: Sequence[str], *, worker_count: int) -> dict[str, Label]:
    """Return a model label for each of the triplets `ids` in `staging`, using `worker_count` threads.

    Raises:
        BenchmarkError: DETR's weights cannot be downloaded.
    """
    detector = load_detector("pass the labels with --categories CSV")

    def predict_label(id_: str) -> Label:
        photo, mask = decode_image(staging.read_photo_png(id_)), decode_mask(staging.read_mask_png(id_))
        photo_crop, mask_crop = _crop_around_mask(photo, mask)
        human_score = _compute_human_score(detect_objects(detector, photo_crop, get_size(photo_crop)), mask_crop)
        return Label("human" if human_score > 0 else "non-human", "model")

    return dict(zip(ids, map_in_parallel(predict_label, ids, stage="Labelling", workers=worker_count), strict=True))


def _crop_around_mask(photo: RgbImage, mask: Mask) -> tuple[RgbImage, Mask]:
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    margin = int(_MARGIN_FRACTION * max(np.ptp(rows), np.ptp(columns))) + _MIN_MARGIN_PIXELS
    window = tuple(slice(max(0, indices[0] - margin), indices[-1] + margin) for indices in (rows, columns))
    photo_crop = resize_to_area(photo[window], _CROP_SIDE)
    return photo_crop, stretch_image(mask[window], get_size(photo_crop))


def _compute_human_score(detections: Detections, mask: Mask) -> float:
    """Return the person score minus the non-human score, summed over the mask's connected components by area.

    A component's score is the maximum, over the detections, of the box IoU times the class probability.
    """
    human_score = 0.0
    for left, top, width, height, area in cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:]:
        ious = compute_box_ious(detections.boxes, np.array([left, top, left + width, top + height]))
        non_human_score = max(_MIN_NON_HUMAN_SCORE, (ious * detections.other_probabilities).max())
        human_score += area * ((ious * detections.person_probabilities).max() - non_human_score)
    return human_score
