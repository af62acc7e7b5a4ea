"""The public dataset: one Parquet file of photos, masks and labels. It contains no ground truth."""

import weakref
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

lazy import datasets

from dpd300.dataset.categories import Label, LabelSource
from dpd300.dataset.data_file import DataFile, Record, write_data_file
from dpd300.io.images import Mask, RgbImage, Size, decode_image, decode_mask
from dpd300.manifest import Manifest
from dpd300.protocol import CATEGORIES, get_slice_indices
from dpd300.runtime.parallel import get_worker_count
from dpd300.workspace import StrPath, Workspace

_open_datasets: weakref.WeakSet[PublicDataset] = weakref.WeakSet()


@dataclass(frozen=True)
class DatasetRow:
    """The metadata of one image. The field names are stored as Parquet column names, so they must not change."""

    id: str
    category: str
    """An item of `CATEGORIES`."""
    category_source: LabelSource
    mask_percent: float
    """The masked percentage of the photo, above 0 and below 100."""
    width: int
    height: int

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Return the row that is stored as `record`."""
        values: Record = {field.name: record[field.name] for field in fields(cls)}
        values["category"] = CATEGORIES[record["category"]]
        return cls(**values)

    @property
    def size(self) -> Size:
        return self.width, self.height


class EncodedRow(NamedTuple):
    row: DatasetRow
    photo_png: bytes
    mask_png: bytes


def load(home: StrPath | None = None, *, streaming: bool = False) -> datasets.Dataset | datasets.IterableDataset:
    """Load the public dataset, as `load_dataset("dpd300", split="test")` does, but from any current directory.

    Args:
        home: The workspace directory. Defaults to `DPD300_HOME`, and then to the current directory.
        streaming: Return an `IterableDataset`, which reads rows on demand, instead of a cached `Dataset`.

    Returns:
        One row for each image, with the fields `id`, `image` (a PIL RGB image), `mask` (a PIL greyscale image of the
        same size, 255 where pixels are to be removed and 0 elsewhere), `category` (0 for human, 1 for non-human),
        `category_source`, `mask_percent` (0 to 100), `width`, `height` and `benchmark`.

    Raises:
        BenchmarkError: The workspace has no benchmark.
    """
    workspace = Workspace.resolve(home)
    # Without a manifest, `datasets` would raise an error that does not say what to run.
    workspace.read_manifest()
    return datasets.load_dataset(str(workspace.public_directory), split="test", streaming=streaming)


def write_rows(path: Path, manifest: Manifest, encoded_rows: Iterable[EncodedRow]) -> None:
    """Write `encoded_rows` atomically to `path`, as the data file of `manifest`."""
    records = (
        asdict(row)
        | {
            "image": {"bytes": photo_png},
            "mask": {"bytes": mask_png},
            "category": CATEGORIES.index(row.category),
            "benchmark": manifest.name,
        }
        for row, photo_png, mask_png in encoded_rows
    )
    write_data_file(path, manifest, records)


def get_open_data_paths() -> set[Path]:
    """Return the path of every `PublicDataset` of this process that is still open."""
    return {dataset.path for dataset in _open_datasets.copy()}


class PublicDataset:
    """Thread-safe random access to a workspace's rows, photos and masks.

    A method that reads a damaged photo or mask raises `DamagedDataError`. A relabel does not affect an open dataset,
    and leaves the file at its `path` in place.
    """

    def __init__(self, workspace: Workspace, manifest: Manifest | None = None) -> None:
        """Open a data file in `workspace`: the active one, or that of a `manifest` that is not activated yet.

        Raises:
            BenchmarkError: The workspace has no benchmark.
            DamagedDataError: The data file is missing, or its footer or its labels are damaged.
        """
        self.workspace = workspace
        self.manifest = manifest or workspace.read_manifest()
        self.path = workspace.public_directory / self.manifest.data_file
        self._file = DataFile(self.path, self.manifest)
        self.rows = [DatasetRow.from_record(record) for record in self._file.records]
        self._index_by_id = {row.id: index for index, row in enumerate(self.rows)}
        _open_datasets.add(self)

    def close(self) -> None:
        """Close the data file. Garbage collection also does."""
        _open_datasets.discard(self)
        self._file.close()

    def verify(self) -> None:
        """Read the whole data file, and raise `DamagedDataError` unless it is intact."""
        self._file.verify()

    @cached_property
    def slices(self) -> dict[str, list[int]]:
        """The row indices of each non-empty slice, by name."""
        return get_slice_indices([row.category for row in self.rows], [row.mask_percent for row in self.rows])

    @property
    def labels(self) -> dict[str, Label]:
        """Every row's label, by id."""
        return {row.id: Label(row.category, row.category_source) for row in self.rows}

    @cached_property
    def worker_count(self) -> int:
        """The number of threads that can process these images within the memory limit."""
        return get_worker_count(max(row.width * row.height for row in self.rows))

    def find_row(self, id_: str) -> DatasetRow | None:
        """Return the row whose id is exactly `id_`, or None."""
        return self.rows[self._index_by_id[id_]] if id_ in self._index_by_id else None

    def read_photo_png(self, row: DatasetRow) -> bytes:
        """Return the photo of `row` as a PNG."""
        return self._file.read_png(self._index_by_id[row.id], "image")

    def read_mask_png(self, row: DatasetRow) -> bytes:
        """Return the mask of `row` as a PNG of 0 and 255."""
        return self._file.read_png(self._index_by_id[row.id], "mask")

    def read_photo(self, row: DatasetRow) -> RgbImage:
        """Return the photo of `row`, as `uint8` of shape (row.height, row.width, 3)."""
        return decode_image(self.read_photo_png(row))

    def read_mask(self, row: DatasetRow) -> Mask:
        """Return the mask of `row`, of shape (row.height, row.width), true where pixels are to be replaced."""
        return decode_mask(self.read_mask_png(row))
