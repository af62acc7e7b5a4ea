"""MI-GAN: Sargsyan et al., A Simple Baseline for Image Inpainting on Mobile Devices (2023).

On the CPU it runs in OpenVINO, which is fast at a fixed input size and does not need Torch to be imported.
"""

from pathlib import Path

from baselines.interface import FillFunction
from baselines.metadata import MAX_NETWORK_PIXELS
from baselines.networks.migan import MAX_RESOLUTION
from baselines.resizing import fill_resized
from baselines.weights.state_dict import build_from_checkpoint, create_on_meta_device, load_state_strict, read_tensors
from dpd300.io.images import Mask, RgbImage, get_size
lazy from baselines.inference.openvino_runner import OpenVinoInpainter, OpenVinoRunner
lazy from baselines.inference.torch_runner import TorchInpainter
lazy from baselines.networks.migan.openvino_graph import build_generator
lazy from baselines.networks.migan.torch_network import MiganGenerator

RENAMING = frozendict({"^fromrgb": f"encoder.b{MAX_RESOLUTION}.fromrgb"})
_INPUT_MIN = -1


def load(paths: list[Path], device: str, *, accelerate: bool = True) -> FillFunction:
    """Load the one checkpoint in `paths` on `device`, "cpu" or "cuda". With `accelerate`, the CPU uses OpenVINO."""
    if accelerate and device == "cpu":
        graph = build_from_checkpoint(build_generator, paths[0])
        runner = OpenVinoRunner(graph, max_concurrent_calls=MAX_NETWORK_PIXELS // MAX_RESOLUTION**2)
        return OpenVinoInpainter(runner, input_min=_INPUT_MIN)
    network = create_on_meta_device(MiganGenerator)
    load_state_strict(network, read_tensors(paths[0]), RENAMING, paths[0])
    return TorchInpainter(network, device, input_min=_INPUT_MIN, accelerate=False)


def inpaint(model: FillFunction, image: RgbImage, mask: Mask) -> RgbImage:
    """Fill the (H, W) boolean `mask` in the (H, W, 3) `uint8` `image`, with the `model` from `load`."""
    # The authors first limit the longer side to 512, and then stretch the image to a square.
    width, height = (max(1, side * MAX_RESOLUTION // max(MAX_RESOLUTION, *mask.shape)) for side in get_size(image))
    return fill_resized(model, image, mask, (width, height), (MAX_RESOLUTION, MAX_RESOLUTION))
