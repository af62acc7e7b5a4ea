"""`dpd300 score`."""

from dataclasses import asdict
from pathlib import Path

import dpd300
from dpd300.evaluation.reading_options import ReadingOptions
from dpd300_cli.command_group import CommandGroup
from dpd300_cli.options.scoring import add_json_option, add_lpips_option
from dpd300_cli.options.submission import add_reading_options, add_submission_argument
lazy from dpd300_cli.output import print_json, print_result


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command("score", "Score a submission against the local ground truth.", _score_submission)
    add_submission_argument(parser)
    add_reading_options(parser)
    add_lpips_option(parser)
    add_json_option(parser)
    parser.add_argument("--per-image", type=Path, metavar="CSV", help="also write each image's scores")


def _score_submission(
    *, submission: Path, reading: ReadingOptions, lpips: bool, as_json: bool, per_image: Path | None
) -> None:
    result = dpd300.score(submission, **asdict(reading), lpips=lpips, per_image=per_image)
    if as_json:
        print_json(result)
    else:
        print_result(result)
