"""`dpd300 report`."""

from pathlib import Path

from dpd300.errors import BenchmarkError
from dpd300.evaluation.reading_options import ReadingOptions
from dpd300_cli.command_group import CommandGroup
from dpd300_cli.options.scoring import add_lpips_option
from dpd300_cli.options.submission import add_reading_options
lazy from dpd300.evaluation.submission import Submission
lazy from dpd300.report.local import parse_named_path, write_local_report
lazy from dpd300.report.writer import write_report_files
lazy from dpd300.workspace import Workspace
lazy from eval_server.client.http import ApiClient
lazy from eval_server.client.operations import fetch_leaderboard
lazy from eval_server.leaderboard.splits import BenchmarkSnapshot
lazy from eval_server.leaderboard.stored_entries import read_stored_entries


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command(
        "report", "Write the paper's tables and figures: an HTML page, CSV, LaTeX, PDF and PNG.", _write_report
    )
    parser.add_argument(
        "submissions", nargs="*", metavar="[NAME=]SUBMISSION", help="scored, and added to the stored entries"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="gets index.html, the tables and the figures"
    )
    parser.add_argument(
        "--from", dest="url", metavar="URL", help="make the tables and plots from this server's leaderboard"
    )
    parser.add_argument(
        "--no-stored",
        action="store_false",
        dest="with_stored",
        help="leave out the entries of this workspace's leaderboard",
    )
    parser.add_argument("--with-ground-truth", action="store_true", help="show the ground truth in the image grids")
    add_reading_options(parser)
    add_lpips_option(parser)


def _write_report(
    *,
    submissions: list[str],
    out: Path,
    url: str | None,
    with_stored: bool,
    with_ground_truth: bool,
    reading: ReadingOptions,
    lpips: bool,
) -> None:
    if url:
        if submissions or with_ground_truth:
            raise BenchmarkError("--from takes neither submissions nor --with-ground-truth, as it has no ground truth")
        print(f"Wrote {write_report_files(out, fetch_leaderboard(ApiClient(url)))}")
        return
    workspace = Workspace.resolve()
    # In a challenge, a report has only the scores that the server shows at this time.
    if with_stored:
        split, stored_entries = read_stored_entries(workspace)
    else:
        split, stored_entries = BenchmarkSnapshot.load(workspace).visible_split, []
    page_path = write_local_report(
        out,
        split.scorer,
        [(name, Submission(path, reading)) for name, path in map(parse_named_path, submissions)],
        stored_entries,
        lpips=lpips,
        # The grids rank all images, so they would reveal scores of the secret split.
        with_image_grids=split.name != "open",
        with_ground_truth=with_ground_truth,
    )
    print(f"Wrote {page_path}")
