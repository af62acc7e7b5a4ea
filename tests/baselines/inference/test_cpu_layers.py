"""Each accelerated layer against the Torch layer that it replaces, at sizes that do not fill whole tiles or vectors."""

import copy
from collections import Counter

import pytest
import torch
from spandrel.architectures.LaMa import LaMa
from torch import nn

from baselines.inference.cpu_layers import fourier, replace_layers
from baselines.inference.cpu_layers.convolution import CpuConvolution
from baselines.networks.contextual_attention import ContextualAttention
from baselines.networks.gated_conv import GatedActivation, SamePaddingConv
from baselines.networks.region_norm import RegionStandardization
from baselines.networks.tfill_attention import AttentionAwareLayer, TransformerLayer
from baselines.networks.tfill_layers import PartialConv, PixelNorm, ResidualBlock
from tests.baselines.seeded_weights import load_model

INPUT_SHAPES = [(4, 4), (5, 23), (37, 6), (41, 103)]
WINOGRAD, DIRECT = "Winograd2dConvolution", "DirectConvolution"


@pytest.fixture(autouse=True)
def seeded_inference():
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        yield


def count_accelerated_layers(network):
    """Count by class name. A convolution is counted under the name of its algorithm."""
    return Counter(
        type(layer.convolve if isinstance(layer, CpuConvolution) else layer).__name__
        for layer in network.modules()
        if type(layer).__module__.startswith("baselines.inference.cpu_layers")
    )


def assert_equivalent(torch_layer, expected_replacement, *inputs):
    torch_layer.eval().requires_grad_(False)
    accelerated_layer = replace_layers(copy.deepcopy(torch_layer), fourier.REPLACEMENTS)
    assert expected_replacement in count_accelerated_layers(accelerated_layer)
    torch.testing.assert_close(accelerated_layer(*copy.deepcopy(inputs)), torch_layer(*inputs), atol=3e-5, rtol=1e-4)


def make_hole(height, width):
    hole = torch.zeros(1, 1, height, width)
    hole[..., : height // 3, width // 2 :] = 1
    return hole


# The input channels, the expected replacement, and the layer's constructor.
LAYERS = {
    "winograd": (16, WINOGRAD, lambda: nn.Conv2d(16, 32, 3, padding=1)),
    "winograd, partial vectors": (35, WINOGRAD, lambda: nn.Conv2d(35, 24, 3, padding=1, bias=False)),
    "winograd, dilated": (24, WINOGRAD, lambda: nn.Conv2d(24, 16, 3, padding=16, dilation=16)),
    "winograd, reflected": (16, WINOGRAD, lambda: nn.Conv2d(16, 16, 3, padding=2, dilation=2, padding_mode="reflect")),
    "few inputs": (3, DIRECT, lambda: nn.Conv2d(3, 40, 7, padding=3, padding_mode="reflect")),
    "few outputs": (19, DIRECT, lambda: nn.Conv2d(19, 3, 7, padding=3, padding_mode="reflect")),
    "one output": (2, DIRECT, lambda: nn.Conv2d(2, 1, 7, padding=3)),
    "few outputs, strided": (5, DIRECT, lambda: nn.Conv2d(5, 3, 3, 2, 1)),
    "no padding": (4, DIRECT, lambda: nn.Conv2d(4, 16, 3)),
    "strided": (17, DIRECT, lambda: nn.Conv2d(17, 33, 4, 2, 1)),
    "same padding": (24, DIRECT, lambda: SamePaddingConv(24, 48, 3, 2)),
    "pointwise": (20, DIRECT, lambda: nn.Conv2d(20, 50, 1)),
    "pointwise, few outputs": (20, DIRECT, lambda: nn.Conv2d(20, 3, 1)),
    "upsample": (20, "CpuUpsample", lambda: nn.Upsample(scale_factor=2)),
    "gate, partial vector": (24, "CpuGatedActivation", lambda: GatedActivation(use_relu=False)),
    "gate, relu": (48, "CpuGatedActivation", lambda: GatedActivation(use_relu=True)),
    "pixel norm": (35, "CpuPixelNorm", lambda: PixelNorm(35)),
    "partial, strided": (16, "CpuPartialConv", lambda: PartialConv(16, 16, 3, stride=2)),
    "partial, residual block": (16, "CpuPartialConv", lambda: ResidualBlock(16, 32)),
}


@pytest.mark.parametrize("name", LAYERS)
def test_layer_matches_torch(name):
    in_channels, expected_replacement, create_layer = LAYERS[name]
    for shape in INPUT_SHAPES:
        assert_equivalent(create_layer(), expected_replacement, torch.randn(1, in_channels, *shape))


@pytest.mark.parametrize("scale", [1e-3, 8, 1000])
def test_gated_activation_at_extreme_values(scale):
    assert_equivalent(GatedActivation(use_relu=False), "CpuGatedActivation", torch.randn(1, 32, 9, 11) * scale)


@pytest.mark.parametrize("fraction", [0, 0.01, 0.5, 1])
def test_region_standardization_with_any_region_size(fraction):
    features, region = torch.randn(1, 32, 19, 23) + 3, (torch.rand(1, 1, 19, 23) < fraction).float()
    assert_equivalent(RegionStandardization(), "CpuRegionStandardization", features, region)


def test_partial_convolution_with_a_fractional_mask():
    features, known = torch.randn(1, 16, 9, 12), torch.rand(1, 1, 9, 12) * make_hole(9, 12)
    assert_equivalent(ResidualBlock(16, 32, 1), "CpuPartialConv", features, known)


@pytest.mark.parametrize(("height", "width"), [(4, 4), (4, 18), (22, 10), (68, 64)])
def test_contextual_attention(height, width):
    features, hole = torch.randn(1, 8, height, width).relu() / 3, make_hole(4 * height, 4 * width)
    assert_equivalent(ContextualAttention(), "CpuContextualAttention", features, hole)


def test_attention_aware_layer():
    features, encoder_features = torch.randn(2, 1, 32, 12, 28)
    known = 1 - make_hole(96, 224)
    assert_equivalent(AttentionAwareLayer(32), "CpuWeightedAttention", features, encoder_features, known)


def test_transformer_layer():
    inputs = torch.randn(1, 32, 12, 28), torch.randn(12 * 28, 32), torch.rand(12 * 28)
    assert_equivalent(TransformerLayer(32), "CpuLinear", *inputs)


def test_fourier_convolution_at_minimal_and_odd_sizes():
    block = LaMa(in_nc=4).model.model[5]
    for key, tensor in block.state_dict().items():
        if key.endswith(("running_mean", "running_var", "bias")):
            tensor.uniform_(0.5, 1.5)
    for shape in [(2, 2), (7, 9)]:
        assert_equivalent(block, "CpuFourierConvolution", (torch.randn(1, 128, *shape), torch.randn(1, 384, *shape)))


@pytest.mark.parametrize(
    "create_layer",
    [
        lambda: nn.Conv2d(24, 24, 3, padding=1, groups=24),
        lambda: nn.Conv2d(4, 16, 3, padding=2, dilation=2),
        lambda: nn.UpsamplingBilinear2d(scale_factor=2),
        type("PixelNorm", (nn.Module,), {}),
    ],
    ids=["grouped", "dilated with few channels", "subclass", "same class name"],
)
def test_unsupported_layer_is_kept(create_layer):
    layer = create_layer().requires_grad_(False)
    assert replace_layers(layer) is layer


EXPECTED_LAYER_COUNTS = {
    "crfill": {DIRECT: 11, WINOGRAD: 31, "CpuGatedActivation": 40, "CpuUpsample": 4},
    "deepfill_v2": {DIRECT: 11, WINOGRAD: 31, "CpuContextualAttention": 1, "CpuGatedActivation": 40, "CpuUpsample": 4},
    "rn": {DIRECT: 58, WINOGRAD: 18, "CpuRegionStandardization": 21},
    "tfill_coarse": {DIRECT: 132, WINOGRAD: 25, "CpuLinear": 60, "CpuPartialConv": 58, "CpuPixelNorm": 78},
    "tfill_refined": {
        DIRECT: 156,
        WINOGRAD: 73,
        "CpuLinear": 60,
        "CpuPartialConv": 118,
        "CpuPixelNorm": 131,
        "CpuWeightedAttention": 1,
    },
    "lama": {DIRECT: 114, WINOGRAD: 108, "CpuFourierConvolution": 40},
}


@pytest.mark.parametrize("name", EXPECTED_LAYER_COUNTS)
def test_network_gets_its_accelerated_layers(name, get_seeded_weights):
    network = load_model(name, get_seeded_weights(name)).network
    assert count_accelerated_layers(network) == EXPECTED_LAYER_COUNTS[name]
    assert [layer for layer in network.modules() if isinstance(layer, nn.Conv2d | nn.Linear)] == []


@pytest.mark.parametrize("name", [*EXPECTED_LAYER_COUNTS, "migan"])
def test_network_has_no_accelerated_layers_without_accelerate(name, get_seeded_weights):
    assert count_accelerated_layers(load_model(name, get_seeded_weights(name), accelerate=False).network) == {}
