"""`dpd300 admin list`, `hide`, `show`, `clear`, `previews` and `rescore`."""

from dpd300_cli.command_group import CommandGroup
from dpd300_cli.commands.admin.target import add_admin_command, execute_action
lazy from dpd300.metrics.registry import METRICS
lazy from dpd300.report.formatting import SPLIT_NOTES
lazy from dpd300_cli.output import print_notes, print_table
lazy from eval_server.admin.actions import (
    ClearFlags,
    HideEntries,
    ListEntries,
    RescoreEntries,
    SetPreviews,
    UnhideEntries,
)
lazy from eval_server.timestamps import format_time


def register_commands(commands: CommandGroup) -> None:
    add_admin_command(commands, "list", "List every entry, on the leaderboard or not.", _list_entries)

    parser = add_admin_command(commands, "hide", "Remove entries from the leaderboard.", _hide_entries)
    parser.add_argument("entry_ids", nargs="+", metavar="ID")

    parser = add_admin_command(commands, "show", "Restore hidden entries to the leaderboard.", _show_entries)
    parser.add_argument("entry_ids", nargs="+", metavar="ID")

    parser = add_admin_command(
        commands, "clear", "Lift the flag from entries that did not copy the ground truth.", _clear_flags
    )
    parser.add_argument("entry_ids", nargs="+", metavar="ID")

    parser = add_admin_command(
        commands, "previews", "Show the outputs of baselines from `admin baseline` beside the photos.", _set_previews
    )
    parser.add_argument("entry_ids", nargs="+", metavar="ID")
    parser.add_argument("--off", action="store_true", help="stop showing them")

    parser = add_admin_command(commands, "rescore", "Score entries again, after new uploads.", _rescore_entries)
    parser.add_argument("entry_ids", nargs="*", metavar="ID", help="default: all")


def _list_entries(*, url: str | None, key: str | None) -> None:
    entries = execute_action(ListEntries(), url, key)
    rows = [
        (
            entry.id,
            format_time(entry.arrival_time),
            entry.team or f"({entry.kind})",
            entry.name,
            entry.status,
            "hidden" if entry.is_hidden else entry.visibility,
            METRICS["fid"].format_value(entry.result["slices"]["all"]["fid"] if entry.result else None),
            (entry.leak_evidence or entry.error or "").partition("\n")[0],
        )
        for entry in entries
    ]
    print_table(("Id", "Arrived", "Team", "Name", "Status", "Shown", "FID", "Note"), rows, text_column_count=8)
    if entries and (split_note := SPLIT_NOTES[entries[0].split_name]):
        print_notes([split_note])


def _hide_entries(*, entry_ids: list[str], url: str | None, key: str | None) -> None:
    print(execute_action(HideEntries(entry_ids=entry_ids), url, key))


def _show_entries(*, entry_ids: list[str], url: str | None, key: str | None) -> None:
    print(execute_action(UnhideEntries(entry_ids=entry_ids), url, key))


def _clear_flags(*, entry_ids: list[str], url: str | None, key: str | None) -> None:
    print(execute_action(ClearFlags(entry_ids=entry_ids), url, key))


def _set_previews(*, entry_ids: list[str], off: bool, url: str | None, key: str | None) -> None:
    print(execute_action(SetPreviews(entry_ids=entry_ids, is_withdrawal=off), url, key))


def _rescore_entries(*, entry_ids: list[str], url: str | None, key: str | None) -> None:
    print(execute_action(RescoreEntries(entry_ids=entry_ids), url, key))
