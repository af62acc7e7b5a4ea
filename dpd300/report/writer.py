"""Assembling a report's tables and figures, and writing their files."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from matplotlib.figure import Figure

from dpd300.dataset.parquet import PublicDataset
from dpd300.errors import BenchmarkError
from dpd300.protocol import Leaderboard
from dpd300.report.citation import read_bibtex
from dpd300.report.figures.canvas import render_figure
from dpd300.report.figures.grids import EntryOutputs, GridPlotter, GroundTruthReader
from dpd300.report.figures.intruders import plot_intruder_distribution
from dpd300.report.figures.plots import plot_methods_by_metric, plot_metrics_by_mask_size
from dpd300.report.html import RenderedFigure, render_page
from dpd300.report.latex import render_document, render_table
from dpd300.report.output_directory import replace_report
from dpd300.report.published_scores import build_published_table
from dpd300.report.tables import build_category_table, build_slice_table, encode_leaderboard_csv

_PAGE_FILENAME = "index.html"
_BIBLIOGRAPHY_STEM = "dpd300"


def write_report_files(
    output_directory: Path,
    leaderboard: Leaderboard,
    *,
    dataset: PublicDataset | None = None,
    outputs: Mapping[str, EntryOutputs] = frozendict(),
    read_ground_truth: GroundTruthReader | None = None,
) -> Path:
    """Write a report, and return the path of its HTML page.

    Args:
        output_directory: Receives the files, which replace those of any earlier report.
        leaderboard: The scores for the tables and for Figures 6 and 8.
        dataset: The dataset that was scored. Adds Figure 2.
        outputs: Outputs and per-image scores, by entry id. Adds Figures 7 and 9, and requires `dataset`.
        read_ground_truth: Adds a row of ground truth to Figures 7 and 9.

    Raises:
        BenchmarkError: `leaderboard` has no entries or belongs to another dataset, or the files cannot be written.
        ValueError: `outputs` was passed without `dataset`.
    """
    fingerprint = leaderboard["benchmark"]["fingerprint"]
    if dataset and dataset.manifest.fingerprint != fingerprint:
        raise BenchmarkError(
            f"The scores are from another benchmark (fingerprint {fingerprint}) than the one in "
            f"{dataset.workspace.home} ({dataset.manifest.fingerprint})."
        )
    if outputs and not dataset:
        raise ValueError("`outputs` requires `dataset`")
    all_tables = {
        "table1": build_slice_table(leaderboard),
        "table2": build_category_table(leaderboard),
        "reported": build_published_table(),
    }
    tables = {stem: table for stem, table in all_tables.items() if table.rows}
    files = {
        "scores.csv": encode_leaderboard_csv(leaderboard),
        "tables.tex": render_document(tables, _BIBLIOGRAPHY_STEM).encode(),
        f"{_BIBLIOGRAPHY_STEM}.bib": read_bibtex().encode(),
    }
    for stem, table in tables.items():
        files |= {f"{stem}.csv": table.to_csv(), f"{stem}.tex": render_table(table, f"dpd300-{stem}").encode()}
    figures = {}
    for stem, figure in _iter_figures(leaderboard, dataset, outputs, read_ground_truth):
        figures[stem] = RenderedFigure(figure.get_suptitle(), figure.get_supxlabel(), render_figure(figure, "png"))
        files |= {f"{stem}.png": figures[stem].png, f"{stem}.pdf": render_figure(figure, "pdf")}
    replace_report(output_directory, files | {_PAGE_FILENAME: render_page(leaderboard, tables, figures).encode()})
    return output_directory / _PAGE_FILENAME


def _iter_figures(
    leaderboard: Leaderboard,
    dataset: PublicDataset | None,
    outputs: Mapping[str, EntryOutputs],
    read_ground_truth: GroundTruthReader | None,
) -> Iterator[tuple[str, Figure]]:
    """Yield each figure with the stem of its files."""
    if dataset:
        yield "figure2", plot_intruder_distribution(dataset)
    yield "figure6", plot_methods_by_metric(leaderboard)
    yield "figure8", plot_metrics_by_mask_size(leaderboard)
    if dataset and outputs:
        plotter = GridPlotter(leaderboard, dataset, outputs, read_ground_truth)
        yield "figure7", plotter.plot_examples()
        yield "figure9", plotter.plot_failures()
