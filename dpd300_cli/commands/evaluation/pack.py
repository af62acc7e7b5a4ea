"""`dpd300 pack`."""

from dataclasses import asdict
from pathlib import Path

import dpd300
from dpd300.evaluation.reading_options import ReadingOptions
from dpd300_cli.command_group import CommandGroup
from dpd300_cli.options.submission import add_reading_options, add_submission_argument
lazy from dpd300.text import format_count


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command(
        "pack", "Check a submission and write it as a clean zip. Needs only the public data.", _pack_submission
    )
    add_submission_argument(parser)
    add_reading_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="ZIP")


def _pack_submission(*, submission: Path, reading: ReadingOptions, out: Path) -> None:
    image_count = dpd300.pack(submission, out, **asdict(reading))
    print(f"Wrote {format_count(image_count, 'image')} to {out}")
