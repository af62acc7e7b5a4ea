"""DeepFill's contextual attention, which reconstructs every feature patch from similar patches outside the hole."""

import torch
from torch import Tensor, nn
from torch.nn import functional

SOFTMAX_SCALE = 10
MIN_KEY_NORM = 1e-4
# The score matrix is quadratic in the pixel count, so it is computed for this many queries at a time.
_QUERY_BATCH_SIZE = 1024


class ContextualAttention(nn.Module):
    """Matches 3×3 patches at half the features' resolution, and pastes 4×4 patches at their full resolution."""

    def forward(self, features: Tensor, hole: Tensor) -> Tensor:
        """Return the reconstruction of (1, C, H, W) `features`, given a (1, 1, 4H, 4W) `hole`. H and W are even."""
        downsampled, is_valid = downsample_inputs(features, hole)
        patches = functional.unfold(downsampled, 3, padding=1)[0].T
        keys = functional.normalize(patches, dim=1, eps=MIN_KEY_NORM)
        values = functional.unfold(features, 4, stride=2, padding=1)[0].T
        # As in the trained network, a patch that overlaps the hole scores zero but stays in the softmax's denominator.
        outputs = [
            ((queries @ keys.T * is_valid * SOFTMAX_SCALE).softmax(dim=1) * is_valid) @ values
            for queries in torch.split(patches, _QUERY_BATCH_SIZE)
        ]
        return functional.fold(torch.cat(outputs).T[None], features.shape[2:], 4, stride=2, padding=1) / 4


def downsample_inputs(features: Tensor, hole: Tensor) -> tuple[Tensor, Tensor]:
    """Return the (1, C, H, W) `features` at half resolution, and a flat mask of the valid keys at that resolution.

    The mask is 1 where a key's 3×3 patch does not overlap the (1, 1, 4H, 4W) `hole`, and otherwise 0.
    """
    overlaps_hole = functional.max_pool2d(_downsample_nearest(hole, 8), 3, stride=1, padding=1)
    return _downsample_nearest(features, 2), 1 - overlaps_hole.flatten()


def _downsample_nearest(tensor: Tensor, factor: int) -> Tensor:
    """Nearest-neighbour sampling with aligned corners, which Torch's `interpolate` does not support."""
    rows, columns = (
        (torch.linspace(0, size - 1, size // factor) + 0.5).long().to(tensor.device) for size in tensor.shape[2:]
    )
    return tensor[:, :, rows[:, None], columns]
