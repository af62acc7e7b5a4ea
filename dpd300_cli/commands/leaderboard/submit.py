"""`dpd300 submit`."""

from pathlib import Path

from dpd300.errors import BenchmarkError
from dpd300.evaluation.reading_options import ReadingOptions
from dpd300_cli.command_group import CommandGroup
from dpd300_cli.options.scoring import add_json_option
from dpd300_cli.options.server import add_key_option
from dpd300_cli.options.submission import add_reading_options, add_submission_argument
lazy from dpd300.workspace import Workspace
lazy from dpd300_cli.output import print_json, print_result
lazy from eval_server.client.http import ApiClient
lazy from eval_server.client.operations import submit_outputs, wait_for_result
lazy from eval_server.schemas import WITHHELD_NOTE
lazy from eval_server.storage.entries import parse_metadata


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command(
        "submit", "Check a submission, upload it to a leaderboard, and wait for its scores.", _submit_and_wait
    )
    add_submission_argument(parser)
    add_reading_options(parser)
    parser.add_argument("--to", required=True, dest="url", metavar="URL", help="the leaderboard's address")
    parser.add_argument("--name", required=True, help="the entry's name on the leaderboard")
    parser.add_argument("--description", default="")
    parser.add_argument(
        "--link", action="append", default=[], dest="links", metavar="URL", help="to the paper or code; repeatable"
    )
    parser.add_argument(
        "--unlisted", action="store_true", help="keep it off the leaderboard for now, as for blind review"
    )
    add_key_option(parser)
    add_json_option(parser)


def _submit_and_wait(
    *,
    submission: Path,
    reading: ReadingOptions,
    url: str,
    name: str,
    description: str,
    links: list[str],
    unlisted: bool,
    key: str | None,
    as_json: bool,
) -> None:
    client = ApiClient(url, key)
    metadata = parse_metadata(
        name=name,
        description=description,
        links=" ".join(links),
        kind="submission",
        visibility="unlisted" if unlisted else "listed",
        reading=reading,
    )
    upload = submit_outputs(client, Workspace.resolve(), submission, metadata)
    entry = wait_for_result(client, upload.id)
    if as_json:
        print_json(entry.model_dump())
    elif entry.result:
        print_result({**entry.result, "share": entry.split_name})
        if entry.has_withheld_slice:
            print(WITHHELD_NOTE)
        prefix = "These images were submitted before, as" if upload.is_duplicate else "Entered as"
        print(f"\n{prefix} {entry.name!r} ({entry.visibility}): {client.url}/entries/{entry.id}")
    if not entry.result:
        raise BenchmarkError(f"The entry {entry.id} is {entry.status}. {entry.error}")
