"""`dpd300 synth`."""

from pathlib import Path

import dpd300
from dpd300_cli.command_group import CommandGroup
from dpd300_cli.options.parsing import parse_positive_int
lazy from dpd300.text import format_bullet_list, format_count


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command(
        "synth", "Make new triplets by pasting cut-outs into your own photos.", _synthesize_triplets
    )
    parser.add_argument(
        "scenes", type=Path, metavar="SCENES", help="a directory or zip of photos that have never been public"
    )
    parser.add_argument(
        "intruders",
        type=Path,
        metavar="INTRUDERS",
        help="cut-outs with a transparent background, in human/, non-human/",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="gets a release for `dpd300 build`")
    parser.add_argument("--count", type=parse_positive_int, metavar="N", help="default: one for each distinct scene")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: %(default)s")
    parser.add_argument(
        "--max-side", type=parse_positive_int, metavar="PIXELS", help="shrink larger scenes to this long side"
    )


def _synthesize_triplets(
    *, scenes: Path, intruders: Path, out: Path, count: int | None, seed: int, max_side: int | None
) -> None:
    report = dpd300.synth(scenes, intruders, out, count=count, seed=seed, max_side=max_side)
    if report.skipped:
        print(format_bullet_list(f"Skipped {format_count(len(report.skipped), 'scene')}:", report.skipped))
    print(f"Wrote {format_count(report.triplets, 'triplet')} to {out}. It holds the ground truth, so keep it private.")
    print(f"Next: `dpd300 build {out}`.")
