"""TFill's first stage: Zheng et al., Bridging Global Context Interactions for High-Fidelity Image Completion (2022)."""

from pathlib import Path

import torch

from baselines.inference.torch_runner import TorchInpainter
from baselines.networks.tfill import NOISE_RESOLUTIONS, TFillGenerator
from baselines.resizing import fill_resized, limit_size
from baselines.weights.state_dict import create_on_meta_device, load_state_strict, read_tensors
from dpd300.io.images import Mask, RgbImage, paste_hole

RENAMING = frozendict(
    {
        r"\.dense": "",
        r"(sample)\.": r"\1.conv.",
        r"(out|decode)\.conv\.": r"\1.conv.2.",
        r"(out|decode)\.norm\.": r"\1.conv.0.",
        r"_conv\.1": "_conv.2",
        r"^(\w+_embed)$": r"pos_embed.\1.weight",
        "^layers": "encoder_trans.layers",
        r"^attn\.(\d)": r"up.0.attn.\1",
        "^attn": "up.1.attn",
    }
    | {rf"^noise\.{index}": f"up.{index // 2}.noise.{index % 2}.alpha" for index in range(len(NOISE_RESOLUTIONS))}
)
_SHORT_SIDE = 512
_SIDE_MULTIPLE = 32
# The authors set no limit, so memory use would be unbounded at extreme aspect ratios.
_MAX_PIXELS = 4 * _SHORT_SIDE**2


def load(paths: list[Path], device: str, *, accelerate: bool = True) -> TorchInpainter:
    """Load the checkpoints of `E`, `T` and `G` from `paths`, and that of `G_Ref` if there is a fourth.

    `device` and `accelerate` are as for `TorchInpainter`.
    """
    network = create_on_meta_device(lambda: TFillGenerator(refined=len(paths) == 4))
    for subnetwork, path in zip(network.children(), paths, strict=True):
        load_state_strict(subnetwork, read_tensors(path), RENAMING, path)
    return TorchInpainter(network, device, input_min=-1, accelerate=accelerate)


def inpaint(model: TorchInpainter, image: RgbImage, mask: Mask, *, seed: int = 0) -> RgbImage:
    """Fill the (H, W) boolean `mask` in the (H, W, 3) `uint8` `image`, with the `model` from `load`.

    `seed`, which may be any integer, determines the noise that the decoder adds in the hole.
    """
    generator = torch.Generator().manual_seed(seed % 2**64)
    noise_maps = [torch.randn(1, 1, size, size, generator=generator) for size in NOISE_RESOLUTIONS]
    # The authors first scale the shorter side to 512, and then stretch each side to the nearest multiple of 32.
    height, width = (round(side * _SHORT_SIDE / min(mask.shape)) for side in mask.shape)
    scaled_size = limit_size((width, height), max_pixels=_MAX_PIXELS, min_side=_SIDE_MULTIPLE)
    width, height = (max(1, round(side / _SIDE_MULTIPLE)) * _SIDE_MULTIPLE for side in scaled_size)

    def fill_hole(image: RgbImage, mask: Mask) -> RgbImage:
        return paste_hole(image, model(image, mask, *noise_maps), mask)

    return fill_resized(fill_hole, image, mask, scaled_size, (width, height))
