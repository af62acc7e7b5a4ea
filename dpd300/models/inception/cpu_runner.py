"""Inception v3 on the Numba convolutions, with one thread for each image.

Float32 libraries already run it near the processor's peak rate. Winograd's algorithms save nearly half of the products.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np

from dpd300.convolution.batch_norm import fold_batch_norm
from dpd300.convolution.direct import DirectConvolution
from dpd300.convolution.memory import FloatArray, allocate_aligned
from dpd300.convolution.winograd_1d import Winograd1dConvolution
from dpd300.convolution.winograd_2d import Winograd2dConvolution
from dpd300.models.inception.state import StateDict, get_feature_kind
from dpd300.runtime.jit import compile_kernel

type Layer = Callable[[FloatArray], FloatArray]

_BATCH_NORM_EPSILON = 0.001
_MIXED_BLOCKS = ("5b", "5c", "5d", "6a", "6b", "6c", "6d", "6e", "7a", "7b", "7c")


def load_network(state: StateDict) -> Layer:
    """Return a thread-safe function from a (299, 299, 3) float32 image in [-1, 1] to its 2,048 pool features.

    `state` holds pytorch-fid's or torchvision's weights. Their shapes must have been validated.
    """
    return _compose_layers(
        _build_chain(state, "Conv2d_1a_3x3", stride=2),
        _build_chain(state, "Conv2d_2a_3x3", same_padding=False),
        _build_chain(state, "Conv2d_2b_3x3"),
        _downsample_max,
        _build_chain(state, "Conv2d_3b_1x1", "Conv2d_4a_3x3", same_padding=False),
        _downsample_max,
        *(_build_mixed_block(state, f"Mixed_{suffix}") for suffix in _MIXED_BLOCKS),
        lambda features: features.mean(axis=(0, 1)),
    )


def _build_mixed_block(state: StateDict, block: str) -> Layer:
    def build_branch(name: str, depth: int, stride: int = 1) -> Layer:
        return _build_chain(state, *(f"{block}.{name}_{index + 1}" for index in range(depth)), stride=stride)

    def build_forked_branch(name: str, depth: int) -> Layer:
        forks = (_build_chain(state, f"{block}.{name}_{depth + 1}{suffix}") for suffix in "ab")
        return _compose_layers(build_branch(name, depth), _concatenate_branches(*forks))

    match block.removeprefix("Mixed_"):
        case "6a":
            single = _build_chain(state, f"{block}.branch3x3", stride=2)
            return _concatenate_branches(single, build_branch("branch3x3dbl", 3, stride=2), _downsample_max)
        case "7a":
            branches = build_branch("branch3x3", 2, stride=2), build_branch("branch7x7x3", 4, stride=2)
            return _concatenate_branches(*branches, _downsample_max)
        case "5b" | "5c" | "5d":
            branches = build_branch("branch5x5", 2), build_branch("branch3x3dbl", 3)
        case "7b" | "7c":
            branches = build_forked_branch("branch3x3", 1), build_forked_branch("branch3x3dbl", 2)
        case _:
            branches = build_branch("branch7x7", 3), build_branch("branch7x7dbl", 5)
    return _concatenate_branches(_build_chain(state, f"{block}.branch1x1"), *branches, _build_pool_branch(state, block))


def _build_pool_branch(state: StateDict, block: str) -> Layer:
    """pytorch-fid's network excludes the padding from its averages, and its last block takes the maximum instead."""
    name, is_fid = f"{block}.branch_pool", get_feature_kind(state) == "fid"
    if is_fid and block == "Mixed_7c":
        return _compose_layers(lambda features: _pool_3x3(np.maximum, _pad_border(features)), _build_chain(state, name))
    # Average pooling and a 1×1 convolution commute, and there are fewer channels to pool after the convolution.
    weight, bias = _read_folded_parameters(state, name)
    convolve = DirectConvolution(weight, np.zeros_like(bias))
    return lambda features: _apply_relu(_pool_average(convolve(features), count_padding=not is_fid) + bias)


def _build_chain(state: StateDict, *names: str, stride: int = 1, same_padding: bool = True) -> Layer:
    """Return the convolutions `names` in sequence, each followed by a ReLU.

    `stride` and `same_padding` apply only to the last one. A strided convolution is never padded.
    """
    convolutions = [_build_convolution(state, name) for name in names[:-1]]
    convolutions.append(_build_convolution(state, names[-1], stride, same_padding and stride == 1))
    return _compose_layers(*(layer for convolution in convolutions for layer in (convolution, _apply_relu)))


def _build_convolution(state: StateDict, name: str, stride: int = 1, same_padding: bool = True) -> Layer:
    weight, bias = _read_folded_parameters(state, name)
    height, width = weight.shape[2:]
    if max(height, width) >= 5:
        return Winograd1dConvolution(weight, bias)
    # The last blocks are 8×8, which is too few tiles to amortise reading weights that are four times as large.
    if height == width == 3 and stride == 1 and not name.startswith("Mixed_7"):
        return Winograd2dConvolution(weight, bias, padding=int(same_padding))
    rows, columns = (height // 2, width // 2) if same_padding else (0, 0)
    return DirectConvolution(weight, bias, stride=stride, padding=((rows, rows), (columns, columns)))


def _read_folded_parameters(state: StateDict, name: str) -> tuple[FloatArray, FloatArray]:
    """Return the weight and bias of the convolution `name`, with its batch norm folded in."""
    weight, gamma, beta, mean, variance = (
        state[f"{name}.{suffix}"].astype(np.float32, copy=False)
        for suffix in ("conv.weight", "bn.weight", "bn.bias", "bn.running_mean", "bn.running_var")
    )
    return fold_batch_norm(weight, gamma=gamma, beta=beta, mean=mean, variance=variance, epsilon=_BATCH_NORM_EPSILON)


def _compose_layers(*layers: Layer) -> Layer:
    return lambda inputs: reduce(lambda features, layer: layer(features), layers, inputs)


def _concatenate_branches(*branches: Layer) -> Layer:
    def run_branches(features: FloatArray) -> FloatArray:
        outputs = [branch(features) for branch in branches]
        channels = sum(output.shape[2] for output in outputs)
        return np.concatenate(outputs, 2, out=allocate_aligned(*outputs[0].shape[:2], channels))

    return run_branches


def _apply_relu(features: FloatArray) -> FloatArray:
    """Overwrites `features` if it is contiguous."""
    features = np.ascontiguousarray(features)
    _zero_negatives(features.reshape(-1))
    return features


@compile_kernel
def _zero_negatives(values: FloatArray) -> None:
    for index in range(len(values)):
        values[index] = values[index] if values[index] > 0 else np.float32(0)


def _pad_border(features: FloatArray) -> FloatArray:
    padded = np.zeros((features.shape[0] + 2, features.shape[1] + 2, features.shape[2]), np.float32)
    padded[1:-1, 1:-1] = features
    return padded


def _pool_3x3(combine: np.ufunc, features: FloatArray, stride: int = 1) -> FloatArray:
    rows = combine(combine(features[:-2:stride], features[1:-1:stride]), features[2::stride])
    return np.asarray(combine(combine(rows[:, :-2:stride], rows[:, 1:-1:stride]), rows[:, 2::stride]))


def _downsample_max(features: FloatArray) -> FloatArray:
    return _pool_3x3(np.maximum, features, stride=2)


def _pool_average(features: FloatArray, *, count_padding: bool) -> FloatArray:
    counts = np.float32(9) if count_padding else _pool_3x3(np.add, _pad_border(np.ones_like(features[..., :1])))
    return np.asarray(_pool_3x3(np.add, _pad_border(features)) / counts)
