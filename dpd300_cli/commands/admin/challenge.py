"""`dpd300 admin challenge`."""

from pathlib import Path

from dpd300.errors import BenchmarkError
from dpd300_cli.command_group import CommandGroup
from dpd300_cli.commands.admin.target import add_admin_command, execute_action
lazy from eval_server.admin.actions import UpdateChallenge


def register_command(commands: CommandGroup) -> None:
    parser = add_admin_command(
        commands, "challenge", "Set a challenge's times, rules and secret split, and print them.", _update_challenge
    )
    parser.add_argument("--opens", metavar="TIME", help="such as 2030-06-01T00:00Z, or never")
    parser.add_argument("--closes", metavar="TIME")
    parser.add_argument(
        "--secret-share",
        type=float,
        dest="secret_fraction",
        metavar="FRACTION",
        help="of the images, scored only at the close",
    )
    parser.add_argument(
        "--rules", type=Path, dest="rules_path", metavar="MARKDOWN", help="a UTF-8 file, shown on the Rules page"
    )


def _update_challenge(
    *,
    opens: str | None,
    closes: str | None,
    secret_fraction: float | None,
    rules_path: Path | None,
    url: str | None,
    key: str | None,
) -> None:
    try:
        rules = rules_path.read_text(encoding="utf-8-sig") if rules_path else None
    except UnicodeDecodeError:
        raise BenchmarkError(f"{rules_path} is not UTF-8 text; save it in that encoding") from None
    action = UpdateChallenge(opening_time=opens, closing_time=closes, secret_fraction=secret_fraction, rules=rules)
    print(execute_action(action, url, key))
