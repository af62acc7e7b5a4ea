"""LaMa: Suvorov et al., Resolution-robust Large Mask Inpainting with Fourier Convolutions (2022), using spandrel."""

from pathlib import Path

from spandrel.architectures.LaMa import LaMa

from baselines.inference.cpu_layers import fourier
from baselines.inference.torch_runner import TorchInpainter
from baselines.registry import METHODS
from baselines.resizing import fill_padded
from baselines.weights.state_dict import create_on_meta_device, filter_by_prefix, load_state_strict, read_tensors
from dpd300.io.images import Mask, RgbImage

RENAMING = frozendict({"^model": "generator"})


def load(paths: list[Path], device: str, *, accelerate: bool = True) -> TorchInpainter:
    """Load the one checkpoint in `paths`. `device` and `accelerate` are as for `TorchInpainter`."""
    tensors = filter_by_prefix(read_tensors(paths[0], top_level_key="state_dict"), "generator.")
    network = create_on_meta_device(lambda: LaMa(in_nc=4))
    load_state_strict(network, tensors, RENAMING, paths[0])
    return TorchInpainter(network, device, input_min=0, accelerate=accelerate, extra_replacements=fourier.REPLACEMENTS)


def inpaint(model: TorchInpainter, image: RgbImage, mask: Mask) -> RgbImage:
    """Fill the (H, W) boolean `mask` in the (H, W, 3) `uint8` `image`, with the `model` from `load`."""
    return fill_padded(model, image, mask, multiple=8, max_pixels=METHODS["lama"].max_native_pixels)
