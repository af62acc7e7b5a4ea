"""Selection of the release to build: the built-in sample, a local copy, or the authors' release on Kaggle."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dpd300.dataset import kaggle
from dpd300.dataset.release import Release, open_release
from dpd300.manifest import SAMPLE_NAME, Origin
from dpd300.workspace import StrPath
lazy from dpd300.dataset.sample import make_sample_release


@dataclass(frozen=True)
class ReleaseSource:
    """An open release and its provenance."""

    release: Release
    origin: Origin
    name: str
    """The default name of a benchmark built from it."""
    version: int | None = None
    """The version that Kaggle reported, if any."""


@contextmanager
def open_source(source: StrPath | None, *, sample: bool) -> Iterator[ReleaseSource]:
    """Yield the sample if `sample` is true, else the directory or zip `source`, or the Kaggle release if it is None.

    Raises:
        BenchmarkError: The download failed, or `source` is not a release.
    """
    if sample:
        yield ReleaseSource(make_sample_release(), "sample", SAMPLE_NAME)
    elif source is None:
        directory, version = kaggle.download_release()
        with open_release(directory) as release:
            yield ReleaseSource(release, "kaggle", kaggle.NAME, version)
    else:
        path = Path(source).expanduser()
        with open_release(path) as release:
            yield ReleaseSource(release, "local", path.resolve().name if path.is_dir() else path.stem)
