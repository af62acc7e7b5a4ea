"""Detection of people and other objects with DETR (Carion et al., 2020)."""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from PIL import Image

from dpd300.io.images import RgbImage, Size, get_size
from dpd300.models.imagenet import to_imagenet_tensor
from dpd300.models.pretrained import load_pretrained_model
from dpd300.runtime.devices import disable_tf32, limit_torch_threads

REPOSITORY = "facebook/detr-resnet-50"
REVISION = "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"

# The checkpoint's backbone is timm's ResNet-50. Transformers has the same network with other parameter names.
_BACKBONE_KEY_MAPPING = {
    rf"conv_encoder\.model\.{timm_pattern}\.": f"model.{replacement}."
    for layer, timm_layer, downsample_index in (("convolution", "conv", 0), ("normalization", "bn", 1))
    for timm_pattern, replacement in (
        (f"{timm_layer}1", f"embedder.embedder.{layer}"),
        *(
            (
                rf"layer{stage + 1}\.(\d)\.{timm_layer}{index + 1}",
                rf"encoder.stages.{stage}.layers.\1.layer.{index}.{layer}",
            )
            for stage in range(4)
            for index in range(3)
        ),
        *(
            (
                rf"layer{stage + 1}\.0\.downsample\.{downsample_index}",
                f"encoder.stages.{stage}.layers.0.shortcut.{layer}",
            )
            for stage in range(4)
        ),
    )
}


class Detections(NamedTuple):
    """One row for each of DETR's 100 object queries."""

    boxes: NDArray[np.floating]
    """Shape (100, 4): left, top, right and bottom, in pixels."""
    person_probabilities: NDArray[np.floating]
    """Shape (100,): the probability of the class "person"."""
    other_probabilities: NDArray[np.floating]
    """Shape (100,): the highest probability among the other classes."""


@cache
def load_detector(recovery_hint: str) -> transformers.DetrForObjectDetection:
    """Load and cache DETR. If that fails, the error's message ends with `recovery_hint`, an alternative to it."""
    return load_pretrained_model(
        transformers.DetrForObjectDetection,
        REPOSITORY,
        REVISION,
        recovery_hint,
        backbone_config=transformers.ResNetConfig(),
        key_mapping=_BACKBONE_KEY_MAPPING,
    )


def resize_to_area(image: RgbImage, side: int) -> RgbImage:
    """Resize `image`, uint8 of shape (H, W, 3), to about `side`² pixels at its own aspect ratio.

    DETR's cost is proportional to the area.
    """
    width, height = get_size(image)
    scale = side / np.sqrt(height * width)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BILINEAR))


def detect_objects(detector: transformers.DetrForObjectDetection, image: RgbImage, target_size: Size) -> Detections:
    """Run `detector` on `image`, uint8 of shape (H, W, 3), and scale its boxes to the (width, height) `target_size`."""
    with torch.inference_mode(), limit_torch_threads(), disable_tf32():
        prediction = detector(pixel_values=to_imagenet_tensor(image, detector.device))
    # The last class is "no object".
    probabilities = prediction.logits[0].softmax(-1)[:, :-1].cpu().numpy()
    person_class = int((detector.config.label2id or {})["person"])
    centers, sizes = np.split(prediction.pred_boxes[0].cpu().numpy() * np.tile(target_size, 2), 2, axis=1)
    return Detections(
        boxes=np.hstack([centers - sizes / 2, centers + sizes / 2]),
        person_probabilities=probabilities[:, person_class],
        other_probabilities=np.delete(probabilities, person_class, axis=1).max(axis=1),
    )


def compute_box_ious(boxes: NDArray[np.floating], box: NDArray[np.number]) -> NDArray[np.floating]:
    """Return the intersection over union, from 0 to 1, of each of `boxes` (N, 4) with `box` (4,).

    Coordinates are left, top, right and bottom.
    """
    intersections = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(axis=1)
    unions = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + (box[2:] - box[:2]).prod() - intersections
    return np.asarray(intersections / unions)
