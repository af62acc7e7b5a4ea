"""The input normalisation of networks that were pretrained on ImageNet."""

import numpy as np
import torch

from dpd300.io.images import RgbImage

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32)


def to_imagenet_tensor(image: RgbImage, device: torch.device) -> torch.Tensor:
    """Convert `image`, uint8 of shape (H, W, 3), to a normalised float32 tensor of shape (1, 3, H, W) on `device`."""
    normalized = (image.astype(np.float32) / 255 - IMAGENET_MEAN) / IMAGENET_STD
    return torch.from_numpy(normalized).permute(2, 0, 1)[None].to(device)
