"""CPU acceleration of a Torch network, by replacing its expensive layers with equivalents that use Numba kernels.

Torch's convolutions already run near the processor's float32 peak rate, so the gain comes from doing less work:
Winograd's algorithm for 3×3 kernels, and one pass over memory where Torch makes several. No kernel is compiled for a
specific image size. Each replacement is constructed from the original layer, and its `forward` takes the same
arguments.
"""

from collections.abc import Callable, Mapping
from typing import Any

from torch import nn

from baselines.inference.cpu_layers import activation, attention, convolution, normalization, partial_conv
from baselines.networks.contextual_attention import ContextualAttention
from baselines.networks.gated_conv import GatedActivation, SamePaddingConv
from baselines.networks.region_norm import RegionStandardization
from baselines.networks.tfill_attention import WeightedAttention
from baselines.networks.tfill_layers import PartialConv, PixelNorm

type LayerReplacements = Mapping[type[nn.Module], Callable[[Any], nn.Module]]
"""For each layer type, a function from a layer of exactly that type to its replacement. Subclasses do not match."""

_REPLACEMENTS: LayerReplacements = frozendict(
    {
        nn.Conv2d: convolution.convert_conv2d,
        nn.Linear: convolution.CpuLinear,
        nn.Upsample: convolution.CpuUpsample,
        SamePaddingConv: convolution.convert_same_padding_conv,
        PartialConv: partial_conv.CpuPartialConv,
        GatedActivation: activation.CpuGatedActivation,
        PixelNorm: normalization.CpuPixelNorm,
        RegionStandardization: normalization.CpuRegionStandardization,
        ContextualAttention: attention.CpuContextualAttention,
        WeightedAttention: attention.CpuWeightedAttention,
    }
)


def replace_layers(network: nn.Module, extra_replacements: LayerReplacements = frozendict()) -> nn.Module:
    """Return a network that equals `network` to within float32 rounding, for inference with a batch size of 1.

    Args:
        network: A float32 network on the CPU, without gradients. It is modified, and must not be used afterwards.
        extra_replacements: Replacements for a library's layer types, so that only that library's users import it.
    """
    if convert_layer := extra_replacements.get(type(network)) or _REPLACEMENTS.get(type(network)):
        return convert_layer(network)
    for name, child in network.named_children():
        setattr(network, name, replace_layers(child, extra_replacements))
    return network
