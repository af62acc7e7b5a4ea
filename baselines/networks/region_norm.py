"""The generator of Region Normalization (RN), which normalises features separately inside and outside a region."""

import torch
from torch import Tensor, nn
from torch.nn import functional

EPSILON = 1e-5
_REGION_THRESHOLD = 0.8


class RegionStandardization(nn.Module):
    """Gives each channel zero mean and unit variance, inside a region and also outside it."""

    def forward(self, features: Tensor, region: Tensor) -> Tensor:
        """Standardise (1, C, H, W) `features`. `region` has the shape (1, 1, H, W) and the values 0 and 1."""
        return _normalize_region(features, region) + _normalize_region(features, 1 - region)


def _normalize_region(features: Tensor, region: Tensor) -> Tensor:
    area = region.sum().clamp(min=1)
    centered = (features - (features * region).sum((2, 3), keepdim=True) / area) * region
    # The authors take the variance over the full image and then correct for the area, which also scales epsilon.
    return centered * (area / region.numel() / (centered.square().mean((2, 3), keepdim=True) + EPSILON)).sqrt()


class _BasicRegionNorm(nn.Module):
    """RN-B, whose region is the hole."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.standardize = RegionStandardization()
        self.foreground_gamma, self.foreground_beta, self.background_gamma, self.background_beta = (
            nn.Parameter(torch.zeros(channels)) for _ in range(4)
        )

    def forward(self, features: Tensor, hole: Tensor) -> Tensor:
        region = functional.interpolate(hole, features.shape[2:])
        features = self.standardize.forward(features, region)
        gamma = torch.where(region[0, 0, :, :, None] > 0, 1 + self.foreground_gamma, 1 + self.background_gamma)
        # The trained network adds both regions' offsets to every pixel.
        return features.mul_(gamma.permute(2, 0, 1)).add_((self.foreground_beta + self.background_beta)[:, None, None])


class _LearnableRegionNorm(nn.Module):
    """RN-L, which predicts its region from the features."""

    def __init__(self) -> None:
        super().__init__()
        self.standardize = RegionStandardization()
        self.response_conv = nn.Conv2d(2, 1, 7, padding=3, bias=False)
        self.gamma_conv = nn.Conv2d(1, 1, 7, padding=3)
        self.beta_conv = nn.Conv2d(1, 1, 7, padding=3)

    def forward(self, features: Tensor) -> Tensor:
        pooled = torch.cat([features.mean(1, keepdim=True), features.amax(1, keepdim=True)], dim=1)
        response = self.response_conv(pooled).sigmoid()
        features = self.standardize.forward(features, (response >= _REGION_THRESHOLD).to(features.dtype))
        return features.mul_(1 + self.gamma_conv(response)).add_(self.beta_conv(response))


class _ResidualBlock(nn.Sequential):
    def __init__(self) -> None:
        super().__init__(
            _build_reflected_conv(256, 256, 3, dilation=2),
            _LearnableRegionNorm(),
            nn.ReLU(inplace=True),
            _build_reflected_conv(256, 256, 3),
            _LearnableRegionNorm(),
        )

    def forward(self, features: Tensor) -> Tensor:
        residual: Tensor = super().forward(features)  # type: ignore[no-untyped-call]
        return residual.add_(features)


class RegionNormGenerator(nn.Module):
    """An encoder with RN-B, followed by eight residual blocks and a decoder with RN-L."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder_convs = nn.ModuleList(
            [_build_reflected_conv(3, 64, 7), nn.Conv2d(64, 128, 4, 2, 1), nn.Conv2d(128, 256, 4, 2, 1)]
        )
        self.encoder_norms = nn.ModuleList(_BasicRegionNorm(channels) for channels in (64, 128, 256))
        self.middle = nn.Sequential(*(_ResidualBlock() for _ in range(8)))
        self.decoder = nn.Sequential(*_build_upsampling(256), *_build_upsampling(128), _build_reflected_conv(64, 3, 7))

    def forward(self, image: Tensor, hole: Tensor) -> Tensor:
        """Map a (1, 3, H, W) `image` in [0, 1] and its `hole` to an image in [0, 1]. H and W are multiples of 4."""
        features = image * (1 - hole) + hole
        for conv, norm in zip(self.encoder_convs, self.encoder_norms, strict=True):
            features = norm(conv(features), hole).relu_()
        return (torch.tanh(self.decoder(self.middle(features))) + 1) / 2


def _build_reflected_conv(in_channels: int, out_channels: int, kernel_size: int, dilation: int = 1) -> nn.Conv2d:
    padding = dilation * (kernel_size // 2)
    return nn.Conv2d(in_channels, out_channels, kernel_size, padding=padding, dilation=dilation, padding_mode="reflect")


def _build_upsampling(in_channels: int) -> list[nn.Module]:
    conv = nn.Conv2d(in_channels, 2 * in_channels, 3, padding=1)
    return [conv, nn.PixelShuffle(2), _LearnableRegionNorm(), nn.ReLU(inplace=True)]
