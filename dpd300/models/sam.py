"""Mask prediction with SAM. A photo is encoded once, after which each prompt runs only the small decoder."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from PIL import Image

from dpd300.io.images import Mask, RgbImage, Size, get_size
from dpd300.models.imagenet import to_imagenet_tensor
from dpd300.models.pretrained import load_pretrained_model
from dpd300.models.sam_encoder import run_encoder
from dpd300.runtime.devices import limit_torch_threads

REPOSITORY = "facebook/sam-vit-base"
REVISION = "70c1a07f894ebb5b307fd9eaaee97b9dfc16068f"

type Point = tuple[float, float]
"""x and y, in pixels from the top left."""
type Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""

# Exactly three attention windows. It costs a third as much as SAM's usual 1,024, and dilated masks are as accurate.
_INPUT_LONG_SIDE = 672
_PATCH_SIDE = 16


@dataclass(frozen=True, eq=False)
class Embedding:
    """The image encoder's output for one photo."""

    features: torch.Tensor
    """Shape (1, 256, input_height / 16, input_width / 16)."""
    photo_size: Size
    """The original size, in whose pixels prompts are specified."""

    @property
    def input_size(self) -> Size:
        """The size to which the photo was resized for the encoder."""
        return self.features.shape[3] * _PATCH_SIDE, self.features.shape[2] * _PATCH_SIDE

    def to_input_coordinates(self, point: Point) -> Point:
        """Map the centre of the photo's pixel `point` to continuous coordinates at `input_size`."""
        (input_width, input_height), (photo_width, photo_height) = self.input_size, self.photo_size
        return (point[0] + 0.5) * input_width / photo_width, (point[1] + 0.5) * input_height / photo_height


@dataclass(frozen=True, eq=False)
class MaskCandidate:
    """One of the masks that SAM predicts for a prompt."""

    logits: NDArray[np.float32]
    """Shape (input_height / 4, input_width / 4), covering the full photo. Positive inside the object."""
    predicted_iou: float

    @property
    def stability(self) -> float:
        """SAM's stability score, from 0 to 1: the area at a logit threshold of 1, divided by that at −1."""
        return int(np.count_nonzero(self.logits > 1)) / max(1, int(np.count_nonzero(self.logits > -1)))

    def to_mask(self, size: Size) -> Mask:
        """Resample the logits to the (width, height) `size`, and threshold them at 0."""
        return np.asarray(cv2.resize(self.logits, size, interpolation=cv2.INTER_LINEAR) > 0)


@cache
def load_model() -> transformers.SamModel:
    """Load and cache SAM, downloading it on first use."""
    return load_pretrained_model(transformers.SamModel, REPOSITORY, REVISION, "paint the mask by hand")


def compute_embedding(photo: RgbImage) -> Embedding:
    """Encode `photo`, uint8 of shape (H, W, 3). This takes seconds on a CPU."""
    model, photo_size = load_model(), get_size(photo)
    width, height = (
        max(1, round(side * _INPUT_LONG_SIDE / max(photo_size) / _PATCH_SIDE)) * _PATCH_SIDE for side in photo_size
    )
    resized = np.asarray(Image.fromarray(photo).resize((width, height), Image.Resampling.BILINEAR))
    return Embedding(run_encoder(model.vision_encoder, to_imagenet_tensor(resized, model.device)), photo_size)


def predict_candidates(embedding: Embedding, prompt: Point | Box) -> list[MaskCandidate]:
    """Return SAM's three masks, such as a sleeve, a coat and a person, for `prompt` in the photo of `embedding`."""
    model, features = load_model(), embedding.features
    points = point_labels = boxes = None
    # SAM's prompt encoder adds 0.5 to each coordinate.
    if len(prompt) == 2:
        points = features.new_tensor([[[embedding.to_input_coordinates(prompt)]]]) - 0.5
        point_labels = features.new_ones(1, 1, 1)
    else:
        corners = [*embedding.to_input_coordinates(prompt[:2]), *embedding.to_input_coordinates(prompt[2:])]
        boxes = features.new_tensor([[corners]]) - 0.5
    grid_crop = ..., slice(features.shape[2]), slice(features.shape[3])
    with torch.no_grad(), limit_torch_threads():
        sparse_embeddings, dense_embeddings = model.prompt_encoder(points, point_labels, boxes, None)
        positional_embeddings = model.get_image_wide_positional_embeddings()  # type: ignore[no-untyped-call]
        logits, predicted_ious = model.mask_decoder(
            features,
            positional_embeddings[grid_crop],
            sparse_embeddings,
            dense_embeddings[grid_crop],
            multimask_output=True,
        )
    return list(map(MaskCandidate, logits[0, 0].cpu().numpy(), predicted_ious[0, 0].tolist(), strict=True))
