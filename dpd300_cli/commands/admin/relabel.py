"""`dpd300 admin relabel`."""

from pathlib import Path
lazy import base64

from dpd300_cli.command_group import CommandGroup
from dpd300_cli.commands.admin.target import add_admin_command, execute_action
lazy from eval_server.admin.actions import RelabelDataset


def register_command(commands: CommandGroup) -> None:
    parser = add_admin_command(
        commands, "relabel", "Correct categories. The entries stay, and their slices are recomputed.", _relabel_dataset
    )
    parser.add_argument("csv_path", type=Path, metavar="CSV", help="with the columns id and category")


def _relabel_dataset(*, csv_path: Path, url: str | None, key: str | None) -> None:
    action = RelabelDataset(csv_base64=base64.b64encode(csv_path.read_bytes()).decode(), filename=csv_path.name)
    print(execute_action(action, url, key))
