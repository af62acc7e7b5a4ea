"""MI-GAN's generator in Torch. Layers have their checkpoint's names."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from baselines.networks.migan import (
    ACTIVATION_GAIN,
    ACTIVATION_LIMIT,
    MAX_RESOLUTION,
    MIN_RESOLUTION,
    NEGATIVE_SLOPE,
    RESOLUTIONS,
    get_channel_count,
)


class _FilteredUpsample(nn.Module):
    """Doubles the resolution by inserting zeros between the pixels, and then applying a low-pass filter."""

    filter_const: Tensor
    """In the checkpoint, 1 at the top left of each 2×2 block and 0 elsewhere."""

    def __init__(self, channels: int, output_resolution: int) -> None:
        super().__init__()
        self.register_buffer("filter_const", torch.ones(1, 1, output_resolution, output_resolution))
        self.filter = nn.Conv2d(channels, channels, 4, groups=channels, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        upsampled = functional.interpolate(features, scale_factor=2) * self.filter_const
        return self.filter.forward(functional.pad(upsampled, (2, 1, 2, 1)))


class _SeparableConv(nn.Module):
    noise_const: Tensor

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        resample: Literal["down", "up"] | None = None,
        noise_resolution: int = 0,
    ) -> None:
        """`noise_resolution` is the size of the fixed noise map that is added to the output, or 0 for none."""
        super().__init__()
        self.conv1 = nn.Conv2d(in_channels, in_channels, 3, padding=1, groups=in_channels)
        self.downsample = nn.Sequential()
        if resample == "down":
            low_pass_filter = nn.Conv2d(in_channels, in_channels, 4, 2, 1, groups=in_channels, bias=False)
            self.downsample.add_module("filter", low_pass_filter)
        self.conv2 = nn.Conv2d(in_channels, out_channels, 1, bias=False)
        self.upsample = _FilteredUpsample(out_channels, noise_resolution) if resample == "up" else nn.Identity()
        self.noise_strength = nn.Parameter(torch.zeros(())) if noise_resolution else None
        if noise_resolution:
            self.register_buffer("noise_const", torch.zeros(noise_resolution, noise_resolution))

    def forward(self, features: Tensor) -> Tensor:
        features = self.upsample(self.conv2(self.downsample(_apply_activation(self.conv1(features)))))
        if self.noise_strength is not None:
            features = features + self.noise_const * self.noise_strength
        return _apply_activation(features)


class _EncoderBlock(nn.Module):
    def __init__(self, resolution: int) -> None:
        super().__init__()
        channels, out_channels = get_channel_count(resolution), get_channel_count(resolution // 2)
        self.conv1 = _SeparableConv(channels, channels)
        self.conv2 = _SeparableConv(channels, out_channels, "down" if resolution > MIN_RESOLUTION else None)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        skip = self.conv1(features)
        return self.conv2(skip), skip


class _SynthesisBlock(nn.Module):
    def __init__(self, resolution: int) -> None:
        super().__init__()
        in_channels, channels = get_channel_count(resolution // 2), get_channel_count(resolution)
        is_first = resolution == MIN_RESOLUTION
        noise_resolution = 0 if is_first else resolution
        self.conv1 = _SeparableConv(in_channels, channels, None if is_first else "up", noise_resolution)
        self.conv2 = _SeparableConv(channels, channels, None, noise_resolution)
        self.torgb = nn.Conv2d(channels, 3, 1)
        self.upsample = None if is_first else _FilteredUpsample(3, resolution)

    def forward(self, features: Tensor, skip: Tensor, previous_image: Tensor) -> tuple[Tensor, Tensor]:
        features = self.conv2(self.conv1(features).add_(skip))
        image = self.torgb(features)
        return features, image if self.upsample is None else image + self.upsample(previous_image)


class MiganGenerator(nn.Module):
    """The checkpoint's noise maps and upsampling masks fix its resolution at 512×512."""

    def __init__(self) -> None:
        super().__init__()
        self.fromrgb = nn.Conv2d(4, get_channel_count(MAX_RESOLUTION), 1)
        self.encoder = nn.ModuleDict({f"b{size}": _EncoderBlock(size) for size in reversed(RESOLUTIONS)})
        self.synthesis = nn.ModuleDict({f"b{size}": _SynthesisBlock(size) for size in RESOLUTIONS})

    def forward(self, image: Tensor, hole: Tensor) -> Tensor:
        """Map a (1, 3, 512, 512) `image` in [-1, 1] and its `hole` to an image in approximately that range."""
        features = _apply_activation(self.fromrgb(torch.cat([0.5 - hole, image * (1 - hole)], dim=1)))
        skips = []
        for block in self.encoder.values():
            features, skip = block(features)
            skips.append(skip)
        for block in self.synthesis.values():
            features, image = block(features, skips.pop(), image)
        return image


def _apply_activation(features: Tensor) -> Tensor:
    scaled = functional.leaky_relu(features, NEGATIVE_SLOPE) * ACTIVATION_GAIN
    return scaled.clamp(-ACTIVATION_LIMIT, ACTIVATION_LIMIT)
