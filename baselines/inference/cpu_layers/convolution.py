"""Replacements for dense convolutions, linear layers and nearest-neighbour upsampling."""

from collections.abc import Callable

import numpy as np
from torch import Tensor, nn

from baselines.inference.cpu_layers.layout import to_array, to_tensor
from baselines.networks.gated_conv import SamePaddingConv
from dpd300.convolution.direct import DirectConvolution
from dpd300.convolution.memory import FloatArray, gather_pixels
from dpd300.convolution.winograd_2d import Winograd2dConvolution
from dpd300.runtime.simd import VECTOR_WIDTH


class CpuConvolution(nn.Module):
    """One of the convolutions of `dpd300.convolution`, as a Torch layer."""

    def __init__(self, convolve: Callable[[FloatArray], FloatArray]) -> None:
        """`convolve` maps an (H, W, in_channels) array to an (H', W', out_channels) array."""
        super().__init__()
        self.convolve = convolve

    def forward(self, features: Tensor) -> Tensor:
        return to_tensor(self.convolve(to_array(features)))


def convert_conv2d(layer: nn.Conv2d) -> nn.Module:
    """Return the fastest equivalent of `layer`, or `layer` itself if no kernel supports its groups or dilation.

    The stride, padding and dilation of `layer` are equal along both axes, and its padding is zeros or reflection.
    """
    if layer.groups != 1:
        return layer
    weight, bias = layer.weight.numpy(), get_bias(layer)
    padding, reflect = int(layer.padding[0]), layer.padding_mode == "reflect"
    preserves_size = layer.stride == (1, 1) and layer.padding == layer.dilation
    if layer.kernel_size == (3, 3) and preserves_size and min(layer.in_channels, layer.out_channels) >= VECTOR_WIDTH:
        return CpuConvolution(Winograd2dConvolution(weight, bias, padding=padding, dilation=padding, reflect=reflect))
    if layer.dilation != (1, 1):
        return layer
    side_padding = (padding, padding), (padding, padding)
    return CpuConvolution(
        DirectConvolution(weight, bias, stride=layer.stride[0], padding=side_padding, reflect=reflect)
    )


def convert_same_padding_conv(layer: SamePaddingConv) -> nn.Module:
    """Return the equivalent of `layer`, which pads only the bottom and the right."""
    return CpuConvolution(
        DirectConvolution(layer.weight.numpy(), get_bias(layer), stride=layer.stride[0], padding=((0, 1), (0, 1)))
    )


def get_bias(layer: nn.Conv2d | nn.Linear) -> FloatArray:
    """Return the bias of `layer`, of shape (out_channels,), or zeros if it has none."""
    return np.zeros(len(layer.weight), np.float32) if layer.bias is None else layer.bias.contiguous().numpy()


class CpuLinear(nn.Module):
    """Replaces `nn.Linear` for inputs of shape (token_count, in_features), with a 1×1 convolution."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._convolution = CpuConvolution(DirectConvolution(layer.weight.numpy()[..., None, None], get_bias(layer)))

    def forward(self, tokens: Tensor) -> Tensor:
        return self._convolution.forward(tokens.T[None, :, None])[0, :, 0].T


class CpuUpsample(nn.Module):
    """Replaces `nn.Upsample` in nearest-neighbour mode with a scale factor of 2."""

    def __init__(self, layer: nn.Upsample) -> None:
        super().__init__()
        assert layer.mode == "nearest" and layer.scale_factor == 2

    def forward(self, features: Tensor) -> Tensor:
        rows, columns = (np.arange(2 * size) // 2 for size in features.shape[2:])
        return to_tensor(gather_pixels(to_array(features), rows, columns))
