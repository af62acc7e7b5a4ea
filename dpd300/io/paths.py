"""Validation of the paths that the Python API is given."""

import os
import reprlib
from pathlib import Path

from dpd300.errors import BenchmarkError


def parse_path(value: object, parameter_name: str) -> Path:
    """Return `value` as a path. Raises `BenchmarkError`, which names `parameter_name`, if it is of another type."""
    if not isinstance(value, str | os.PathLike):
        raise BenchmarkError(f"{parameter_name} must be a path, got {type(value).__name__} {reprlib.repr(value)}")
    return Path(value)
