"""Export of the public dataset as PNG files and a CSV of labels."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dpd300.dataset.parquet import DatasetRow, EncodedRow, PublicDataset
from dpd300.errors import BenchmarkError
from dpd300.io.atomic_write import write_atomically
from dpd300.io.csv_export import encode_csv
from dpd300.io.images import MAX_PIXELS, encode_png, stretch_image
from dpd300.runtime.parallel import map_in_parallel


def iter_export_files(
    dataset: PublicDataset, rows: Sequence[DatasetRow], size: int | None = None
) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of `categories.csv`, and then of each row's `images/ID.png` and `masks/ID.png`.

    Args:
        dataset: The dataset to export.
        rows: The rows of `dataset` to include.
        size: The width and height, in pixels, to stretch every photo and mask to. None keeps their own sizes.
    """

    def encode_row(row: DatasetRow) -> EncodedRow:
        if size is None:
            return EncodedRow(row, dataset.read_photo_png(row), dataset.read_mask_png(row))
        photo = stretch_image(dataset.read_photo(row), (size, size))
        mask = stretch_image(dataset.read_mask(row), (size, size))
        return EncodedRow(row, encode_png(photo), encode_png(mask))

    records = [(row.id, row.category, row.category_source, dataset.manifest.name) for row in rows]
    yield "categories.csv", encode_csv([("id", "category", "category_source", "benchmark"), *records])
    for row, photo_png, mask_png in map_in_parallel(encode_row, rows, stage="Exporting", workers=dataset.worker_count):
        yield f"images/{row.id}.png", photo_png
        yield f"masks/{row.id}.png", mask_png


def export_dataset(dataset: PublicDataset, output_directory: Path, *, size: int | None = None) -> None:
    """Write `images/`, `masks/` and `categories.csv`.

    Args:
        dataset: The dataset to export.
        output_directory: The destination, which is created if necessary.
        size: The width and height, from 1 to 8,000 pixels, to stretch every photo and mask to. None keeps their own.

    Raises:
        BenchmarkError: `size` is out of range, or `output_directory` already contains an export.
    """
    if size is not None and (size < 1 or size * size > MAX_PIXELS):
        raise BenchmarkError(f"--size must be from 1 to {int(MAX_PIXELS**0.5)}, got {size}")
    # Images of another benchmark would be mixed with this one's, and a corrected categories.csv would be overwritten.
    if existing_names := [name for name in ("images", "masks", "categories.csv") if (output_directory / name).exists()]:
        raise BenchmarkError(f"{output_directory} already has {', '.join(existing_names)}; export to a new directory")
    for name, content in iter_export_files(dataset, dataset.rows, size):
        write_atomically(output_directory / name, content, sync=False)
