"""Inception v3 in Torch on a CUDA device, in full float32 precision."""

import threading
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray

from dpd300.models.inception.network import build_torch_network
from dpd300.models.inception.preprocessing import INPUT_SIZE
from dpd300.models.inception.state import StateDict
from dpd300.runtime.devices import disable_tf32


def load_network(state: StateDict) -> Callable[[NDArray[np.float32]], NDArray[np.float32]]:
    """Return a thread-safe function from a (299, 299, 3) float32 image in [-1, 1] to its 2,048 pool features.

    `state` holds pytorch-fid's or torchvision's weights.
    """
    network = build_torch_network(state).cuda()
    # Launching the 300 kernels from Python takes longer than running them, so they are captured once and replayed.
    graph = torch.cuda.CUDAGraph()
    graph_input = torch.zeros(1, 3, INPUT_SIZE, INPUT_SIZE, dtype=torch.float32, device="cuda")
    # The caller may be inside a mixed-precision training loop, which must not lower the precision.
    with torch.no_grad(), torch.autocast("cuda", enabled=False), disable_tf32():
        network(graph_input)
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            graph_output = network(graph_input)
    lock = threading.Lock()

    # The graph holds only pointers to the weights, so the default argument keeps `network` alive.
    def run_graph(image: NDArray[np.float32], _network: torch.nn.Module = network) -> NDArray[np.float32]:
        with lock, torch.cuda.device(graph_input.device), torch.inference_mode():
            graph_input[0].copy_(torch.from_numpy(image).permute(2, 0, 1))
            graph.replay()
            return np.asarray(graph_output[0].cpu())

    return run_graph
