"""`dpd300 admin invite`, `approve`, `revoke` and `teams`."""

from dpd300_cli.command_group import CommandGroup
from dpd300_cli.commands.admin.target import add_admin_command, execute_action
lazy from dpd300_cli.output import print_table
lazy from eval_server.admin.actions import ApproveTeam, InviteTeam, ListTeams, RevokeTeam


def register_commands(commands: CommandGroup) -> None:
    parser = add_admin_command(
        commands, "invite", "Print a new key for a team. It is not stored, so pass it on now.", _invite_team
    )
    parser.add_argument("team", metavar="TEAM")
    parser.add_argument("--organiser", action="store_true", help="a key that can also run the admin commands")

    parser = add_admin_command(commands, "approve", "Approve a team that signed in with Hugging Face.", _approve_team)
    parser.add_argument("team", metavar="TEAM")

    parser = add_admin_command(commands, "revoke", "Revoke all of a team's keys. Its entries stay.", _revoke_team)
    parser.add_argument("team", metavar="TEAM")

    add_admin_command(commands, "teams", "List the teams, and the state of their keys.", _list_teams)


def _invite_team(*, team: str, organiser: bool, url: str | None, key: str | None) -> None:
    print(execute_action(InviteTeam(team=team, is_organiser=organiser), url, key))


def _approve_team(*, team: str, url: str | None, key: str | None) -> None:
    print(execute_action(ApproveTeam(team=team), url, key))


def _revoke_team(*, team: str, url: str | None, key: str | None) -> None:
    print(execute_action(RevokeTeam(team=team), url, key))


def _list_teams(*, url: str | None, key: str | None) -> None:
    principals = execute_action(ListTeams(), url, key)
    rows = [
        (principal.team, principal.state, "organiser" if principal.is_organiser else "") for principal in principals
    ]
    print_table(("Team", "Key", "Role"), rows, text_column_count=3)
