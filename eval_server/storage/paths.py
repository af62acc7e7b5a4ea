"""Paths in a workspace that only the server uses."""

from pathlib import Path

from dpd300.workspace import Workspace


def get_keys_directory(workspace: Workspace) -> Path:
    """Return the directory of the API key files of `workspace`. They apply to all its benchmarks."""
    return workspace.private_root / "keys"
