"""Atomic, verified download of one checkpoint from its authors' host."""

import hashlib
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

import filelock
import gdown

from baselines.metadata import WeightFile
from dpd300.errors import BenchmarkError
from dpd300.io.atomic_write import replace_atomically
from dpd300.io.checksums import compute_sha256

_IDLE_TIMEOUT_SECONDS = 30


def download_weight_file(file: WeightFile, path: Path) -> None:
    """Download `file` to `path`, unless another process already has. On any error, `path` is not created."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(path.with_name(".lock")):
        if path.is_file():
            return
        print(f"Downloading {file.name} from {file.url}", file=sys.stderr)
        url = _resolve_drive_url(file) if file.served_as == "Drive folder" else file.url
        with replace_atomically(path) as temporary_path:
            with temporary_path.open("wb") as target, tempfile.TemporaryFile(dir=path.parent) as archive_file:
                gdown.download(
                    url,
                    archive_file if file.served_as == "zip" else target,
                    use_cookies=False,
                    timeout=_IDLE_TIMEOUT_SECONDS,
                    log_messages={"start": "", "output": ""},
                )
                if file.served_as == "zip":
                    with (
                        zipfile.ZipFile(archive_file) as archive,
                        archive.open(_find_member(file, archive.namelist())) as member,
                    ):
                        shutil.copyfileobj(member, target)
            _verify_download(file, temporary_path)


def _resolve_drive_url(file: WeightFile) -> str:
    """Return the URL of `file` itself, from the listing of its Google Drive folder."""
    listing = gdown.download_folder(
        file.url, quiet=True, use_cookies=False, skip_download=True, timeout=_IDLE_TIMEOUT_SECONDS
    )
    id_by_path = {entry.path: entry.id for entry in listing}
    return f"{file.url.partition('/drive/')[0]}/uc?id={id_by_path[_find_member(file, id_by_path)]}"


def _find_member(file: WeightFile, member_paths: Iterable[str]) -> str:
    matches = [path for path in member_paths if PurePosixPath(path).name == file.name]
    if len(matches) != 1:
        raise BenchmarkError(f"the {file.served_as} holds {len(matches)} files named {file.name}, expected 1")
    return matches[0]


def _verify_download(file: WeightFile, path: Path) -> None:
    with path.open("rb") as content:
        # For an exhausted quota or a dead link, some hosts return HTML or JSON with status 200.
        if content.read(256).lstrip()[:1] in (b"<", b"{", b""):
            raise BenchmarkError("the host sent a web page or an empty response instead of the file")
    for label, expected, compute_checksum in (
        ("SHA-256", file.sha256, compute_sha256),
        ("git blob id", file.git_blob_id, _compute_git_blob_id),
    ):
        if expected and (actual := compute_checksum(path)) != expected:
            raise BenchmarkError(f"its {label} is {actual}, expected {expected}")


def _compute_git_blob_id(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, lambda: hashlib.sha1(b"blob %d\0" % path.stat().st_size)).hexdigest()
