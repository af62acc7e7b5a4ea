"""A leaderboard's scores as the paper's Tables 1 and 2, and in full as CSV."""

from collections.abc import Sequence

from dpd300.errors import BenchmarkError
from dpd300.io.csv_export import encode_csv
from dpd300.metrics.registry import MISSING_VALUE_TEXT, Metric, get_present_metrics, rank_entries
from dpd300.protocol import (
    CATEGORIES,
    MASK_BINS,
    MIN_IMAGES,
    SLICES,
    SSIM_WINDOW,
    Leaderboard,
    get_reading_flags,
    get_reading_notes,
)
from dpd300.report.citation import read_bibtex
from dpd300.report.formatting import (
    INTERVALS_NOTE,
    assign_display_names,
    format_mask_range,
    format_notes,
    format_split,
    list_caveats,
)
from dpd300.report.latex import render_table
from dpd300.report.table_model import Table
from dpd300.text import sanitize_line

_PROTOCOL_NOTE = (
    f"Outputs are scored in 8-bit RGB at each photo's own size; SSIM has a Gaussian {SSIM_WINDOW}×{SSIM_WINDOW} "
    "window, and hole metrics cover only the mask. FID falls as n grows."
)
# They follow the columns of release 0.1.0, whose positions must not change.
_LATER_READING_KEYS = "pasted", "cropped", "mismatch_allowed"


def build_slice_table(leaderboard: Leaderboard, slice_name: str = "all") -> Table:
    """Build Table 1: the entries of `leaderboard`, ranked by FID on `slice_name`, an item of `SLICES`.

    Raises:
        BenchmarkError: No entry has scores on that slice.
    """
    if slice_name in MASK_BINS:
        description = f"images with {format_mask_range(slice_name)}% masked{_format_split_suffix(leaderboard)}"
    elif slice_name in CATEGORIES:
        description = f"images with {slice_name} intruders{_format_split_suffix(leaderboard)}"
    else:
        description = format_split(leaderboard)
    table = _build_score_table(leaderboard, [slice_name], f"Scores on {description}")
    if not table.rows:
        raise BenchmarkError(f"No entry has scores on the slice {slice_name!r}; choose another, such as 'all'.")
    return table


def build_category_table(leaderboard: Leaderboard) -> Table:
    """Build Table 2: the entries of `leaderboard`, ranked within each category. It may have no rows."""
    title = f"Scores by the intruder's category{_format_split_suffix(leaderboard)}"
    return _build_score_table(leaderboard, CATEGORIES, title, slice_heading="Category")


def format_latex_table(leaderboard: Leaderboard, slice_name: str = "all") -> str:
    r"""Render Table 1 of `leaderboard` on `slice_name` as LaTeX, followed by the BibTeX entry inside `\iffalse`."""
    latex = render_table(build_slice_table(leaderboard, slice_name), f"dpd300-{slice_name}")
    return f"{latex}\n% For the .bib file:\n\\iffalse\n{read_bibtex()}\\fi\n"


def encode_leaderboard_csv(leaderboard: Leaderboard) -> bytes:
    """Encode `leaderboard` with one record for each entry and slice. It neither rounds nor scales the scores."""
    metrics = get_present_metrics(leaderboard["entries"])
    benchmark, protocol = leaderboard["benchmark"], leaderboard["protocol"]
    provenance = {
        "benchmark": benchmark["name"],
        "fingerprint": benchmark["fingerprint"],
        "protocol_version": protocol["version"],
        "features": protocol["features"],
    }
    score_headings = [key + suffix for key in metrics for suffix in ("", "_low", "_high")]
    records: list[Sequence[object]] = [
        (
            "id",
            "name",
            "kind",
            "resized",
            "slice",
            "n",
            *score_headings,
            *provenance,
            "note",
            "share",
            *_LATER_READING_KEYS,
        )
    ]
    for entry in rank_entries(leaderboard["entries"]):
        entry_fields = entry["id"], entry["name"], entry["kind"], entry["resized"]
        note = " ".join(list_caveats(leaderboard) + get_reading_notes(entry))
        flags = dict(get_reading_flags(entry))
        last_fields = note, leaderboard.get("share", "all"), *(flags[key] for key in _LATER_READING_KEYS)
        for slice_name in filter(entry["slices"].__contains__, SLICES):
            scores, intervals = entry["slices"][slice_name], entry["intervals"].get(slice_name, {})
            values = [*(scores.get(key), *(intervals.get(key) or (None, None))) for key in metrics]
            records.append((*entry_fields, slice_name, scores["n"], *values, *provenance.values(), *last_fields))
    return encode_csv([sanitize_line(cell) if isinstance(cell, str) else cell for cell in record] for record in records)


def _format_split_suffix(leaderboard: Leaderboard) -> str:
    return "" if leaderboard.get("share", "all") == "all" else f", in {format_split(leaderboard)}"


def _build_score_table(
    leaderboard: Leaderboard, slice_names: Sequence[str], title: str, slice_heading: str = ""
) -> Table:
    """Build one row group for each of `slice_names`. A non-empty `slice_heading` adds a column of slice names."""
    names_by_object_id = {id(entry): name for name, entry in assign_display_names(leaderboard).items()}
    metrics = get_present_metrics(leaderboard["entries"])
    rows: list[list[str]] = []
    intervals: dict[tuple[int, Metric], list[str]] = {}
    for slice_name in slice_names:
        slice_entries = (entry for entry in leaderboard["entries"] if slice_name in entry["slices"])
        for entry in rank_entries(slice_entries, "fid", slice_name):
            scores, entry_intervals = entry["slices"][slice_name], entry["intervals"].get(slice_name, {})
            intervals |= {
                (len(rows), metric): list(map(metric.format_value, entry_intervals[key]))
                for key, metric in metrics.items()
                if entry_intervals.get(key)
            }
            labels = [names_by_object_id[id(entry)], *([slice_name] if slice_heading else []), f"{scores['n']:.0f}"]
            rows.append(labels + [metric.format_value(scores.get(key)) for key, metric in metrics.items()])
    legend = ["Best in bold."]
    if intervals:
        legend.append(INTERVALS_NOTE)
    if any(MISSING_VALUE_TEXT in row for row in rows):
        legend.append(f"A dash is not measured, or withheld by a public server; FID and KID need {MIN_IMAGES} images.")
    note = " ".join([*legend, _PROTOCOL_NOTE, *format_notes(leaderboard, leaderboard["entries"])])
    label_headings = [slice_heading, "n"] if slice_heading else ["n"]
    return Table(title, label_headings, list(metrics.values()), rows, note, intervals)
