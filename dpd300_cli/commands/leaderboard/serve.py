"""`dpd300 serve`."""

from dpd300_cli.command_group import CommandGroup
from dpd300_cli.options.server import add_server_options
lazy from dpd300.workspace import Workspace
lazy from eval_server.main import run_server
lazy from eval_server.settings import Settings


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command(
        "serve", "Run the leaderboard and the demo. With nothing built, builds the sample first.", _start_server
    )
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on; any other than %(default)s implies --public"
    )
    parser.add_argument("--port", type=int, default=7860, help="default: %(default)s; 0 picks a free one")
    parser.add_argument("--public", action="store_true", help="require a team's key to submit and to see the photos")
    add_server_options(parser)
    parser.add_argument(
        "--baselines", nargs="*", metavar="METHOD", help="enter only these (default: all that can run here)"
    )


def _start_server(
    *,
    host: str,
    port: int,
    public: bool,
    open_photos: bool,
    approve_teams: bool,
    daily_limit: int,
    contact: str,
    lpips: bool,
    baselines: list[str] | None,
) -> None:
    settings = Settings(
        is_public=public,
        has_open_photos=open_photos,
        requires_approval=approve_teams,
        daily_limit=daily_limit,
        contact=contact,
        with_lpips=lpips,
        baseline_names=baselines,
    )
    run_server(Workspace.resolve(), settings, host=host, port=port)
