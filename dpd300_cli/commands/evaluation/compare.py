"""`dpd300 compare`."""

from dataclasses import asdict
from pathlib import Path

import dpd300
from dpd300.evaluation.reading_options import ReadingOptions
from dpd300_cli.command_group import CommandGroup
from dpd300_cli.options.scoring import add_json_option, add_lpips_option
from dpd300_cli.options.submission import SUBMISSION_HELP, add_reading_options
lazy from dpd300.evaluation.comparison import Comparison
lazy from dpd300.manifest import get_caveats
lazy from dpd300.metrics.registry import METRICS
lazy from dpd300.protocol import get_reading_notes
lazy from dpd300.report import comparison_text
lazy from dpd300_cli.output import print_benchmark_heading, print_json, print_notes, print_table


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command(
        "compare", "Compare two submissions image by image, and say whether one is better.", _compare_submissions
    )
    parser.add_argument("a", type=Path, metavar="A", help=SUBMISSION_HELP)
    parser.add_argument("b", type=Path, metavar="B", help="another")
    add_reading_options(parser)
    add_lpips_option(parser)
    add_json_option(parser)


def _compare_submissions(*, a: Path, b: Path, reading: ReadingOptions, lpips: bool, as_json: bool) -> None:
    comparison = dpd300.compare(a, b, **asdict(reading), lpips=lpips)
    if as_json:
        print_json(comparison)
    else:
        print(f"A: {a}\nB: {b}")
        _print_comparison(comparison)


def _print_comparison(comparison: Comparison) -> None:
    rows = [
        (
            f"{name} (n = {compared_slice['n']})",
            METRICS[key].heading,
            *comparison_text.format_difference(key, difference),
        )
        for name, compared_slice in comparison["slices"].items()
        for key, difference in compared_slice["metrics"].items()
    ]
    print_benchmark_heading(comparison)
    print_table(("Slice", "Metric", *comparison_text.COLUMN_HEADINGS), rows, text_column_count=2)
    verdict = comparison_text.format_overall_verdict(comparison)
    # The command reads both submissions with the same options.
    reading_notes = get_reading_notes(comparison["reading"]["a"])
    print_notes([verdict, comparison_text.MULTIPLE_TESTS_NOTE, *get_caveats(comparison), *reading_notes])
