"""Paths in the weights cache, which is `DPD300_WEIGHTS` or a directory in the user's cache."""

import os
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from baselines.metadata import WeightFile


def get_cache_path(file: WeightFile) -> Path:
    """Return the path of `file` in the cache, whether or not it exists."""
    cache_root = os.environ.get("DPD300_WEIGHTS") or platformdirs.user_cache_path("dpd300") / "weights"
    return Path(cache_root, file.directory_name, file.name)


def find_missing_files(files: Iterable[WeightFile]) -> list[WeightFile]:
    """Return those of `files` that are not in the cache."""
    return [file for file in files if not get_cache_path(file).is_file()]
