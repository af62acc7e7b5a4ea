"""`dpd300 check`."""

from dataclasses import asdict
from pathlib import Path

import dpd300
from dpd300.evaluation.reading_options import ReadingOptions
from dpd300_cli.command_group import CommandGroup
from dpd300_cli.options.submission import add_reading_options, add_submission_argument
lazy from dpd300.text import format_count


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command(
        "check", "Check that a submission can be scored. Needs only the public data.", _check_submission
    )
    add_submission_argument(parser)
    add_reading_options(parser)


def _check_submission(*, submission: Path, reading: ReadingOptions) -> None:
    image_count = dpd300.check(submission, **asdict(reading))
    print(f"{submission} is ready to score: {format_count(image_count, 'image')}")
