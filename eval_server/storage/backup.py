"""Backup of a workspace to one tar file, and restoration from it."""

import json
import shutil
import tarfile
from io import BytesIO
from pathlib import Path

from dpd300.dataset.installation import activate_dataset
from dpd300.errors import BenchmarkError
from dpd300.io.atomic_write import replace_atomically
from dpd300.manifest import Manifest
from dpd300.workspace import Workspace
from eval_server.storage.event_store import FIRST_EVENT_FILENAME
from eval_server.storage.paths import get_keys_directory

_MANIFEST_MEMBER = "manifest.json"
_DATASET_MEMBER = "data.parquet"
_PRIVATE_MEMBER = "private"


def write_backup(workspace: Workspace, output_path: Path) -> None:
    """Write the current benchmark of `workspace`, with its API keys and entries, to the tar file `output_path`.

    This is safe while a server runs: each file is written atomically, and each event after the files it refers to.
    """
    manifest = workspace.read_manifest()
    with replace_atomically(output_path) as temporary_path:
        temporary_path.touch(mode=0o600)
        # With `dereference`, the archive holds a linked file's content instead of the link.
        with tarfile.open(temporary_path, "w", dereference=True) as archive:
            archive.add(workspace.public_directory / manifest.data_file, _DATASET_MEMBER)
            for path in _list_private_files(workspace, manifest):
                archive.add(path, str(_PRIVATE_MEMBER / path.relative_to(workspace.private_root)))
            # The manifest comes last, because a tar file that is truncated between two members is still valid.
            content = manifest.model_dump_json().encode()
            header = tarfile.TarInfo(_MANIFEST_MEMBER)
            header.size = len(content)
            archive.addfile(header, BytesIO(content))


def restore_backup(workspace: Workspace, backup_path: Path) -> Manifest:
    """Extract the tar file `backup_path` into `workspace`, which must have no benchmark, and return its manifest."""
    with workspace.acquire_lock():
        if existing := workspace.find_manifest():
            raise BenchmarkError(f"{workspace.home} already holds {existing.name!r}; restore into an empty directory.")
        staging_directory = workspace.private_root / "staging"
        private_files = staging_directory / _PRIVATE_MEMBER
        try:
            with tarfile.open(backup_path) as archive:
                archive.extractall(staging_directory, filter="data")
            manifest_fields = json.loads((staging_directory / _MANIFEST_MEMBER).read_bytes())
            manifest = Manifest.parse(manifest_fields, source=str(backup_path))
            for path in [path for path in private_files.rglob("*") if path.is_file()]:
                _move_file(path, workspace.private_root / path.relative_to(private_files))
            _move_file(staging_directory / _DATASET_MEMBER, workspace.public_directory / manifest.data_file)
        except (tarfile.TarError, FileNotFoundError, ValueError) as error:
            raise BenchmarkError(
                f"{backup_path} is not a complete backup from `dpd300 admin backup` ({error})"
            ) from None
        finally:
            shutil.rmtree(staging_directory, ignore_errors=True)
        activate_dataset(workspace, manifest)
    return manifest


def _list_private_files(workspace: Workspace, manifest: Manifest) -> list[Path]:
    """Omits temporary files, unfinished baseline runs and uploads that are not yet entries."""
    private_directory = workspace.get_private_directory(manifest.fingerprint)
    directories = [
        get_keys_directory(workspace),
        private_directory.ground_truth_directory,
        private_directory.get_weights_path(manifest.protocol).parent,
        *(path.parent for path in private_directory.submissions_directory.glob(f"*/{FIRST_EVENT_FILENAME}")),
    ]
    paths = [*directory.glob("[!.]*") for directory in directories]
    if private_directory.challenge_path.exists():
        paths.append(private_directory.challenge_path)
    return paths


def _move_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.move(target)
