"""Options for running or reaching a server."""

import os
from argparse import ArgumentParser

from dpd300_cli.options.parsing import parse_positive_int
from dpd300_cli.options.scoring import add_lpips_option
from eval_server import limits


def add_key_option(parser: ArgumentParser) -> None:
    """Add `key` to `parser`."""
    parser.add_argument(
        "--key", default=os.environ.get("DPD300_KEY"), help="your key for that server (default: DPD300_KEY)"
    )


def add_server_options(parser: ArgumentParser) -> None:
    """Add `open_photos`, `approve_teams`, `daily_limit`, `contact` and `lpips` to `parser`."""
    parser.add_argument(
        "--open-photos", action="store_true", help="let anyone see and download the photos of a public server"
    )
    parser.add_argument("--approve-teams", action="store_true", help="a Hugging Face sign-in waits for `admin approve`")
    parser.add_argument(
        "--daily-limit",
        type=parse_positive_int,
        default=limits.DEFAULT_DAILY_LIMIT,
        metavar="N",
        help="for each team (default: %(default)s)",
    )
    parser.add_argument(
        "--contact", default="", metavar="ADDRESS", help="the organiser's email address or URL, shown to teams"
    )
    add_lpips_option(parser)
