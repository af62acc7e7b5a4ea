"""The gated activation as one kernel, instead of a sequence of Torch operations."""

from torch import Tensor, nn

from baselines.inference.cpu_layers.layout import to_array, to_tensor
from baselines.networks.gated_conv import GatedActivation
from dpd300.convolution.memory import FloatArray, allocate_aligned
from dpd300.runtime.jit import compile_kernel
from dpd300.runtime.simd import VECTOR_WIDTH, Float32x16, broadcast_scalar, load_vector, simd_min, store_vector


class CpuGatedActivation(nn.Module):
    """Replaces `GatedActivation` with at least 8 output channels."""

    def __init__(self, layer: GatedActivation) -> None:
        super().__init__()
        self._torch_layer = layer

    def forward(self, features: Tensor) -> Tensor:
        output = allocate_aligned(*features.shape[2:], features.shape[1] // 2)
        _apply_gates(to_array(features), self._torch_layer.use_relu, output)
        to_tensor(output)[..., -1:, -1:] = self._torch_layer(features[..., -1:, -1:])
        return to_tensor(output)


@compile_kernel
def _apply_gates(features: FloatArray, use_relu: bool, output: FloatArray) -> None:
    """With 8 to 15 output channels a vector extends into the next pixel, so the caller computes the last pixel."""
    height, width, channels = output.shape
    for pixel in range(height * width - 1):
        for block_start in range(0, channels, VECTOR_WIDTH):
            channel = max(0, min(block_start, channels - VECTOR_WIDTH))
            value = load_vector(features, 2 * pixel * channels + channel)
            gate = load_vector(features, (2 * pixel + 1) * channels + channel)
            negative_part = simd_min(value, broadcast_scalar(0))
            value = value - negative_part
            if not use_relu:
                value += _compute_expm1(negative_part)
            store_vector(output, pixel * channels + channel, value / (2 + _compute_expm1(0 - gate)))


@compile_kernel
def _compute_expm1(x: Float32x16) -> Float32x16:
    """Return eˣ − 1 for `x` clamped to ±20, from a Taylor series at x / 32 whose argument is doubled five times."""
    bound = broadcast_scalar(20)
    x = simd_min(0 - simd_min(0 - x, bound), bound) * (1 / 32)
    x = x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    for _ in range(5):
        x = x * (x + 2)
    return x
