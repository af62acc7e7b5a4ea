"""`dpd300 admin baseline`."""

from pathlib import Path

from dpd300.evaluation.reading_options import ReadingOptions
from dpd300_cli.command_group import CommandGroup
from dpd300_cli.commands.admin.target import add_admin_command
from dpd300_cli.options.submission import add_reading_options, add_submission_argument
lazy from dpd300.workspace import Workspace
lazy from eval_server.admin.backends import open_admin_backend
lazy from eval_server.storage.entries import parse_metadata


def register_command(commands: CommandGroup) -> None:
    parser = add_admin_command(
        commands, "baseline", "Enter outputs that were made elsewhere as a baseline.", _submit_baseline
    )
    add_submission_argument(parser)
    add_reading_options(parser)
    parser.add_argument("--name", required=True)
    parser.add_argument("--description", default="")


def _submit_baseline(
    *, submission: Path, reading: ReadingOptions, name: str, description: str, url: str | None, key: str | None
) -> None:
    metadata = parse_metadata(name=name, description=description, kind="baseline", reading=reading)
    with open_admin_backend(Workspace.resolve(), url, key) as backend:
        entry_id = backend.submit_baseline(submission, metadata)
    print(f"Entered as {entry_id}. The server scores it when no team is waiting.")
    print(f"Its outputs stay private, unless you run `dpd300 admin previews {entry_id}`.")
