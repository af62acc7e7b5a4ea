"""The two-stage generator of gated convolutions that DeepFill v2 and CR-Fill share."""

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn import functional

from baselines.networks.contextual_attention import ContextualAttention


class GatedActivation(nn.Module):
    """The ELU of the first half of the channels, times the sigmoid of the second half."""

    def __init__(self, *, use_relu: bool) -> None:
        """With `use_relu`, a ReLU replaces the ELU."""
        super().__init__()
        self.use_relu = use_relu

    def forward(self, features: Tensor) -> Tensor:
        """Map (1, 2C, H, W) `features` to (1, C, H, W)."""
        values, gates = features.chunk(2, dim=1)
        return (values.relu() if self.use_relu else functional.elu(values)) * gates.sigmoid()


class SamePaddingConv(nn.Conv2d):
    """A 3×3 convolution with TensorFlow's SAME padding at stride 2: one row below, and one column to the right."""

    def forward(self, features: Tensor) -> Tensor:
        """Map (1, in_channels, H, W) `features` to (1, out_channels, H // 2, W // 2)."""
        return super().forward(functional.pad(features, (0, 1, 0, 1)))


class _GatedConv(nn.Module):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        *,
        kernel_size: int = 3,
        stride: int = 1,
        dilation: int = 1,
        use_relu: bool = False,
    ) -> None:
        super().__init__()
        padding = dilation * (kernel_size // 2)
        self.conv = nn.Conv2d(in_channels, 2 * out_channels, kernel_size, stride, padding, dilation)
        self.activation = GatedActivation(use_relu=use_relu)

    def forward(self, features: Tensor) -> Tensor:
        output: Tensor = self.activation(self.conv(features))
        return output


class GatedConvGenerator(nn.Module):
    """A coarse stage, then a refinement stage with two encoder branches. Layers have their checkpoints' names."""

    def __init__(self, *, deepfill: bool) -> None:
        """`deepfill` selects DeepFill v2's contextual attention and TensorFlow padding. CR-Fill has neither."""
        super().__init__()

        def build_downsampling(in_channels: int, out_channels: int) -> _GatedConv:
            layer = _GatedConv(in_channels, out_channels, stride=2)
            if deepfill:
                layer.conv = SamePaddingConv(in_channels, 2 * out_channels, 3, 2)
            return layer

        def build_encoder(
            prefix: str, in_channels: int, conv2_channels: int, conv4_channels: int, *, use_relu: bool = False
        ) -> dict[str, nn.Module]:
            return {
                f"{prefix}1": _GatedConv(in_channels, 24, kernel_size=5),
                f"{prefix}2_downsample": build_downsampling(24, conv2_channels),
                f"{prefix}3": _GatedConv(conv2_channels, 48),
                f"{prefix}4_downsample": build_downsampling(48, conv4_channels),
                f"{prefix}5": _GatedConv(conv4_channels, 96),
                f"{prefix}6": _GatedConv(96, 96, use_relu=use_relu),
            }

        self.coarse = _to_sequential(
            build_encoder("conv", 5, 48, 96) | _build_dilated_layers("conv") | _build_decoder("conv", 96)
        )
        self.dilated_branch = _to_sequential(build_encoder("xconv", 3, 24, 48) | _build_dilated_layers("xconv"))
        self.attention_encoder = _to_sequential(build_encoder("pmconv", 3, 24, 96, use_relu=True))
        self.attention = ContextualAttention() if deepfill else None
        self.attention_output = _to_sequential({"pmconv9": _GatedConv(96, 96), "pmconv10": _GatedConv(96, 96)})
        self.decoder = _to_sequential(_build_decoder("allconv", 192))

    def forward(self, image: Tensor, hole: Tensor) -> Tensor:
        """Map a (1, 3, H, W) `image` in [-1, 1] and its `hole` to an image in [-1, 1]. H and W are multiples of 8."""
        masked_image = image * (1 - hole)
        coarse_input = torch.cat([masked_image, torch.ones_like(hole), hole], dim=1)
        composite = masked_image + hole * self.coarse(coarse_input)
        features = self.attention_encoder(composite)
        if self.attention is not None:
            features = self.attention(features, hole)
        output: Tensor = self.decoder(torch.cat([self.dilated_branch(composite), self.attention_output(features)], 1))
        return output


def _build_dilated_layers(prefix: str) -> dict[str, nn.Module]:
    return {f"{prefix}{6 + exponent}_atrous": _GatedConv(96, 96, dilation=2**exponent) for exponent in range(1, 5)}


def _build_decoder(prefix: str, in_channels: int) -> dict[str, nn.Module]:
    return {
        f"{prefix}11": _GatedConv(in_channels, 96),
        f"{prefix}12": _GatedConv(96, 96),
        "upsample1": nn.Upsample(scale_factor=2),
        f"{prefix}13_upsample": _GatedConv(96, 48),
        f"{prefix}14": _GatedConv(48, 48),
        "upsample2": nn.Upsample(scale_factor=2),
        f"{prefix}15_upsample": _GatedConv(48, 24),
        f"{prefix}16": _GatedConv(24, 12),
        f"{prefix}17": nn.Conv2d(12, 3, 3, padding=1),
        "tanh": nn.Tanh(),
    }


def _to_sequential(layers: dict[str, nn.Module]) -> nn.Sequential:
    return nn.Sequential(OrderedDict(layers))
