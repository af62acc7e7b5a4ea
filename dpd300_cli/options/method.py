"""Options for running an inpainting method."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
lazy import json

type MethodOptions = list[tuple[str, object]]
"""The key and the value of each `--set`."""

METHOD_HELP = "one of `dpd300 methods`, or your own module:function"


def add_method_options(parser: ArgumentParser) -> None:
    """Add `weights`, `device`, `seed` and `method_options` to `parser`."""
    parser.add_argument(
        "--weights", type=Path, metavar="DIR", help="a directory of checkpoints, to use instead of the cache"
    )
    parser.add_argument(
        "--device", choices=("auto", "cpu", "cuda"), default="auto", help="for networks (default: CUDA if there is one)"
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="for methods that are random (default: %(default)s)"
    )
    parser.add_argument(
        "--set",
        type=_parse_method_option,
        action="append",
        default=[],
        dest="method_options",
        metavar="KEY=VALUE",
        help="an option of the method, such as priority=tensor for ebii",
    )


def _parse_method_option(text: str) -> tuple[str, object]:
    """The value is parsed as JSON if possible, and is a string otherwise."""
    key, separator, value = text.partition("=")
    if not separator or key in ("name", "seed", "weights", "device"):
        raise ArgumentTypeError(f"{text} is not KEY=VALUE with one of the method's own options")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value
