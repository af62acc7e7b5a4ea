"""Strict loading of a checkpoint's tensors into a network."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import torch
lazy from torch import Tensor, nn

from dpd300.errors import BenchmarkError
from dpd300.models.checkpoints import read_checkpoint
from dpd300.text import format_bullet_list, format_count

type Shape = tuple[int, ...]
type Renaming = Mapping[str, str]
"""Regular expressions and replacements. Applied in order to a key of the network, they give the checkpoint's key."""

_MAX_REPORTED_KEYS = 8


def read_tensors(path: Path, *, top_level_key: str | None = None) -> dict[str, Tensor]:
    """Return the tensors of the checkpoint at `path`, without the `module.` that `DataParallel` adds to their keys.

    `top_level_key` selects a nested state dict, in a checkpoint that also holds other objects.
    """
    return {key: torch.from_numpy(array) for key, array in _read_arrays(path, top_level_key).items()}


def filter_by_prefix(tensors: Mapping[str, Tensor], prefix: str) -> dict[str, Tensor]:
    """Return the items of `tensors` whose key starts with `prefix`. The keys are unchanged."""
    return {key: tensor for key, tensor in tensors.items() if key.startswith(prefix)}


def create_on_meta_device[N: nn.Module](create_network: Callable[[], N]) -> N:
    """Return the result of `create_network()` without allocating its tensors or consuming random numbers."""
    with torch.device("meta"):
        return create_network()


def load_state_strict(network: nn.Module, tensors: Mapping[str, Tensor], renaming: Renaming, path: Path) -> None:
    """Assign `tensors` to `network`, and put it in inference mode.

    Args:
        network: The network to load into, which may be on the meta device.
        tensors: The checkpoint's tensors, by the checkpoint's keys.
        renaming: The mapping from the network's keys to the checkpoint's.
        path: The checkpoint's path, for the error message.

    Raises:
        BenchmarkError: A key is missing or unexpected, or a tensor has the wrong shape.
    """
    state = network.state_dict()
    network_keys = {rename_key(key, renaming): key for key in state}
    expected_shapes = {key: tuple(state[network_key].shape) for key, network_key in network_keys.items()}
    _validate_shapes({key: tuple(tensor.shape) for key, tensor in tensors.items()}, expected_shapes, path)
    new_state = {network_keys[key]: tensor.to(state[network_keys[key]].dtype) for key, tensor in tensors.items()}
    network.load_state_dict(new_state, assign=True)
    network.eval().requires_grad_(False)


def build_from_checkpoint[M](build_model: Callable[[Callable[[str, Shape], NDArray[np.float32]]], M], path: Path) -> M:
    """Return `build_model(get_array)` for the checkpoint at `path`, without importing Torch.

    `get_array(key, shape)` returns one of the checkpoint's arrays as float32. `BenchmarkError` is raised unless the
    keys and shapes that `build_model` requests are exactly those of the checkpoint.
    """
    arrays, expected_shapes = _read_arrays(path), {}

    def get_array(key: str, shape: Shape) -> NDArray[np.float32]:
        expected_shapes[key] = shape
        # A placeholder lets the build continue, so that one error can list every mismatch.
        is_valid = key in arrays and arrays[key].shape == shape
        return np.asarray(arrays[key], np.float32, order="C") if is_valid else np.zeros(shape, np.float32)

    model = build_model(get_array)
    _validate_shapes({key: array.shape for key, array in arrays.items()}, expected_shapes, path)
    return model


def rename_key(key: str, renaming: Renaming) -> str:
    """Return the checkpoint's key for the network's `key`, according to `renaming`."""
    for pattern, replacement in renaming.items():
        key = re.sub(pattern, replacement, key)
    return key


def _read_arrays(path: Path, top_level_key: str | None = None) -> dict[str, NDArray[Any]]:
    arrays = read_checkpoint(path, state_key=top_level_key)
    return {re.sub(r"\bmodule\.", "", key): array for key, array in arrays.items()}


def _validate_shapes(shapes: Mapping[str, Shape], expected_shapes: Mapping[str, Shape], path: Path) -> None:
    problems = [f"lacks {key}" for key in expected_shapes if key not in shapes]
    for key, shape in shapes.items():
        if key not in expected_shapes:
            problems.append(f"has an unknown {key}")
        elif shape != expected_shapes[key]:
            problems.append(f"has {key} of shape {shape}, expected {expected_shapes[key]}")
    if len(problems) > _MAX_REPORTED_KEYS:
        problems[_MAX_REPORTED_KEYS:] = [f"and {format_count(len(problems) - _MAX_REPORTED_KEYS, 'more', 'more')}"]
    if problems:
        raise BenchmarkError(format_bullet_list(f"{path} is not this method's checkpoint. It", problems))
