"""`dpd300 admin backup` and `restore`. They work only on this workspace, so they have no `--to`."""

from pathlib import Path

from dpd300_cli.command_group import CommandGroup
lazy from dpd300.workspace import Workspace
lazy from eval_server.storage.backup import restore_backup, write_backup


def register_commands(commands: CommandGroup) -> None:
    parser = commands.add_command(
        "backup",
        "Write this workspace's data, ground truth, keys and entries as one file. Keep it private.",
        _create_backup,
    )
    parser.add_argument("--out", type=Path, required=True, metavar="TAR")

    parser = commands.add_command(
        "restore", "Unpack a backup into this workspace, which must be empty.", _restore_workspace
    )
    parser.add_argument("backup_path", type=Path, metavar="TAR")


def _create_backup(*, out: Path) -> None:
    write_backup(Workspace.resolve(), out)
    print(f"Wrote {out}. It holds the ground truth, so keep it private.")


def _restore_workspace(*, backup_path: Path) -> None:
    manifest = restore_backup(Workspace.resolve(), backup_path)
    print(f"Restored {manifest.name!r}. Next: `dpd300 serve`.")
