"""Argument types that several commands share."""

from argparse import ArgumentTypeError


def parse_positive_int(text: str) -> int:
    """Parse `text` as an integer of at least 1, for argparse's `type`."""
    try:
        if (number := int(text)) >= 1:
            return number
    except ValueError:
        pass
    raise ArgumentTypeError(f"must be an integer >= 1, got {text!r}")
