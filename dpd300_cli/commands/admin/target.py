"""The target of an admin command: the server at `--to`, or else this workspace."""

from argparse import ArgumentParser

from dpd300_cli.command_group import CommandGroup, Handler
from dpd300_cli.options.server import add_key_option
lazy from dpd300.workspace import Workspace
lazy from eval_server.admin.actions import AdminAction
lazy from eval_server.admin.backends import open_admin_backend


def add_admin_command(commands: CommandGroup, name: str, summary: str, handler: Handler) -> ArgumentParser:
    """Like `commands.add_command(name, summary, handler)`, with the options `url` and `key`."""
    parser = commands.add_command(name, summary, handler)
    parser.add_argument(
        "--to", dest="url", metavar="URL", help="act on that server, with an organiser's key, instead of this workspace"
    )
    add_key_option(parser)
    return parser


def execute_action[R](action: AdminAction[R], url: str | None, key: str | None) -> R:
    """Execute `action` on the server at `url` with `key`, or on this workspace if `url` is None."""
    with open_admin_backend(Workspace.resolve(), url, key) as backend:
        return backend.execute_action(action)
