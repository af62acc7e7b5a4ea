"""Execution of a fixed-size model by OpenVINO, on the CPU in float32, with one thread for each image."""

import queue
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import openvino
from numpy.typing import NDArray

from baselines.inference.tensors import to_network_inputs, to_rgb_image
from dpd300.io.images import Mask, RgbImage
from dpd300.runtime.parallel import get_worker_count

# OpenVINO's Python bindings can deadlock if two threads are the first to pass or receive an array.
_array_transfer_lock = threading.Lock()


def read_frozen_graph(
    path: Path, *, input_shapes: Mapping[str, Sequence[int]], output_names: Sequence[str]
) -> openvino.Model:
    """Return the frozen TensorFlow graph at `path` as a model.

    Args:
        path: A `.pb` file.
        input_shapes: The shape of each input tensor, by name, in the order that the model is to take them.
        output_names: The tensors that the model is to return, in order. They may be intermediate ones.
    """
    model = openvino.Core().read_model(path)
    model.reshape({name: list(shape) for name, shape in input_shapes.items()})
    outputs = model.add_outputs(list(output_names))
    return openvino.Model(outputs, [model.input(name).get_node() for name in input_shapes])


class OpenVinoRunner:
    """A compiled model. Thread-safe: calls block while every inference request is in use."""

    def __init__(self, model: openvino.Model, *, max_concurrent_calls: int) -> None:
        """Compile `model` for one call on each core, up to `max_concurrent_calls`, which limits its memory use."""
        stream_count = min(get_worker_count(), max_concurrent_calls)
        properties = {
            # The default on many processors is bfloat16, whose error exceeds one grey level.
            "INFERENCE_PRECISION_HINT": "f32",
            # Single-threaded streams do not synchronise, so other processes slow them only by the CPU time they use.
            "NUM_STREAMS": stream_count,
            "INFERENCE_NUM_THREADS": stream_count,
            "ENABLE_CPU_PINNING": False,
        }
        compiled_model = openvino.Core().compile_model(model, "CPU", properties)
        # The last request used is reused first, so a single caller never makes the others allocate their buffers.
        self._idle_requests = queue.LifoQueue[openvino.InferRequest]()
        for _ in range(stream_count):
            self._idle_requests.put(compiled_model.create_infer_request())

    def __call__(self, *inputs: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        """Return the model's outputs for `inputs`, which have the order and the shapes of the model's inputs."""
        request = self._idle_requests.get()
        try:
            with _array_transfer_lock:
                request.start_async(inputs, share_inputs=True)
            request.wait()
            with _array_transfer_lock:
                return [np.array(tensor.data) for tensor in request.output_tensors]
        finally:
            self._idle_requests.put(request)


class OpenVinoInpainter:
    """The counterpart of `TorchInpainter` for a model with one fixed input size. Thread-safe."""

    def __init__(self, runner: OpenVinoRunner, *, input_min: float) -> None:
        """`runner` maps an image in [`input_min`, 1] and a mask that is 1 in the hole to an image in that range."""
        self.runner, self._input_min = runner, input_min

    def __call__(self, image: RgbImage, mask: Mask) -> RgbImage:
        """Return the network's (H, W, 3) `uint8` output for `image` and the (H, W) `mask`, of the model's size."""
        (output,) = self.runner(*to_network_inputs(image, mask, self._input_min))
        return to_rgb_image(output, self._input_min)
