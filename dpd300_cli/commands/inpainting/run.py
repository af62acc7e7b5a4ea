"""`dpd300 run`."""

from pathlib import Path

from dpd300_cli.command_group import CommandGroup
from dpd300_cli.options.method import METHOD_HELP, MethodOptions, add_method_options
from dpd300_cli.options.parsing import parse_positive_int
lazy from baselines import loader, runner
lazy from dpd300.dataset.parquet import PublicDataset
lazy from dpd300.text import format_count
lazy from dpd300.workspace import Workspace


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command(
        "run", "Run baselines, or your own function, on the benchmark. An interrupted run resumes.", _run_methods
    )
    parser.add_argument("method_names", nargs="+", metavar="METHOD", help=METHOD_HELP)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="outputs go to DIR/METHOD/ID.png")
    parser.add_argument(
        "--workers",
        type=parse_positive_int,
        metavar="N",
        help="images in parallel (default: every core; 1 for your own method)",
    )
    add_method_options(parser)


def _run_methods(
    *,
    method_names: list[str],
    out: Path,
    workers: int | None,
    weights: Path | None,
    device: str,
    seed: int,
    method_options: MethodOptions,
) -> None:
    dataset = PublicDataset(Workspace.resolve())
    # Check every method and fetch its weights before the first one runs, but load only one at a time.
    method_loaders = [
        loader.prepare_method(name, seed=seed, weights=weights, device=device, **dict(method_options))
        for name in method_names
    ]
    for load_method in method_loaders:
        output_directory, written_count = runner.run_method(load_method(), dataset, out, workers=workers)
        existing_count = len(dataset.rows) - written_count
        print(f"{output_directory}: {format_count(written_count, 'image')} made, {existing_count} already there")
