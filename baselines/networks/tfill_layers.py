"""TFill's convolutional layers. `known` has the shape (1, 1, H, W), is 1 outside the hole, and may be fractional."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

EPSILON = 1e-8


class PixelNorm(nn.Module):
    """Scales each pixel to a root mean square of 1 over its channels, then applies a learned gain and a leaky ReLU."""

    def __init__(self, channels: int, negative_slope: float = 0.2) -> None:
        """There is one gain for each of `channels`. A `negative_slope` of 1 disables the leaky ReLU."""
        super().__init__()
        self.alpha = nn.Parameter(torch.ones(1, channels, 1, 1))
        self.negative_slope = negative_slope

    def forward(self, features: Tensor) -> Tensor:
        """Normalise (1, channels, H, W) `features`."""
        scaled = features * (features.square().mean(1, keepdim=True) + EPSILON).rsqrt() * self.alpha
        return scaled if self.negative_slope == 1 else functional.leaky_relu(scaled, self.negative_slope, inplace=True)


class PartialConv(nn.Module):
    """A convolution over the known pixels only, rescaled by their fraction of the window. Padding is unknown."""

    def __init__(
        self, in_channels: int, out_channels: int, kernel_size: int, stride: int = 1, *, is_second: bool = False
    ) -> None:
        """`in_channels`, `out_channels`, `kernel_size` and `stride` are as for `nn.Conv2d`.

        `is_second` marks the second convolution of a residual block. Its default `known` is the fraction of the first
        convolution's window that lies inside the image.
        """
        super().__init__()
        self.window = kernel_size, stride, (kernel_size - 1) // 2
        self.is_second = is_second
        self.dense = nn.Conv2d(in_channels, out_channels, *self.window)

    def forward(self, features: Tensor, known: Tensor | None = None) -> Tensor:
        """Convolve (1, in_channels, H, W) `features`. Without `known`, only the padding is unknown."""
        assert self.dense.bias is not None
        bias = self.dense.bias[:, None, None]
        if known is None and not self.is_second:
            ratio, _ = self.compute_coverage(torch.ones_like(features[:, :1]))
            return torch.addcmul(bias, self.dense(features) - bias, ratio)
        if known is None:
            known = functional.avg_pool2d(torch.ones_like(features[:, :1]), *self.window)
        ratio, validity = self.compute_coverage(known)
        return torch.addcmul(bias, self.dense(features * known) - bias, ratio) * validity

    def compute_coverage(self, known: Tensor) -> tuple[Tensor, Tensor]:
        """Return each window's rescaling ratio, and its validity: the sum of `known` in it, clamped to [0, 1]."""
        known_count = functional.avg_pool2d(known, *self.window, divisor_override=1)
        validity = known_count.clamp(0, 1)
        return self.window[0] ** 2 / (known_count + EPSILON) * validity, validity


class ResidualBlock(nn.Module):
    """Two normalised partial convolutions, and a shortcut connection."""

    def __init__(self, in_channels: int, out_channels: int, kernel_size: int = 3) -> None:
        """The first convolution maps `in_channels` to `out_channels`. Both have the odd `kernel_size`."""
        super().__init__()
        self.norm1 = PixelNorm(in_channels)
        self.conv1 = PartialConv(in_channels, out_channels, kernel_size)
        self.norm2 = PixelNorm(out_channels)
        self.conv2 = PartialConv(out_channels, out_channels, kernel_size, is_second=True)
        self.short = nn.Identity() if in_channels == out_channels else nn.Conv2d(in_channels, out_channels, 1)

    def forward(self, features: Tensor, known: Tensor | None = None) -> Tensor:
        """Map (1, in_channels, H, W) `features` to (1, out_channels, H, W). Both convolutions use `known`."""
        residual: Tensor = self.conv2(self.norm2(self.conv1(self.norm1(features), known)), known)
        return residual.add_(self.short(features)).div_(math.sqrt(2))


class ToRgb(nn.Module):
    """Predicts an image from a decoder level's features and the previous level's image."""

    def __init__(self, channels: int, *, is_first: bool = False) -> None:
        """The features have `channels` channels. If `is_first`, there is no previous image."""
        super().__init__()
        in_channels = channels if is_first else channels + 3
        self.norm, self.conv = PixelNorm(in_channels), PartialConv(in_channels, 3, 3)

    def forward(self, features: Tensor, previous_image: Tensor | None) -> Tensor:
        """Map (1, channels, H, W) `features` and a `previous_image` of any size to a (1, 3, H, W) image in [-1, 1]."""
        if previous_image is not None:
            features = torch.cat([features, resize_tensor(previous_image, features.shape[2:])], dim=1)
        return torch.tanh(self.conv(self.norm(features)))


class EncoderLevel(nn.Module):
    """The layers of one level of either encoder. It halves the resolution and doubles the channels."""

    def __init__(self, in_channels: int, *, downsample_kernel_size: int, kernel_size: int) -> None:
        """It takes `in_channels`. The strided layer has `downsample_kernel_size`, and the blocks have `kernel_size`."""
        super().__init__()
        out_channels = 2 * in_channels
        self.downsample = PartialConv(in_channels, in_channels, downsample_kernel_size, stride=2)
        self.block = nn.ModuleList(
            ResidualBlock(channels, out_channels, kernel_size) for channels in (in_channels, out_channels)
        )


class DecoderLevel(nn.Module):
    """The layers of one level of either decoder. It halves the channels and doubles the resolution."""

    def __init__(self, in_channels: int, *, is_first: bool) -> None:
        """It takes `in_channels`. If `is_first`, there is no image from a previous level."""
        super().__init__()
        out_channels = in_channels // 2
        self.block = nn.ModuleList(ResidualBlock(channels, out_channels) for channels in (in_channels, out_channels))
        self.out = ToRgb(out_channels, is_first=is_first)
        self.interpolate = nn.UpsamplingBilinear2d(scale_factor=2)
        self.upsample = PartialConv(out_channels, out_channels, 3)

    def compute_outputs(self, features: Tensor, previous_image: Tensor | None) -> tuple[Tensor, Tensor]:
        """Return the blocks' (1, C, H, W) `features` at twice the resolution, and the image after `previous_image`."""
        return self.upsample(self.interpolate(features)), self.out(features, previous_image)


def resize_tensor(tensor: Tensor, shape: tuple[int, ...], mode: str = "bilinear") -> Tensor:
    """Return the (1, C, H, W) `tensor` at the (height, width) `shape`, interpolated by `mode` with aligned corners."""
    resized: Tensor = functional.interpolate(tensor, shape, mode=mode, align_corners=True)
    return resized
