"""RN: Yu et al., Region Normalization for Image Inpainting (2020)."""

from pathlib import Path

from baselines.inference.torch_runner import TorchInpainter
from baselines.networks.region_norm import RegionNormGenerator
from baselines.registry import METHODS
from baselines.resizing import fill_padded
from baselines.weights.state_dict import create_on_meta_device, filter_by_prefix, load_state_strict, read_tensors
from dpd300.io.images import Mask, RgbImage

# The checkpoint's layer indices also count its padding layers.
_RESIDUAL_LAYER_INDICES = frozendict({0: 1, 1: 2, 3: 5, 4: 6})
RENAMING = frozendict(
    {rf"^encoder_convs\.{index}": f"encoder_conv{index + 1}" for index in range(3)}
    | {rf"^encoder_norms\.{index}": f"encoder_in{index + 1}" for index in range(3)}
    | {
        rf"^(middle\.\d)\.{network_index}": rf"\1.conv_block.{checkpoint_index}"
        for network_index, checkpoint_index in _RESIDUAL_LAYER_INDICES.items()
    }
    | {r"^decoder\.8": "decoder.9", "response_conv": "sa.conv1", r"(\w+_conv\.)": r"sa.\1", "^": "generator."}
)


def load(paths: list[Path], device: str, *, accelerate: bool = True) -> TorchInpainter:
    """Load the one checkpoint in `paths`. `device` and `accelerate` are as for `TorchInpainter`."""
    network = create_on_meta_device(RegionNormGenerator)
    load_state_strict(network, filter_by_prefix(read_tensors(paths[0]), "generator."), RENAMING, paths[0])
    return TorchInpainter(network, device, input_min=0, accelerate=accelerate)


def inpaint(model: TorchInpainter, image: RgbImage, mask: Mask) -> RgbImage:
    """Fill the (H, W) boolean `mask` in the (H, W, 3) `uint8` `image`, with the `model` from `load`."""
    return fill_padded(model, image, mask, multiple=4, max_pixels=METHODS["rn"].max_native_pixels)
