"""`dpd300 admin export`."""

from pathlib import Path

from dpd300_cli.command_group import CommandGroup
from dpd300_cli.commands.admin.target import add_admin_command, execute_action
lazy from dpd300.io.atomic_write import write_atomically
lazy from eval_server.admin.actions import ExportLeaderboard


def register_command(commands: CommandGroup) -> None:
    parser = add_admin_command(
        commands, "export", "Write every entry on the leaderboard, with every slice, as CSV.", _export_leaderboard
    )
    parser.add_argument("--out", type=Path, required=True, metavar="CSV")


def _export_leaderboard(*, out: Path, url: str | None, key: str | None) -> None:
    write_atomically(out, execute_action(ExportLeaderboard(), url, key).encode())
    print(f"Wrote {out}")
