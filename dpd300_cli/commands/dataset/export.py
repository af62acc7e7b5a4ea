"""`dpd300 export`."""

from pathlib import Path

from dpd300_cli.command_group import CommandGroup
lazy from dpd300.dataset.export import export_dataset
lazy from dpd300.dataset.parquet import PublicDataset
lazy from dpd300.text import format_count
lazy from dpd300.workspace import Workspace


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command("export", "Write the photos and masks as plain directories.", _export_files)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="gets images/, masks/ and categories.csv"
    )
    parser.add_argument("--size", type=int, metavar="N", help="stretch to N×N")


def _export_files(*, out: Path, size: int | None) -> None:
    dataset = PublicDataset(Workspace.resolve())
    export_dataset(dataset, out, size=size)
    print(f"Wrote {format_count(len(dataset.rows), 'photo')} of {dataset.manifest.name!r}, with their masks, to {out}")
