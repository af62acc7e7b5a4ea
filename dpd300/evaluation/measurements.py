"""Per-image scores and features. They are derived from the ground truth, so a server never exposes them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self, cast

import numpy as np
from numpy.typing import NDArray

from dpd300.dataset.parquet import DatasetRow
from dpd300.io.atomic_write import replace_atomically
from dpd300.io.csv_export import encode_csv
from dpd300.manifest import Manifest
from dpd300.protocol import READING_NOTES, ReadingFlags, StoredReadingFlags, get_reading_flags

type ImageScores = dict[str, NDArray[np.float64]]
"""By metric key, an array of shape (images,)."""


@dataclass(frozen=True)
class Measurements:
    """The measurements of one submission, in row order. They suffice to score any slice, also after relabelling."""

    scores: ImageScores
    features: NDArray[np.float32]
    """The outputs' Inception features, of shape (images, 2048)."""
    reading: ReadingFlags
    """The options that the submission was read with."""

    def save(self, path: Path) -> None:
        """Write the `.npz` file `path` atomically."""
        flags = {key: np.array(is_set) for key, is_set in self.reading.items()}
        with replace_atomically(path) as temporary_path, temporary_path.open("wb") as file:
            np.savez(file, allow_pickle=False, features=self.features, **flags, **self.scores)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read the file that `save` wrote to `path`."""
        with np.load(path) as arrays:
            flags = cast(StoredReadingFlags, {key: bool(arrays[key]) for key in READING_NOTES if key in arrays})
            return cls(load_image_scores(path), arrays["features"], get_reading_flags(flags))

    def to_csv(self, rows: list[DatasetRow], manifest: Manifest) -> bytes:
        """Return a CSV file with the scores of each of `rows`, which are all the rows of the benchmark `manifest`."""
        scores_by_row = np.column_stack(list(self.scores.values())).tolist()
        records = [
            (row.id, row.category, row.mask_percent, *row_scores, *self.reading.values(), manifest.name)
            for row, row_scores in zip(rows, scores_by_row, strict=True)
        ]
        return encode_csv([("id", "category", "mask_percent", *self.scores, *self.reading, "benchmark"), *records])


def load_image_scores(path: Path) -> ImageScores:
    """Read only the scores from the measurements at `path`. The features are 250 times as large."""
    with np.load(path) as arrays:
        return {key: arrays[key] for key in arrays if key not in ("features", *READING_NOTES)}
