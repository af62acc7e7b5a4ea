"""Registration of subcommands with argparse, and dispatch to their handlers."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

type Handler = Callable[..., None]
"""Called with one keyword argument for each `dest` of its command's parser."""


class CommandGroup:
    def __init__(self, parser: ArgumentParser) -> None:
        """Make `parser` require one of the subcommands that are added to this group."""
        self._subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(self, name: str, summary: str, handler: Handler) -> ArgumentParser:
        """Add the subcommand `name`, with the help text `summary`, which calls `handler`. Returns its parser."""
        parser = self._add_parser(name, summary)
        parser.set_defaults(handler=handler)
        return parser

    def add_group(self, name: str, summary: str) -> CommandGroup:
        """Add the subcommand `name`, with the help text `summary`, which has subcommands of its own."""
        return CommandGroup(self._add_parser(name, summary))

    def _add_parser(self, name: str, summary: str) -> ArgumentParser:
        return self._subparsers.add_parser(name, help=summary, description=summary)


def run_selected_command(arguments: Namespace) -> None:
    """Call the handler of the command that `arguments` were parsed for."""
    options = dict(vars(arguments))
    handler: Handler = options.pop("handler")
    handler(**options)
