"""`dpd300 mask`."""

from argparse import ArgumentTypeError
from pathlib import Path

import dpd300
from dpd300.errors import BenchmarkError
from dpd300_cli.command_group import CommandGroup
lazy from dpd300.io.atomic_write import write_atomically
lazy from dpd300.io.images import encode_png

type Point = tuple[float, float]


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command("mask", "Make a mask from clicks on the intruder.", _create_mask)
    parser.add_argument("photo", type=Path)
    parser.add_argument(
        "--point",
        type=_parse_point,
        action="append",
        required=True,
        dest="points",
        metavar="X,Y",
        help="a pixel of an intruder, from the top left; repeat to add more",
    )
    parser.add_argument(
        "--subtract",
        type=_parse_point,
        action="append",
        default=[],
        metavar="X,Y",
        help="a pixel of something to leave out; repeat for more",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="PNG", help="gets the mask; white marks what to remove"
    )


def _parse_point(text: str) -> Point:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not X,Y; write it like 320,240") from None
    return x, y


def _create_mask(*, photo: Path, points: list[Point], subtract: list[Point], out: Path) -> None:
    if out.suffix.lower() != ".png" or out.resolve() == photo.resolve():
        raise BenchmarkError(f"--out {out} must be a .png file other than the photo")
    mask = dpd300.mask(photo, points, subtract=subtract)
    write_atomically(out, encode_png(mask))
    print(f"Wrote a mask over {mask.mean():.1%} of {photo} to {out}")
