"""`dpd300 publish`."""

from pathlib import Path

from dpd300_cli.command_group import CommandGroup
from dpd300_cli.options.server import add_server_options
lazy from dpd300.workspace import Workspace
lazy from eval_server.deployment.hub import Publication
lazy from eval_server.settings import Settings


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command(
        "publish", "Put the dataset on the Hugging Face Hub, privately unless --public is given.", _publish_benchmark
    )
    parser.add_argument("repo_id", metavar="OWNER/NAME")
    parser.add_argument(
        "--public", action="store_true", help="let anyone see it; we know of no licence for DPD-300's photos"
    )
    parser.add_argument("--space", action="store_true", help="also deploy the leaderboard, which needs a paid plan")
    parser.add_argument(
        "--dry-run",
        type=Path,
        dest="dry_run_directory",
        metavar="DIR",
        help="write what would be sent there, and send nothing",
    )
    add_server_options(parser)


def _publish_benchmark(
    *,
    repo_id: str,
    public: bool,
    space: bool,
    dry_run_directory: Path | None,
    open_photos: bool,
    approve_teams: bool,
    daily_limit: int,
    contact: str,
    lpips: bool,
) -> None:
    settings = Settings(
        is_public=True,
        has_open_photos=open_photos,
        # A Hugging Face account alone must not give access to the photos of a private dataset.
        requires_approval=approve_teams or not public,
        daily_limit=daily_limit,
        contact=contact,
        with_lpips=lpips,
    )
    publication = Publication(repo_id, public, settings if space else None)
    description = f"the {'public' if public else 'private'} dataset {repo_id}{' and its Space' if space else ''}"
    if dry_run_directory:
        organiser_key = publication.write_repositories(Workspace.resolve(), dry_run_directory)
        print(f"Wrote {description} to {dry_run_directory}. Nothing was sent.")
    else:
        organiser_key = publication.publish(Workspace.resolve())
        print(f"Published {description}.")
    if organiser_key:
        print(f"The Space's organiser key, for `dpd300 admin --to`. It is shown only now:\n{organiser_key}")
