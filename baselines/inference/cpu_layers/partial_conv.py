"""TFill's partial convolution. Without a mask, only the rows and columns at the border need rescaling."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from baselines.inference.cpu_layers.convolution import convert_conv2d, get_bias
from baselines.networks.tfill_layers import PartialConv

type BorderFactors = list[tuple[int, float]]
"""The index and the scale factor of each position along an axis whose factor is not 1."""


class CpuPartialConv(nn.Module):
    """Replaces `PartialConv`. The second convolution of a residual block overwrites its input."""

    def __init__(self, layer: PartialConv) -> None:
        super().__init__()
        self._bias = torch.from_numpy(get_bias(layer.dense))[:, None, None]
        self._dense, self._torch_layer = convert_conv2d(layer.dense), layer
        # The weight has been repacked, so free the original.
        del layer.dense

    def forward(self, features: Tensor, known: Tensor | None = None) -> Tensor:
        layer = self._torch_layer
        if known is not None:
            ratio, validity = layer.compute_coverage(known)
            masked_output: Tensor = self._dense(features * known)
            return masked_output.sub_(self._bias).mul_(ratio * validity).addcmul_(self._bias, validity)
        factors_by_axis = {
            axis: _compute_border_factors(features.shape[axis], *layer.window, layer.is_second) for axis in (2, 3)
        }
        for axis, (input_factors, _) in factors_by_axis.items():
            for index, factor in input_factors:
                features.narrow(axis, index, 1).mul_(factor)
        output: Tensor = self._dense(features)
        for axis, (_, output_factors) in factors_by_axis.items():
            for index, factor in output_factors:
                output.narrow(axis, index, 1).lerp_(self._bias, 1 - factor)
        return output


@cache
def _compute_border_factors(
    size: int, kernel_size: int, stride: int, padding: int, is_second: bool
) -> tuple[BorderFactors, BorderFactors]:
    """Return the input's and the output's factors along one axis. A pixel's factor is its row's times its column's."""

    def average_windows(values: NDArray[np.float64]) -> NDArray[np.float64]:
        sums = np.convolve(np.pad(values, padding), np.ones(kernel_size), "valid")[::stride]
        return np.asarray(sums / kernel_size, np.float64)

    def select_border(factors: NDArray[np.float64]) -> BorderFactors:
        return [(index, factor) for index, factor in enumerate(factors.tolist()) if factor != 1]

    known = average_windows(np.ones(size)) if is_second else np.ones(size)
    return select_border(known), select_border(1 / average_windows(known))
