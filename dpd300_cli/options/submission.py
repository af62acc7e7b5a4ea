"""Options for reading a submission."""

from argparse import Action, ArgumentError, ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, override

from dpd300.errors import BenchmarkError
from dpd300.evaluation.reading_options import ReadingOptions

SUBMISSION_HELP = "a directory or zip with one image per id"
_RESIZE_HELP = "stretch outputs to the photo's size; implies --paste"


class _SetReadingField(Action):
    """Sets one field of the `ReadingOptions` at `dest`: to the option's argument, or to `const` if it takes none."""

    def __init__(self, *arguments: Any, field_name: str, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._field_name = field_name

    @override
    def __call__(self, parser: ArgumentParser, namespace: Namespace, value: Any, option: str | None = None) -> None:
        changes = {self._field_name: self.const if self.nargs == 0 else value}
        try:
            setattr(namespace, self.dest, replace(getattr(namespace, self.dest), **changes))
        except BenchmarkError as error:
            raise ArgumentError(self, str(error)) from None


def add_submission_argument(parser: ArgumentParser) -> None:
    """Add `submission`, a path, to `parser`."""
    parser.add_argument("submission", type=Path, help=SUBMISSION_HELP)


def add_reading_options(parser: ArgumentParser) -> None:
    """Add the options that make up `reading`, a `ReadingOptions`, to `parser`."""
    group = parser.add_argument_group("reading a submission")
    add_option = partial(group.add_argument, action=_SetReadingField, dest="reading", default=ReadingOptions())
    add_flag = partial(add_option, nargs=0, const=True)
    add_option(
        "--pattern",
        field_name="pattern",
        metavar="PATTERN",
        help="read only these files, such as '{id}_out.png' or '{id}/result.png'; * is a wildcard",
    )
    add_flag("--crop", field_name="crop", help="remove padding, such as to a multiple of 8, or a border")
    add_flag("--resize", field_name="resize", help=_RESIZE_HELP)
    add_flag("--paste", field_name="paste", help="take the pixels outside the mask from the photo")
    add_flag("--no-paste", field_name="paste", const=False, help="with --resize, keep the whole output")
    add_flag("--allow-mismatch", field_name="allow_mismatch", help="accept outputs that do not match their photos")


def add_submission_arguments(parser: ArgumentParser) -> None:
    """Add `submission` and `resize` to `parser`, for a command that takes no other reading option."""
    add_submission_argument(parser)
    parser.add_argument("--resize", action="store_true", help=_RESIZE_HELP)
