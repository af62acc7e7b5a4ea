"""`dpd300 pull`."""

from dpd300_cli.command_group import CommandGroup
from dpd300_cli.options.server import add_key_option
lazy from dpd300.manifest import get_caveats
lazy from dpd300.text import format_count
lazy from dpd300.workspace import Workspace
lazy from eval_server.client.http import ApiClient
lazy from eval_server.client.operations import pull_dataset


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command("pull", "Fetch a leaderboard's photos and masks into the workspace.", _pull_photos)
    parser.add_argument("url", metavar="URL", help="the leaderboard's address")
    add_key_option(parser)


def _pull_photos(*, url: str, key: str | None) -> None:
    dataset = pull_dataset(ApiClient(url, key), Workspace.resolve())
    summary = f"Pulled {format_count(len(dataset.rows), 'photo')} of {dataset.manifest.name!r}."
    print(summary, *get_caveats(dataset.manifest.result_metadata))
    print('Next: `dpd300 export --out DIR`, or `load_dataset("dpd300")` from the workspace.')
