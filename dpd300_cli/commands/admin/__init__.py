"""`dpd300 admin`: the organiser's commands, with one module for each subject."""

from dpd300_cli.command_group import CommandGroup
from dpd300_cli.commands.admin import backups, baseline, challenge, entries, export, relabel, teams


def register_command(commands: CommandGroup) -> None:
    admin_commands = commands.add_group(
        "admin", "The organiser's tools. They work while the server runs, and remotely with --to."
    )
    teams.register_commands(admin_commands)
    entries.register_commands(admin_commands)
    relabel.register_command(admin_commands)
    export.register_command(admin_commands)
    baseline.register_command(admin_commands)
    challenge.register_command(admin_commands)
    backups.register_commands(admin_commands)
