"""CR-Fill: Zeng et al., Generative Image Inpainting with Auxiliary Contextual Reconstruction (2021)."""

from pathlib import Path

from baselines.inference.torch_runner import TorchInpainter
from baselines.networks.gated_conv import GatedConvGenerator
from baselines.registry import METHODS
from baselines.resizing import fill_padded
from baselines.weights.state_dict import create_on_meta_device, filter_by_prefix, load_state_strict, read_tensors
from dpd300.io.images import Mask, RgbImage

RENAMING = frozendict({r"^\w+\.": "", r"\.conv\.": ".", "_upsample": "_upsample_conv"})


def load(paths: list[Path], device: str, *, accelerate: bool = True) -> TorchInpainter:
    """Load the one checkpoint in `paths`. `device` and `accelerate` are as for `TorchInpainter`."""
    tensors = read_tensors(paths[0])
    # A training checkpoint stores the generator under this prefix, together with an auxiliary branch.
    if generator_tensors := filter_by_prefix(tensors, "baseg."):
        tensors = {key.removeprefix("baseg."): tensor for key, tensor in generator_tensors.items()}
    network = create_on_meta_device(lambda: GatedConvGenerator(deepfill=False))
    load_state_strict(network, tensors, RENAMING, paths[0])
    return TorchInpainter(network, device, input_min=-1, accelerate=accelerate)


def inpaint(model: TorchInpainter, image: RgbImage, mask: Mask) -> RgbImage:
    """Fill the (H, W) boolean `mask` in the (H, W, 3) `uint8` `image`, with the `model` from `load`."""
    return fill_padded(model, image, mask, multiple=8, max_pixels=METHODS["crfill"].max_native_pixels)
