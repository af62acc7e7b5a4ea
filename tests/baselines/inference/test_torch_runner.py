import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from torch import nn

from baselines.inference.torch_runner import TorchInpainter
from baselines.metadata import MAX_NETWORK_PIXELS


class BarrierNetwork(nn.Module):
    """Returns its input if two calls are in progress together within `timeout` seconds, and otherwise zeros."""

    def __init__(self, timeout):
        super().__init__()
        self.barrier = threading.Barrier(2, timeout=timeout)

    def forward(self, image, hole):
        try:
            self.barrier.wait()
        except threading.BrokenBarrierError:
            return image * 0
        return image


def detect_overlap(pixel_count, timeout):
    """Return, for each of two simultaneous calls, whether it overlapped with the other."""
    model = TorchInpainter(BarrierNetwork(timeout), "cpu", input_min=0, accelerate=False)
    image, mask = np.full((1, pixel_count, 3), 255, np.uint8), np.zeros((1, pixel_count), bool)
    with ThreadPoolExecutor(2) as pool:
        return [output.any() for output in pool.map(model, [image] * 2, [mask] * 2)]


def test_calls_within_the_pixel_limit_run_concurrently():
    assert detect_overlap(MAX_NETWORK_PIXELS // 2, timeout=60) == [True, True]


def test_calls_above_the_pixel_limit_run_sequentially():
    assert detect_overlap(MAX_NETWORK_PIXELS // 2 + 1, timeout=0.5) == [False, False]
