"""Validation and hashing of a release's triplets, which are staged as PNGs before the workspace is modified."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dpd300.dataset.release import Release
from dpd300.errors import BenchmarkError
from dpd300.io.atomic_write import add_path_to_write_errors
from dpd300.io.images import Size, encode_png, get_size
from dpd300.runtime.parallel import ASSUMED_PIXEL_COUNT, get_worker_count, map_in_parallel
from dpd300.text import format_bullet_list
from dpd300.triplet import MAX_TRIPLETS, Triplet

_MAX_EXCLUDED_FRACTION = 0.1


@dataclass(frozen=True)
class TripletMetadata:
    id: str
    size: Size
    mask_percent: float
    """The masked percentage of the photo, above 0 and below 100."""
    digest: bytes
    """The SHA-256 of the id and of all pixels."""


@dataclass(frozen=True)
class ReleaseScan:
    triplets: list[TripletMetadata]
    """The valid triplets, in the release's order. Never empty."""
    excluded_triplets: list[str]
    """For each invalid triplet, its id and the reason."""

    @property
    def ids(self) -> list[str]:
        return [triplet.id for triplet in self.triplets]

    @property
    def worker_count(self) -> int:
        """The number of threads that can process these images within the memory limit."""
        return get_worker_count(max(triplet.size[0] * triplet.size[1] for triplet in self.triplets))

    @property
    def fingerprint(self) -> str:
        """A hash of the ids and pixels. It is independent of the labels, and equal for a directory and its zip."""
        return hashlib.sha256(b"".join(triplet.digest for triplet in self.triplets)).hexdigest()[:16]


@dataclass(frozen=True)
class StagingDirectory:
    """The triplets of a build in progress, as PNG files."""

    path: Path

    def write_triplet(self, id_: str, triplet: Triplet) -> None:
        """Write the photo, mask and ground truth of `triplet` under `id_`."""
        # Every score reads the ground truth, which is several times as fast without compression.
        for path, png in (
            (self._get_photo_path(id_), encode_png(triplet.photo)),
            (self._get_mask_path(id_), encode_png(triplet.mask)),
            (self.get_ground_truth_path(id_), encode_png(triplet.ground_truth, compressed=False)),
        ):
            path.parent.mkdir(parents=True, exist_ok=True)
            with add_path_to_write_errors(path):
                path.write_bytes(png)

    def read_photo_png(self, id_: str) -> bytes:
        """Return the photo of the triplet `id_` as a PNG."""
        return self._get_photo_path(id_).read_bytes()

    def read_mask_png(self, id_: str) -> bytes:
        """Return the mask of the triplet `id_` as a PNG of 0 and 255."""
        return self._get_mask_path(id_).read_bytes()

    def get_ground_truth_path(self, id_: str) -> Path:
        """Return the ground-truth PNG of the triplet `id_`."""
        return self.path / "ground-truth" / f"{id_}.png"

    def _get_photo_path(self, id_: str) -> Path:
        return self.path / "photos" / f"{id_}.png"

    def _get_mask_path(self, id_: str) -> Path:
        return self.path / "masks" / f"{id_}.png"


@contextmanager
def create_staging_directory(path: Path) -> Iterator[StagingDirectory]:
    """Yield an empty staging directory at `path`, and delete it on exit."""
    # A build that was killed leaves its files here.
    shutil.rmtree(path, ignore_errors=True)
    try:
        yield StagingDirectory(path)
    finally:
        shutil.rmtree(path, ignore_errors=True)


def scan_release(release: Release, staging: StagingDirectory | None, *, allow_gaps: bool) -> ReleaseScan:
    """Decode, validate and hash every triplet once.

    Args:
        release: The release to scan.
        staging: The directory that receives the valid triplets, or None to write nothing.
        allow_gaps: Accept a release in which more than 10% of the triplets are invalid.

    Raises:
        BenchmarkError: The release has more than `MAX_TRIPLETS` triplets, no valid one, or too many invalid ones.
    """

    def scan_triplet(id_: str) -> TripletMetadata | str:
        """Return the metadata of a valid triplet, or the reason to exclude an invalid one."""
        try:
            triplet = release.triplets[id_]()
        except BenchmarkError as error:
            return f"{id_}: {error}"
        if staging:
            staging.write_triplet(id_, triplet)
        mask_percent = 100 * int(np.count_nonzero(triplet.mask)) / triplet.mask.size
        return TripletMetadata(id_, get_size(triplet.photo), mask_percent, _hash_triplet(id_, triplet))

    ids = list(release.triplets)
    if len(ids) > MAX_TRIPLETS:
        raise BenchmarkError(f"The source has {len(ids):,} triplets, and the limit is {MAX_TRIPLETS:,}.")
    worker_count = get_worker_count(ASSUMED_PIXEL_COUNT)
    outcomes = list(map_in_parallel(scan_triplet, ids, stage="Reading triplets", workers=worker_count))
    triplets = [outcome for outcome in outcomes if isinstance(outcome, TripletMetadata)]
    excluded_triplets = [outcome for outcome in outcomes if isinstance(outcome, str)]
    if not triplets or (len(excluded_triplets) > _MAX_EXCLUDED_FRACTION * len(ids) and not allow_gaps):
        recovery_hint = "Fix the listed files or pass --allow-gaps" if triplets else "Fix the listed files"
        summary = f"{len(excluded_triplets)} of {len(ids)} triplets are invalid (limit: {_MAX_EXCLUDED_FRACTION:.0%})"
        raise BenchmarkError(format_bullet_list(f"{summary}. {recovery_hint}:", excluded_triplets))
    return ReleaseScan(triplets, excluded_triplets)


def _hash_triplet(id_: str, triplet: Triplet) -> bytes:
    hasher = hashlib.sha256(f"{id_}/{triplet.mask.shape}".encode(errors="backslashreplace"))
    # Pillow stores true as 255 and NumPy as 1, so a mask is hashed as bits.
    for pixels in (triplet.photo, np.packbits(triplet.mask), triplet.ground_truth):
        hasher.update(np.ascontiguousarray(pixels).data)
    return hasher.digest()
