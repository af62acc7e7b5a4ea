"""MI-GAN's generator as an OpenVINO graph, built from the checkpoint's arrays.

Importing Torch and converting its network would take several times as long as inpainting a photo.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
import openvino
from numpy.typing import NDArray
from openvino import Node, opset15

from baselines.networks.migan import (
    ACTIVATION_GAIN,
    ACTIVATION_LIMIT,
    MAX_RESOLUTION,
    MIN_RESOLUTION,
    NEGATIVE_SLOPE,
    RESOLUTIONS,
    get_channel_count,
)

type ArrayGetter = Callable[[str, tuple[int, ...]], NDArray[np.float32]]


def build_generator(get_array: ArrayGetter) -> openvino.Model:
    """Return a model with the inputs and the output of `MiganGenerator.forward`.

    `get_array(key, shape)` must return the checkpoint's float32 array for `key`, with that `shape`.
    """
    image, hole = (opset15.parameter([1, channels, MAX_RESOLUTION, MAX_RESOLUTION], np.float32) for channels in (3, 1))
    layers = _LayerBuilder(get_array)
    mask, masked_image = opset15.subtract(np.float32(0.5), hole), image * opset15.subtract(np.float32(1), hole)
    features = opset15.concat([mask, masked_image], 1)
    features = layers.add_pointwise(features, f"encoder.b{MAX_RESOLUTION}.fromrgb", get_channel_count(MAX_RESOLUTION))
    features = _add_activation(features)

    skips = {}
    for resolution in reversed(RESOLUTIONS):
        name, out_channels = f"encoder.b{resolution}", get_channel_count(resolution // 2)
        skips[resolution] = layers.add_separable(features, f"{name}.conv1", get_channel_count(resolution))
        is_last = resolution == MIN_RESOLUTION
        features = layers.add_separable(skips[resolution], f"{name}.conv2", out_channels, None if is_last else "down")

    output = None
    for resolution in RESOLUTIONS:
        name, channels = f"synthesis.b{resolution}", get_channel_count(resolution)
        is_first = resolution == MIN_RESOLUTION
        resample: Literal["up"] | None = None if is_first else "up"
        features = layers.add_separable(features, f"{name}.conv1", channels, resample, has_noise=not is_first)
        features = layers.add_separable(features + skips[resolution], f"{name}.conv2", channels, has_noise=not is_first)
        level_image = layers.add_pointwise(features, f"{name}.torgb", 3)
        output = level_image if is_first else level_image + layers.add_upsample(output, f"{name}.upsample")
    model = openvino.Model([output], [image, hole])
    # With static shapes, OpenVINO 2026.5 fuses `fromrgb` with the next depthwise convolution on some processors, and
    # then has no implementation of the result. A dynamic batch size disables that fusion.
    model.reshape({port: [-1, *tuple(port.shape)[1:]] for port in model.inputs})
    return model


class _LayerBuilder:
    """Each method appends a layer to `features` and returns its output. `name` is the prefix of the layer's keys."""

    def __init__(self, get_array: ArrayGetter) -> None:
        self._get_array = get_array

    def add_separable(
        self,
        features: Node,
        name: str,
        out_channels: int,
        resample: Literal["down", "up"] | None = None,
        *,
        has_noise: bool = False,
    ) -> Node:
        features = _add_activation(self._add_bias(self._add_depthwise(features, f"{name}.conv1", 3), f"{name}.conv1"))
        if resample == "down":
            features = self._add_depthwise(features, f"{name}.downsample.filter", 4, stride=2)
        features = self.add_pointwise(features, f"{name}.conv2", out_channels, has_bias=False)
        if resample == "up":
            features = self.add_upsample(features, f"{name}.upsample")
        if has_noise:
            noise = self._get_array(f"{name}.noise_const", tuple(features.shape)[2:])
            features = opset15.add(features, noise * self._get_array(f"{name}.noise_strength", ()))
        return _add_activation(features)

    def add_pointwise(self, features: Node, name: str, out_channels: int, *, has_bias: bool = True) -> Node:
        weight = self._get_array(f"{name}.weight", (out_channels, features.shape[1], 1, 1))
        features = opset15.convolution(features, weight, [1, 1], [0, 0], [0, 0], [1, 1])
        return self._add_bias(features, name) if has_bias else features

    def add_upsample(self, features: Node, name: str) -> Node:
        size = 2 * features.shape[2]
        features = opset15.interpolate(features, np.array([size, size]), "nearest", "sizes", axes=np.array([2, 3]))
        features = opset15.multiply(features, self._get_array(f"{name}.filter_const", (1, 1, size, size)))
        return self._add_depthwise(features, f"{name}.filter", 4, padding_before=2)

    def _add_depthwise(
        self, features: Node, name: str, kernel_size: int, *, stride: int = 1, padding_before: int = 1
    ) -> Node:
        weight = self._get_array(f"{name}.weight", (features.shape[1], 1, kernel_size, kernel_size))
        return opset15.group_convolution(features, weight[:, None], [stride] * 2, [padding_before] * 2, [1, 1], [1, 1])

    def _add_bias(self, features: Node, name: str) -> Node:
        return opset15.add(features, self._get_array(f"{name}.bias", (features.shape[1],))[None, :, None, None])


def _add_activation(features: Node) -> Node:
    scaled = opset15.multiply(opset15.prelu(features, np.float32(NEGATIVE_SLOPE)), np.float32(ACTIVATION_GAIN))
    return opset15.clamp(scaled, -ACTIVATION_LIMIT, ACTIVATION_LIMIT)
