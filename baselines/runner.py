"""Running a method over the dataset, and recording how its outputs were produced."""

import io
import json
from contextlib import suppress
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo
from pydantic import BaseModel, ConfigDict, JsonValue

from baselines.loader import LoadedMethod
from dpd300.dataset.parquet import DatasetRow, PublicDataset
from dpd300.errors import BenchmarkError
from dpd300.io.atomic_write import write_atomically
from dpd300.io.images import RgbImage, encode_png
from dpd300.runtime.parallel import map_in_parallel

# Submissions are read without their dotfiles, so this file is not scored.
_RUN_RECORD_FILENAME = ".run.json"


class RunRecord(BaseModel):
    """The content of `.run.json`. The method's options are extra keys, and a key that does not apply is omitted."""

    method: JsonValue
    """The method's name. If a user's function is given an option called `method`, this is that option's value."""
    source_sha256: str | None = None
    """The hash of the module that defines a user's function."""
    seed: int | None = None
    weights_sha256: dict[str, str] | None = None
    """The hash of each weight file, by file name."""
    fingerprint: str
    """The fingerprint of the benchmark."""

    model_config = ConfigDict(frozen=True, extra="allow")


def run_method(
    method: LoadedMethod, dataset: PublicDataset, output_root: Path, *, workers: int | None = None
) -> tuple[Path, int]:
    """Write `output_root/METHOD/ID.png` for each row of `dataset` that has no output yet.

    Args:
        method: The method to run.
        dataset: The photos and masks.
        output_root: The parent of the method's output directory. Both are created if necessary.
        workers: The number of threads. The default is one for each core if `method` is thread-safe, and otherwise 1.

    Returns:
        The method's output directory, and the number of images written.

    Raises:
        BenchmarkError: The output directory holds images from a different run.
    """
    output_directory = output_root / method.name
    record = RunRecord.model_validate(method.origin | {"fingerprint": dataset.manifest.fingerprint})
    _prepare_output_directory(output_directory, record)
    workers = workers or (dataset.worker_count if method.is_thread_safe else 1)

    def write_output(row: DatasetRow) -> None:
        output = method.inpaint(dataset.read_photo(row), dataset.read_mask(row))
        write_atomically(output_directory / f"{row.id}.png", encode_png(output))

    pending_rows = [row for row in dataset.rows if not (output_directory / f"{row.id}.png").exists()]
    return output_directory, len(list(map_in_parallel(write_output, pending_rows, stage=method.name, workers=workers)))


def encode_png_with_origin(image: RgbImage, method: LoadedMethod) -> bytes:
    """Return the (H, W, 3) `uint8` `image` as a PNG whose `Comment` holds the origin of `method`, as JSON."""
    metadata, buffer = PngInfo(), io.BytesIO()
    metadata.add_text("Comment", json.dumps(method.origin))
    Image.fromarray(image).save(buffer, "PNG", pnginfo=metadata, compress_level=1)
    return buffer.getvalue()


def _prepare_output_directory(directory: Path, record: RunRecord) -> None:
    """Store `record`, or check it when resuming. Another run's outputs have the same names, and would be scored too."""
    path = directory / _RUN_RECORD_FILENAME
    with suppress(FileNotFoundError, ValueError):
        if RunRecord.model_validate(json.loads(path.read_bytes())) == record:
            return
    if any(directory.glob("*.png")):
        raise BenchmarkError(
            f"{directory} holds images from another benchmark, or from other code, weights or options; "
            "remove it or give another --out"
        )
    # Unlike pydantic's encoder, `json` preserves every value that `--set` accepts, such as Infinity.
    write_atomically(path, json.dumps(record.model_dump(exclude_unset=True)).encode())
