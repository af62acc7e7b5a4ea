"""Conversion between Torch's (1, C, H, W) tensors and the kernels' (H, W, C) arrays."""

import torch
from torch import Tensor

from dpd300.convolution.memory import FloatArray


def to_array(tensor: Tensor) -> FloatArray:
    """Return a (1, C, H, W) `tensor` as a contiguous (H, W, C) array.

    The array shares the tensor's memory if that is channels-last, as a kernel's output is. Otherwise it is a copy.
    """
    return tensor[0].permute(1, 2, 0).contiguous().numpy()


def to_tensor(array: FloatArray) -> Tensor:
    """Return an (H, W, C) `array` as a (1, C, H, W) tensor that shares its memory."""
    return torch.from_numpy(array)[None].permute(0, 3, 1, 2)
