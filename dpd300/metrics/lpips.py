"""LPIPS (Zhang et al., 2018), version 0.1 with VGG-16, at the image's own size."""

import importlib.metadata
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path

import safetensors.torch
import torch
import torchvision
from torch import nn

from dpd300.io.images import RgbImage
from dpd300.models.checkpoints import read_checkpoint
from dpd300.models.downloads import download_hub_file
from dpd300.models.imagenet import to_imagenet_tensor
from dpd300.runtime.devices import disable_tf32, get_torch_device, limit_torch_threads

VGG_REPOSITORY = "timm/vgg16.tv_in1k"
VGG_REVISION = "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f"

_STAGE_LAYER_RANGES = ((0, 4), (4, 9), (9, 16), (16, 23), (23, 30))
_LAST_STAGE_STRIDE = 16
# The last stage's receptive field extends 90 pixels beyond its cell, so tiling with this margin is exact.
_TILE_MARGIN = 6 * _LAST_STAGE_STRIDE
_TILE_SIDE = 44 * _LAST_STAGE_STRIDE


class Lpips:
    """VGG-16 with the linear weights of LPIPS. Thread-safe."""

    def __init__(self) -> None:
        self.device = get_torch_device()
        state = safetensors.torch.load_file(download_hub_file(VGG_REPOSITORY, "model.safetensors", VGG_REVISION))
        layers = torchvision.models.vgg.make_layers(torchvision.models.vgg.cfgs["D"])
        feature_state = {key: tensor for key, tensor in state.items() if "features" in key}
        nn.ModuleDict({"features": layers}).load_state_dict(feature_state)
        layers.to(self.device, memory_format=torch.channels_last)
        self.stages = [layers[start:stop] for start, stop in _STAGE_LAYER_RANGES]
        # The authors publish the linear weights inside their package.
        linear_path = importlib.metadata.distribution("lpips").locate_file("lpips/weights/v0.1/vgg.pth")
        linear_state = read_checkpoint(Path(str(linear_path)))
        self.channel_weights = [
            torch.tensor(linear_state[f"lin{depth}.model.1.weight"][0], device=self.device)
            for depth in range(len(self.stages))
        ]

    def __call__(self, ground_truth: RgbImage, output: RgbImage) -> float:
        """Return the distance, 0 or more, between `ground_truth` and `output`, both uint8 of shape (H, W, 3)."""
        height, width = ground_truth.shape[:2]
        stage_sums = [0.0] * len(self.stages)
        with torch.inference_mode(), disable_tf32(), limit_torch_threads():
            for (rows, inner_rows), (columns, inner_columns) in product(_iter_tiles(height), _iter_tiles(width)):
                distance_maps = self._iter_distance_maps(ground_truth[rows, columns], output[rows, columns])
                for depth, distance_map in enumerate(distance_maps):
                    interior = (slice(span.start >> depth, span.stop >> depth) for span in (inner_rows, inner_columns))
                    stage_sums[depth] += float(distance_map[tuple(interior)].sum(dtype=torch.float64))
        # An image with a side under 16 pixels has no features at the last stage.
        return sum(total / max(1, (height >> depth) * (width >> depth)) for depth, total in enumerate(stage_sums))

    def _iter_distance_maps(self, ground_truth: RgbImage, output: RgbImage) -> Iterator[torch.Tensor]:
        ground_truth_features = to_imagenet_tensor(ground_truth, self.device)
        output_features = to_imagenet_tensor(output, self.device)
        stage_count = min(ground_truth.shape[:2]).bit_length()
        for stage, weights in zip(self.stages[:stage_count], self.channel_weights, strict=False):
            ground_truth_features, output_features = stage(ground_truth_features), stage(output_features)
            yield _compute_distance_map(ground_truth_features, output_features, weights)


@cache
def load_lpips() -> Lpips:
    """Return the process's `Lpips` instance, downloading VGG-16 on first use."""
    return Lpips()


def _compute_distance_map(
    ground_truth_features: torch.Tensor, output_features: torch.Tensor, channel_weights: torch.Tensor
) -> torch.Tensor:
    difference = _normalize_channels(ground_truth_features).sub_(_normalize_channels(output_features))
    return difference.square_().mul_(channel_weights).sum(dim=1)[0]


def _normalize_channels(features: torch.Tensor) -> torch.Tensor:
    return features / (features.square().sum(dim=1, keepdim=True).sqrt() + 1e-10)


def _iter_tiles(length: int) -> Iterator[tuple[slice, slice]]:
    """Yield, along an axis of `length` pixels, each tile's span with its margins, and its interior within that span."""
    step = length if length <= _TILE_SIDE + 2 * _TILE_MARGIN else _TILE_SIDE
    for start in range(0, length, step):
        outer_start = max(0, start - _TILE_MARGIN)
        yield slice(outer_start, start + step + _TILE_MARGIN), slice(start - outer_start, start + step - outer_start)
