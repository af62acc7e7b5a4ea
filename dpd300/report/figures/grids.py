"""Figures 7 and 9: grids with a column for each image, and rows for the photo, the mask and each method's output."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from dpd300.dataset.parquet import DatasetRow, PublicDataset
from dpd300.evaluation.measurements import ImageScores
from dpd300.evaluation.submission import Submission
from dpd300.io.images import Mask, RgbImage
from dpd300.metrics.registry import METRICS
from dpd300.protocol import CATEGORIES, Leaderboard
from dpd300.report.figures.canvas import (
    create_figure,
    get_plain_text_properties,
    replace_missing_glyphs,
    select_top_entries,
)
from dpd300.report.formatting import format_notes, truncate_middle
from dpd300.text import format_count, sanitize_line

type GroundTruthReader = Callable[[DatasetRow], RgbImage]

COLUMN_COUNT = 6
MAX_METHODS = 20
_FAILURE_METRIC_KEY = "hole_psnr"
_TILE_WIDTH_INCHES = 1.6
_TILE_WIDTH_PIXELS = 320
_TILE_BORDER_PIXELS = 3
_MAX_ID_LENGTH = 16


class EntryOutputs(NamedTuple):
    """An entry's outputs, and their scores in the dataset's row order."""

    submission: Submission
    image_scores: ImageScores


class _TileStrip(NamedTuple):
    """One row of the grid."""

    label: str
    tiles: list[RgbImage]


def select_example_rows(rows: list[DatasetRow]) -> list[DatasetRow]:
    """Select up to `COLUMN_COUNT` of the non-empty `rows`, at evenly spaced mask-size quantiles of each category."""
    sorted_rows = sorted(rows, key=lambda row: row.mask_percent)
    groups = [group for category in CATEGORIES if (group := [row for row in sorted_rows if row.category == category])]
    count_per_group = COLUMN_COUNT // len(groups)
    selected_rows = (
        group[int((index + 0.5) * len(group) / count_per_group)] for group in groups for index in range(count_per_group)
    )
    return list(dict.fromkeys(selected_rows))


def select_hardest_rows(rows: list[DatasetRow], scores_by_method: list[ImageScores]) -> dict[DatasetRow, float]:
    """Map the `COLUMN_COUNT` of `rows` whose best hole PSNR is lowest to that PSNR, in ascending order.

    Each item of `scores_by_method` holds one value per row.
    """
    best_scores = np.max([scores[_FAILURE_METRIC_KEY] for scores in scores_by_method], axis=0)
    return {rows[index]: float(best_scores[index]) for index in np.argsort(best_scores, kind="stable")[:COLUMN_COUNT]}


@dataclass(frozen=True)
class GridPlotter:
    """Plots the `MAX_METHODS` best entries of `leaderboard` that have `outputs`."""

    leaderboard: Leaderboard
    dataset: PublicDataset
    outputs: Mapping[str, EntryOutputs]
    """By entry id."""
    read_ground_truth: GroundTruthReader | None = None
    """None omits the row of ground truth."""

    def plot_examples(self) -> Figure:
        """Plot Figure 7."""
        selection_note = "Images are chosen by category and evenly by rank of mask size, without regard to scores."
        heading_suffixes = dict.fromkeys(select_example_rows(self.dataset.rows), "")
        return self._plot_grid("Each method's outputs", selection_note, heading_suffixes)

    def plot_failures(self) -> Figure:
        """Plot Figure 9."""
        metric, methods = METRICS[_FAILURE_METRIC_KEY], format_count(len(self.outputs), "method")
        best_scores = select_hardest_rows(self.dataset.rows, [scores for _, scores in self.outputs.values()])
        selection_note = f"The images whose best {metric.label} over {methods} is lowest."
        heading_suffixes = {row: f"\nbest {metric.format_value(score)} dB" for row, score in best_scores.items()}
        return self._plot_grid("Where all methods fail", selection_note, heading_suffixes)

    def _plot_grid(self, title: str, selection_note: str, heading_suffixes: dict[DatasetRow, str]) -> Figure:
        """Plot one column for each key of `heading_suffixes`."""
        rows = list(heading_suffixes)
        entries_by_name, truncation_notes = select_top_entries(self.leaderboard, MAX_METHODS, self.outputs)
        aspect_ratio = float(np.clip(median(row.height / row.width for row in rows), 0.5, 1.25))

        def create_tile(pixels: RgbImage | Mask) -> RgbImage:
            size = _TILE_WIDTH_PIXELS, round(_TILE_WIDTH_PIXELS * aspect_ratio)
            image = Image.fromarray(pixels).convert("RGB")
            padded = ImageOps.pad(image, size, Image.Resampling.LANCZOS, color="lightgrey")
            return np.asarray(ImageOps.expand(padded, _TILE_BORDER_PIXELS, "white"))

        readers = {
            "Photo": self.dataset.read_photo,
            "Mask": self.dataset.read_mask,
            "Ground truth": self.read_ground_truth,
        }
        strips = [
            _TileStrip(label, [create_tile(read(row)) for row in rows]) for label, read in readers.items() if read
        ]
        for name, entry in entries_by_name.items():
            tiles = self.outputs[entry["id"]].submission.map_outputs(
                self.dataset, lambda _row, output: create_tile(output), stage="Drawing", rows=rows
            )
            strips.append(_TileStrip(name, list(tiles)))

        headings = [_format_column_heading(row) + suffix for row, suffix in heading_suffixes.items()]
        notes = [*truncation_notes, selection_note, *format_notes(self.leaderboard, entries_by_name.values())]
        return _assemble_grid(title, notes, headings, strips)


def _assemble_grid(title: str, notes: list[str], headings: list[str], strips: list[_TileStrip]) -> Figure:
    tile_height, tile_width, _ = strips[0].tiles[0].shape
    aspect_ratio, grid_width = tile_height / tile_width, _TILE_WIDTH_INCHES * COLUMN_COUNT
    figure = create_figure(title, notes, grid_width, _TILE_WIDTH_INCHES * aspect_ratio * len(strips) + 0.7)
    axes = figure.add_subplot(frame_on=False, anchor="NE")
    # Matplotlib resamples in floating point, so a single image of the full grid could take a gigabyte.
    for index, strip in enumerate(strips):
        axes.imshow(np.hstack(strip.tiles), extent=(0, len(headings), index + 1, index), aspect=aspect_ratio)
    axes.set_ylim(len(strips), 0)
    axes.tick_params(length=0, labelsize=9, labeltop=True, labelbottom=False)
    axes.set_xticks(np.arange(len(headings)) + 0.5, headings, **get_plain_text_properties())
    axes.set_yticks(np.arange(len(strips)) + 0.5, [strip.label for strip in strips], **get_plain_text_properties())
    # Without an explicit renderer, measuring each label would allocate one of the figure's size.
    renderer = RendererAgg(1, 1, figure.dpi)  # type: ignore[no-untyped-call]
    label_width = max(label.get_window_extent(renderer).width for label in axes.get_yticklabels()) / figure.dpi
    figure.set_figwidth(grid_width + label_width + 0.2)
    return figure


def _format_column_heading(row: DatasetRow) -> str:
    display_id = truncate_middle(replace_missing_glyphs(sanitize_line(row.id)), _MAX_ID_LENGTH)
    return f"{display_id}\n{row.category}\n{row.mask_percent:.0f}% masked"
