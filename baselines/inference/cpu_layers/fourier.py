"""LaMa's fast Fourier convolution, channels-last and with its batch norms folded into the weights.

Only LaMa imports this module, because it imports spandrel.
"""

from typing import Any

import numpy as np
import torch
from spandrel.architectures.LaMa.__arch.LaMa import FFC_BN_ACT
from torch import Tensor, nn

from baselines.inference.cpu_layers import LayerReplacements
from baselines.inference.cpu_layers.convolution import convert_conv2d
from baselines.inference.cpu_layers.layout import to_array, to_tensor
from dpd300.convolution.batch_norm import fold_batch_norm

type Branches = tuple[Tensor, Tensor | None]
"""The local features and the global features, which the first layers do not have."""


class CpuFourierConvolution(nn.Module):
    """Replaces spandrel's `FFC_BN_ACT`, as Big LaMa configures it: with ReLUs, and without biases."""

    def __init__(self, layer: FFC_BN_ACT) -> None:
        super().__init__()
        paths, spectral_path = layer.ffc, layer.ffc.convg2g
        self._local_to_local = _convert_with_batch_norm(paths.convl2l, layer.bn_l)
        self._local_to_global = _convert_with_batch_norm(paths.convl2g, layer.bn_g) if paths.ratio_gout else None
        if paths.ratio_gin:
            self._global_to_local = _convert_with_batch_norm(paths.convg2l, layer.bn_l, include_bias=False)
            self._reduce_channels = _convert_with_batch_norm(*spectral_path.conv1[:2])
            self._convolve_spectrum = _convert_with_batch_norm(spectral_path.fu.conv_layer, spectral_path.fu.bn)
            self._expand_channels = _convert_with_batch_norm(spectral_path.conv2, layer.bn_g, include_bias=False)

    def forward(self, features: Tensor | Branches) -> Branches:
        local_input, global_input = features if isinstance(features, tuple) else (features, None)
        local_output = self._local_to_local(local_input)
        if self._local_to_global is None:
            return local_output.relu_(), None
        global_output = self._local_to_global(local_input)
        if global_input is not None:
            reduced = self._reduce_channels(global_input).relu_()
            local_output += self._global_to_local(global_input)
            global_output += self._expand_channels(reduced.add_(self._apply_fourier_unit(reduced)))
        return local_output.relu_(), global_output.relu_()

    def _apply_fourier_unit(self, features: Tensor) -> Tensor:
        """A channels-last complex array already interleaves real and imaginary parts, as the network expects."""
        spectrum = np.ascontiguousarray(np.fft.rfft2(to_array(features), axes=(0, 1), norm="ortho"))
        filtered = to_array(self._convolve_spectrum(to_tensor(spectrum.view(np.float32))).relu_())
        output = np.fft.irfft2(filtered.view(np.complex64), features.shape[2:], axes=(0, 1), norm="ortho")
        return to_tensor(output.astype(np.float32, copy=False))


REPLACEMENTS: LayerReplacements = frozendict({FFC_BN_ACT: CpuFourierConvolution})


def _convert_with_batch_norm(convolution: nn.Conv2d, batch_norm: Any, *, include_bias: bool = True) -> nn.Module:
    """Where two convolutions are summed before one batch norm, `include_bias` is true for only one of them."""
    assert convolution.bias is None
    weight, bias = fold_batch_norm(
        convolution.weight.numpy(),
        gamma=batch_norm.weight.numpy(),
        beta=batch_norm.bias.numpy(),
        mean=batch_norm.running_mean.numpy(),
        variance=batch_norm.running_var.numpy(),
        epsilon=batch_norm.eps,
    )
    convolution.weight = nn.Parameter(torch.from_numpy(weight), requires_grad=False)
    convolution.bias = nn.Parameter(torch.from_numpy(bias), requires_grad=False) if include_bias else None
    return convert_conv2d(convolution)
