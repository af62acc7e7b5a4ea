"""The format of the public dataset's Parquet file, and its verification.

The checksum is stored in the file's own footer, so that a download, a backup or a copy on the Hub can be verified
with nothing but the manifest.
"""

import hashlib
import io
import json
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL.PngImagePlugin import PngImageFile

from dpd300.errors import BenchmarkError, DamagedDataError
from dpd300.io.atomic_write import replace_atomically
from dpd300.io.images import decode_mask
from dpd300.manifest import Manifest, compute_labels_revision
from dpd300.protocol import CATEGORIES

type Record = dict[str, Any]
"""One row's values by column name, as they are stored."""

# A column is a pair of its Arrow type and the `datasets` feature that decodes it.
_IMAGE_COLUMN = pa.struct({"bytes": pa.binary(), "path": pa.string()}), {"_type": "Image"}
_STRING_COLUMN = pa.string(), {"_type": "Value", "dtype": "string"}
_INT32_COLUMN = pa.int32(), {"_type": "Value", "dtype": "int32"}
_COLUMNS = frozendict(
    id=_STRING_COLUMN,
    image=_IMAGE_COLUMN,
    mask=_IMAGE_COLUMN,
    category=(pa.int64(), {"_type": "ClassLabel", "names": CATEGORIES}),
    category_source=_STRING_COLUMN,
    mask_percent=(pa.float64(), {"_type": "Value", "dtype": "float64"}),
    width=_INT32_COLUMN,
    height=_INT32_COLUMN,
    benchmark=_STRING_COLUMN,
)
_IMAGE_COLUMN_NAMES = ("image", "mask")
_METADATA_COLUMN_NAMES = tuple(name for name in _COLUMNS if name not in _IMAGE_COLUMN_NAMES)
_SCHEMA = pa.schema(
    {name: arrow_type for name, (arrow_type, _) in _COLUMNS.items()},
    metadata={"huggingface": json.dumps({"info": {"features": {name: pair[1] for name, pair in _COLUMNS.items()}}})},
)
_CHECKSUM_KEY = b"dpd300_sha256"


def write_data_file(path: Path, manifest: Manifest, records: Iterable[Record]) -> None:
    """Write `records` atomically to `path`, with a checksum of them and of the fingerprint in `manifest`.

    Each record is its own row group, so that one image can be read without the others.
    """
    hasher = hashlib.sha256(manifest.fingerprint.encode())
    writer_options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    with (
        replace_atomically(path) as temporary_path,
        pq.ParquetWriter(temporary_path, _SCHEMA, **writer_options) as writer,
    ):
        for record in records:
            writer.write_batch(pa.RecordBatch.from_pylist([record], _SCHEMA))
            hasher.update(_hash_row(record, [record[name]["bytes"] for name in _IMAGE_COLUMN_NAMES]))
        writer.add_key_value_metadata({_CHECKSUM_KEY: hasher.hexdigest()})


def verify_data_file(path: Path, manifest: Manifest, *, display_name: str = "") -> None:
    """Raise `DamagedDataError` unless the file at `path` is the intact data file of `manifest`.

    The error message calls the file `display_name`, which defaults to `path`. The file is closed afterwards.
    """
    with closing(DataFile(path, manifest, display_name=display_name)) as file:
        file.verify()


class DataFile:
    """An open data file. It is thread-safe, and every method raises `DamagedDataError` if what it reads is damaged.

    Attributes:
        records: Each row's values, without the `image` and `mask` columns.
    """

    def __init__(self, path: Path, manifest: Manifest, *, display_name: str = "") -> None:
        """Open the file at `path`, and check its labels against `manifest`. Errors call it `display_name` or `path`."""
        self._manifest = manifest
        self._display_name = display_name or str(path)
        self._lock = threading.Lock()
        with self._translate_errors():
            self._file = pq.ParquetFile(path, pre_buffer=False)
            try:
                self.records: list[Record] = self._file.read(_METADATA_COLUMN_NAMES, use_threads=False).to_pylist()
                self._check_records()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        """Close the file. Windows cannot replace or delete it until then."""
        self._file.close()

    def read_png(self, row_index: int, column_name: str) -> bytes:
        """Return the PNG in the column "image" or "mask" of the row at `row_index`, after checking its CRCs."""
        with self._translate_errors():
            with self._lock:
                table = self._file.read_row_group(row_index, [column_name], use_threads=False)
            png: bytes = table[column_name][0].as_py()["bytes"]
            image, record = PngImageFile(io.BytesIO(png)), self.records[row_index]
            if image.size != (record["width"], record["height"]):
                raise ValueError(f"the {column_name} of id {record['id']} does not have its row's size")
            image.verify()
            return png

    def verify(self) -> None:
        """Read every row, and compare the checksum.

        Release 0.1.0 stored none. In its files, the CRCs of the PNGs and the manifest's `labels_revision` cover
        everything but the ids and `mask_percent`, which is recomputed.
        """
        with self._translate_errors():
            stored_checksum = self._file.metadata.metadata.get(_CHECKSUM_KEY)
            hasher = hashlib.sha256(self._manifest.fingerprint.encode())
            for row_index, record in enumerate(self.records):
                photo_png, mask_png = (self.read_png(row_index, name) for name in _IMAGE_COLUMN_NAMES)
                hasher.update(_hash_row(record, [photo_png, mask_png]))
                if not stored_checksum and not np.isclose(100 * decode_mask(mask_png).mean(), record["mask_percent"]):
                    raise ValueError(f"the mask_percent of id {record['id']} does not match its mask")
            if stored_checksum and stored_checksum != hasher.hexdigest().encode():
                raise ValueError("its checksum does not match")

    def _check_records(self) -> None:
        labels = [(CATEGORIES[record["category"]], record["category_source"]) for record in self.records]
        if compute_labels_revision(self._manifest.name, labels) != self._manifest.labels_revision:
            raise ValueError("its labels are not those of the manifest")
        # Ids become file names, and a file downloaded from a server is untrusted.
        if any(record["id"] != Path(record["id"]).name or "\\" in record["id"] for record in self.records):
            raise ValueError("it has an id that is not a file name")

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except DamagedDataError, PermissionError:
            raise
        except (BenchmarkError, pa.ArrowException, OSError, LookupError, SyntaxError, TypeError, ValueError) as error:
            cause = "" if isinstance(error, FileNotFoundError) else f" ({' '.join(str(error).split())})"
            raise DamagedDataError(
                f"{self._display_name} is missing or damaged{cause}; build or download it again."
            ) from error


def _hash_row(record: Record, pngs: Sequence[bytes]) -> bytes:
    hasher = hashlib.sha256(json.dumps([record[name] for name in _METADATA_COLUMN_NAMES]).encode())
    for png in pngs:
        hasher.update(png)
    return hasher.digest()
