"""The scores that the paper reports, in a table separate from measured scores."""

import csv
from pathlib import Path

from dpd300.metrics.registry import METRICS, MISSING_VALUE_TEXT
from dpd300.report.citation import format_citation
from dpd300.report.table_model import Table

_NOTE = (
    "Quoted, not measured. The paper does not fix its scoring protocol, so these numbers must not be ranked against "
    "measured ones. Of its Table 1 only these cells were found, and its two tables disagree: the overall PSNR lies "
    "above that of both categories."
)


def build_published_table() -> Table:
    """Return the scores in `reported.csv`, with the digits that the paper prints."""
    lines = Path(__file__).with_name("reported.csv").read_text(encoding="utf-8").splitlines()
    (_, _, _, *metric_keys), *records = csv.reader(lines)
    return Table(
        title="Reported in the paper, not comparable with measured scores",
        label_headings=["Source", "Images"],
        metrics=[METRICS[key] for key in metric_keys],
        rows=[
            [method, source, slice_name, *(score or MISSING_VALUE_TEXT for score in scores)]
            for source, method, slice_name, *scores in records
        ],
        note=f"{_NOTE} From {format_citation()}",
    )
