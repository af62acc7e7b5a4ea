"""The format-independent model of a table, from which HTML, CSV and LaTeX are rendered."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from dpd300.io.csv_export import encode_csv
from dpd300.metrics.registry import MISSING_VALUE_TEXT, Metric


class Cell(NamedTuple):
    """A formatted name, label or score."""

    text: str
    is_best: bool = False
    bounds: Sequence[str] = ()
    """The formatted lower and upper bounds of the score's interval, if it has one."""

    @property
    def interval_text(self) -> str:
        return f"[{', '.join(self.bounds)}]" if self.bounds else ""


@dataclass(frozen=True)
class Table:
    """Formatted scores. Consecutive rows with equal labels form a group, within which the best scores are marked."""

    title: str
    label_headings: list[str]
    metrics: list[Metric]
    rows: list[list[str]]
    """Each is a method's name, a label for each of `label_headings`, and a score for each of `metrics`."""
    note: str
    intervals: Mapping[tuple[int, Metric], Sequence[str]] = frozendict()
    """The formatted lower and upper bounds, by row index and metric."""

    @property
    def headings(self) -> list[str]:
        return ["Method", *self.label_headings, *(metric.heading for metric in self.metrics)]

    @property
    def first_score_column(self) -> int:
        """The index of the first score column."""
        return 1 + len(self.label_headings)

    def iter_row_groups(self) -> Iterator[list[list[Cell]]]:
        """Yield each group's rows as cells. Every score that equals the best after rounding is marked."""
        score_columns = list(enumerate(self.metrics, self.first_score_column))
        for _, indexed_rows in groupby(enumerate(self.rows), lambda item: item[1][1 : self.first_score_column]):
            rows_by_index = dict(indexed_rows)
            best_scores = {
                column: _find_best_score(metric, [row[column] for row in rows_by_index.values()])
                for column, metric in score_columns
            }
            yield [
                [Cell(text) for text in row[: self.first_score_column]]
                + [
                    Cell(row[column], row[column] == best_scores[column], self.intervals.get((row_index, metric), ()))
                    for column, metric in score_columns
                ]
                for row_index, row in rows_by_index.items()
            ]

    def to_csv(self) -> bytes:
        """Encode the rows as displayed, each followed by its interval bounds and the note."""
        interval_metrics = [metric for metric in self.metrics if metric in {metric for _, metric in self.intervals}]
        bound_headings = [f"{metric.label} {bound}" for metric in interval_metrics for bound in ("low", "high")]
        records: list[Sequence[object]] = [[*self.headings, *bound_headings, "Note"]]
        missing_bounds = MISSING_VALUE_TEXT, MISSING_VALUE_TEXT
        for row_index, row in enumerate(self.rows):
            bounds = [*self.intervals.get((row_index, metric), missing_bounds) for metric in interval_metrics]
            # `encode_csv` would escape a negative score as a spreadsheet formula if it were a string.
            values = [
                None if text == MISSING_VALUE_TEXT else Decimal(text)
                for text in row[self.first_score_column :] + bounds
            ]
            records.append([*row[: self.first_score_column], *values, self.note])
        return encode_csv(records)


def _find_best_score(metric: Metric, scores: list[str]) -> str | None:
    present_scores = (text for text in scores if text != MISSING_VALUE_TEXT)
    return min(present_scores, key=lambda text: metric.get_sort_key(float(text)), default=None)
