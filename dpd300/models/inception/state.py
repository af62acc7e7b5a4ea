"""Inception's state dict as NumPy arrays, read without importing Torch."""

from pathlib import Path
from typing import Any

import safetensors.numpy
from numpy.typing import NDArray

from dpd300.models.checkpoints import read_checkpoint
from dpd300.protocol import FeatureKind

type StateDict = dict[str, NDArray[Any]]

_KIND_BY_CLASS_COUNT: frozendict[int, FeatureKind] = frozendict({1008: "fid", 1000: "torchvision"})


def read_state_dict(path: Path) -> StateDict:
    """Return the arrays in the Torch checkpoint or safetensors file at `path`. No code in the file is executed."""
    with path.open("rb") as file:
        # Cached files have no extension. A safetensors file starts with an 8-byte length, followed by JSON.
        is_safetensors = file.read(9).endswith(b"{")
    return safetensors.numpy.load_file(path) if is_safetensors else read_checkpoint(path)


def get_feature_kind(state: StateDict) -> FeatureKind:
    """Return whose weights `state` holds, judged by its class count. Raises `KeyError` for any other network."""
    return _KIND_BY_CLASS_COUNT[len(state["fc.weight"])]
