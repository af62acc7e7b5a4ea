"""Execution of a Torch inpainting network on the CPU or on a GPU."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch
from torch import Tensor, nn

from baselines.inference.tensors import to_network_inputs, to_rgb_image
from baselines.metadata import MAX_NETWORK_PIXELS
from dpd300.io.images import Mask, RgbImage
from dpd300.runtime.devices import disable_tf32, limit_torch_threads
lazy from baselines.inference.cpu_layers import LayerReplacements, replace_layers


class TorchInpainter:
    """Thread-safe. Calls block while the pixel count in progress would exceed `MAX_NETWORK_PIXELS`."""

    def __init__(
        self,
        network: nn.Module,
        device: str,
        *,
        input_min: float,
        accelerate: bool = True,
        extra_replacements: LayerReplacements = frozendict(),
    ) -> None:
        """Take ownership of `network`, which is modified.

        Args:
            network: Maps a (1, 3, H, W) image and a (1, 1, H, W) mask that is 1 in the hole to a (1, 3, H, W) image.
            device: "cpu" or "cuda".
            input_min: The value of black in the network's input and output, -1 or 0. White is 1.
            accelerate: Whether to use the Numba layers on the CPU. Otherwise the network runs in plain Torch.
            extra_replacements: Further layer types to accelerate, as for `replace_layers`.
        """
        self._device = torch.device(device)
        with limit_torch_threads():
            if accelerate and device == "cpu":
                self.network = replace_layers(network, extra_replacements)
            else:
                self.network = network.to(self._device)
        self._input_min = input_min
        self._pixels_in_progress = 0
        self._capacity_changed = threading.Condition()

    def __call__(self, image: RgbImage, mask: Mask, *extra_inputs: Tensor) -> RgbImage:
        """Return the network's (H, W, 3) `uint8` output for `image`, the (H, W) `mask` and any `extra_inputs`."""
        precision = disable_tf32() if self._device.type == "cuda" else nullcontext()
        with self._reserve_pixels(mask.size), limit_torch_threads(), precision, torch.inference_mode():
            inputs = (*map(torch.from_numpy, to_network_inputs(image, mask, self._input_min)), *extra_inputs)
            output: Tensor = self.network(*(tensor.to(self._device) for tensor in inputs))
            return to_rgb_image(output.float().cpu().numpy(), self._input_min)

    @contextmanager
    def _reserve_pixels(self, pixel_count: int) -> Iterator[None]:
        with self._capacity_changed:
            self._capacity_changed.wait_for(
                lambda: not self._pixels_in_progress or self._pixels_in_progress + pixel_count <= MAX_NETWORK_PIXELS
            )
            self._pixels_in_progress += pixel_count
        try:
            yield
        finally:
            with self._capacity_changed:
                self._pixels_in_progress -= pixel_count
                self._capacity_changed.notify_all()
