"""Tables and results on the terminal."""

from collections.abc import Sequence
lazy import json

lazy from dpd300.manifest import get_caveats
lazy from dpd300.metrics.registry import get_present_metrics
lazy from dpd300.protocol import CONFIDENCE, Result, ResultMetadata, get_reading_notes


def print_json(value: object) -> None:
    """Print `value` as indented JSON."""
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]], *, text_column_count: int = 1) -> None:
    """Print `rows` under `headings`. The first `text_column_count` columns are left-aligned, and the rest right."""
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    for row in (headings, *rows):
        cells = (
            cell.ljust(widths[index]) if index < text_column_count else cell.rjust(widths[index])
            for index, cell in enumerate(row)
        )
        print("  ".join(cells).rstrip())


def print_result(result: Result) -> None:
    """Print the scores and intervals of each slice of `result`, with the notes that apply."""
    metrics = get_present_metrics([result])
    rows = []
    for name, scores in result["slices"].items():
        rows.append((name, str(scores["n"]), *(metric.format_value(scores[key]) for key, metric in metrics.items())))
        if intervals := result["intervals"][name]:
            rows.append(("", "", *(metric.format_interval(intervals.get(key)) for key, metric in metrics.items())))
    print_benchmark_heading(result)
    print_table(("Slice", "n", *(metric.heading for metric in metrics.values())), rows)
    print_notes([f"Brackets hold {CONFIDENCE:.0%} intervals.", *get_caveats(result), *get_reading_notes(result)])


def print_benchmark_heading(metadata: ResultMetadata) -> None:
    """Print the benchmark, the protocol version and any challenge split in `metadata`, and a blank line."""
    benchmark = metadata["benchmark"]
    split_name = metadata.get("share", "all")
    split = "" if split_name == "all" else f", {split_name} images only"
    print(f"{benchmark['name']} ({benchmark['fingerprint']}), protocol {metadata['protocol']['version']}{split}\n")


def print_notes(notes: Sequence[str]) -> None:
    """Print a blank line, and each of `notes` on its own line."""
    print("", *notes, sep="\n")
