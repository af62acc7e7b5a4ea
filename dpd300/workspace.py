"""The paths of a benchmark's public and private files, and the lock that protects them."""

import os
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import yaml
lazy import filelock

from dpd300.errors import BenchmarkError, DamagedDataError
from dpd300.io.atomic_write import add_path_to_write_errors, delete_partial_files
from dpd300.manifest import Manifest
from dpd300.protocol import Protocol
lazy from dpd300.io.images import RgbImage, decode_image

type StrPath = str | os.PathLike[str]

MANIFEST_KEY = "dpd300"
"""The key of the manifest in the public dataset's YAML header."""


class WorkspaceBusyError(BenchmarkError):
    """Another process holds the workspace's lock."""


@dataclass(frozen=True)
class Workspace:
    """A directory with one benchmark: the public dataset in `dpd300/`, and the private files in `.dpd300/`."""

    home: Path

    @classmethod
    def resolve(cls, home: StrPath | None = None) -> Self:
        """Return the workspace at `home`, which defaults to `DPD300_HOME` and then to the current directory."""
        return cls(Path(home or os.environ.get("DPD300_HOME") or ".").expanduser().resolve())

    @property
    def public_directory(self) -> Path:
        return self.home / "dpd300"

    @property
    def private_root(self) -> Path:
        return self.home / ".dpd300"

    @property
    def server_address_path(self) -> Path:
        """The file with the latest server's URL, and a key that is valid only while that server runs."""
        return self.private_root / "server.json"

    @property
    def is_checkout(self) -> bool:
        """Whether the public directory is also the source directory of the `dpd300` package."""
        return (self.public_directory / "__init__.py").exists()

    @property
    def card_path(self) -> Path:
        return self.public_directory / ("CARD.md" if self.is_checkout else "README.md")

    @property
    def header_path(self) -> Path:
        """The file whose YAML configures `datasets`. Replacing it commits a build."""
        return self.public_directory / ".huggingface.yaml" if self.is_checkout else self.card_path

    def get_private_directory(self, fingerprint: str) -> PrivateDirectory:
        """Return the private directory of the benchmark with this `fingerprint`. It may not exist."""
        return PrivateDirectory(self.private_root / fingerprint)

    def find_manifest(self) -> Manifest | None:
        """Return the manifest, or None if nothing is built. Raises `BenchmarkError` if the header is invalid."""
        if not self.header_path.exists():
            return None
        try:
            fields = next(yaml.safe_load_all(self.header_path.read_text(encoding="utf-8")))[MANIFEST_KEY]
        except yaml.YAMLError, UnicodeDecodeError, KeyError, TypeError, StopIteration:
            raise BenchmarkError(
                f"{self.header_path} was not written by `dpd300 build`. Change directory, or set DPD300_HOME."
            ) from None
        return Manifest.parse(fields, source=str(self.public_directory))

    def read_manifest(self) -> Manifest:
        """Return the manifest. Raises `BenchmarkError` if nothing is built or the header is invalid."""
        if manifest := self.find_manifest():
            return manifest
        raise BenchmarkError(
            f"No benchmark has been built in {self.home}. Run `dpd300 build` for DPD-300, `dpd300 build --sample` "
            "for the sample or `dpd300 pull URL` for a leaderboard's, or set DPD300_HOME to a directory that has one."
        )

    @contextmanager
    def acquire_lock(self, *, timeout: float = 0) -> Iterator[None]:
        """Hold the exclusive lock of builds and servers, or raise `WorkspaceBusyError` after `timeout` seconds.

        The operating system releases the lock if this process terminates. The temporary files of a holder that was
        killed are deleted on entry, and the data files that a relabel superseded on exit.
        """
        self._create_private_root()
        try:
            lock = filelock.FileLock(self.private_root / "lock").acquire(timeout=timeout)
        except filelock.Timeout:
            raise WorkspaceBusyError(f"A server or a build is already using {self.home}; stop it first.") from None
        with lock:
            fingerprint_directories = (*self.private_root.glob(pattern) for pattern in ("*/", "*/features/*/"))
            for directory in (self.public_directory, self._data_directory, self.private_root, *fingerprint_directories):
                delete_partial_files(directory)
            try:
                yield
            finally:
                self.delete_inactive_data_files()

    def delete_inactive_data_files(self, *, keep: Container[Path] = ()) -> None:
        """Delete the data files other than the manifest's and those in `keep`. The caller must hold the lock."""
        try:
            active_path = self.public_directory / self.read_manifest().data_file
        except BenchmarkError, OSError:
            return
        for path in self._data_directory.glob("test-*.parquet"):
            if path != active_path and path not in keep:
                # Windows cannot delete a file that is open. The next call deletes it.
                with suppress(OSError):
                    path.unlink()

    @property
    def _data_directory(self) -> Path:
        return self.public_directory / "data"

    def _create_private_root(self) -> None:
        self.private_root.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Only its owner can change the mode, and a mounted volume may belong to another uid or have no modes.
        with suppress(OSError):
            self.private_root.chmod(0o700)
        # The workspace may be inside the organiser's own git repository.
        if not (path := self.private_root / ".gitignore").exists() or not path.stat().st_size:
            with add_path_to_write_errors(path):
                path.write_text("*\n")


@dataclass(frozen=True)
class PrivateDirectory:
    """The ground truth, Inception weights and leaderboard entries of one fingerprint."""

    path: Path

    @property
    def ground_truth_directory(self) -> Path:
        return self.path / "ground-truth"

    @property
    def submissions_directory(self) -> Path:
        return self.path / "submissions"

    @property
    def runs_directory(self) -> Path:
        """The outputs of baseline runs that are in progress."""
        return self.path / "runs"

    @property
    def challenge_path(self) -> Path:
        return self.path / "challenge.json"

    def get_ground_truth_path(self, id_: str) -> Path:
        """Return the ground-truth PNG of the image `id_`."""
        return self.ground_truth_directory / f"{id_}.png"

    def read_ground_truth(self, id_: str) -> RgbImage:
        """Return the ground truth (H, W, 3) of the image `id_`, or raise `DamagedDataError`."""
        path = self.get_ground_truth_path(id_)
        try:
            return decode_image(path.read_bytes())
        except OSError, BenchmarkError:
            raise DamagedDataError(f"{path} is missing or damaged; build again.") from None

    def get_weights_path(self, protocol: Protocol) -> Path:
        """Return the workspace's copy of the Inception weights that `protocol` identifies."""
        return self.path / "features" / protocol["weights_sha256"] / "weights"

    def get_features_path(self, protocol: Protocol) -> Path:
        """Return the file of the ground truth's Inception features under `protocol`: float32, (images, 2048)."""
        return self.get_weights_path(protocol).with_name("ground-truth.npy")

    def get_measurements_path(self, entry_id: str, protocol: Protocol) -> Path:
        """Return the file of per-image measurements of the leaderboard entry `entry_id` under `protocol`."""
        return self.submissions_directory / entry_id / f"measurements-{protocol['weights_sha256'][:16]}.npz"

    def count_scored_entries(self) -> int:
        """Return the number of entries that have measurements under any protocol."""
        return len({path.parent for path in self.submissions_directory.glob("*/measurements-*.npz")})
