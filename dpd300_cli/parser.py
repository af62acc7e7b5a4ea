"""The parser of the whole command line."""

from argparse import ArgumentParser

from dpd300_cli.command_group import CommandGroup
from dpd300_cli.commands import admin
from dpd300_cli.commands.dataset import build, export, mask, synth
from dpd300_cli.commands.evaluation import check, compare, pack, report, score
from dpd300_cli.commands.inpainting import inpaint, methods, run
from dpd300_cli.commands.leaderboard import publish, pull, serve, submit

# In the order of `--help`.
_REGISTRATIONS = (
    build.register_command,
    export.register_command,
    methods.register_command,
    run.register_command,
    inpaint.register_command,
    check.register_command,
    pack.register_command,
    score.register_command,
    compare.register_command,
    report.register_command,
    serve.register_command,
    publish.register_command,
    pull.register_command,
    submit.register_command,
    admin.register_command,
    mask.register_command,
    synth.register_command,
)


def make_parser() -> ArgumentParser:
    """Return the parser of `dpd300`, with all its commands."""
    parser = ArgumentParser(
        prog="dpd300",
        description="The image de-photobombing benchmark.",
        epilog="The workspace is the current directory, or DPD300_HOME. To look around, start with `dpd300 serve`.",
    )
    commands = CommandGroup(parser)
    for register_command in _REGISTRATIONS:
        register_command(commands)
    return parser
