"""DeepFill v2: Yu et al., Free-Form Image Inpainting with Gated Convolution (2019), following nipponjo's port."""

from pathlib import Path

from baselines.inference.torch_runner import TorchInpainter
from baselines.networks.gated_conv import GatedConvGenerator
from baselines.registry import METHODS
from baselines.resizing import fill_padded
from baselines.weights.state_dict import create_on_meta_device, load_state_strict, read_tensors
from dpd300.io.images import Mask, RgbImage

RENAMING = frozendict({r"^\w+\.": "", "_upsample": "_upsample.conv", "conv17": "conv17.conv"})


def load(paths: list[Path], device: str, *, accelerate: bool = True) -> TorchInpainter:
    """Load the one checkpoint in `paths`. `device` and `accelerate` are as for `TorchInpainter`."""
    network = create_on_meta_device(lambda: GatedConvGenerator(deepfill=True))
    load_state_strict(network, read_tensors(paths[0], top_level_key="G"), RENAMING, paths[0])
    return TorchInpainter(network, device, input_min=-1, accelerate=accelerate)


def inpaint(model: TorchInpainter, image: RgbImage, mask: Mask) -> RgbImage:
    """Fill the (H, W) boolean `mask` in the (H, W, 3) `uint8` `image`, with the `model` from `load`."""
    # The authors crop to multiples of 8. An axis on which that would remove part of the hole is padded instead.
    height, width = (side - side % 8 for side in mask.shape)
    crop = slice(None if mask[height:].any() else height), slice(None if mask[:, width:].any() else width)
    max_pixels = METHODS["deepfill_v2"].max_native_pixels
    output = image.copy()
    output[crop] = fill_padded(model, image[crop], mask[crop], multiple=8, max_pixels=max_pixels)
    return output
