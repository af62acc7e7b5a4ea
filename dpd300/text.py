"""Formatting and normalisation of text for messages, tables and pages."""

import re
import unicodedata
from collections.abc import Sequence


def format_count(count: int, singular: str, plural: str = "") -> str:
    """Return `count` with its noun, such as "1 image" or "1,200 images". `plural` defaults to `singular` + "s"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def format_bullet_list(heading: str, items: Sequence[str]) -> str:
    """Return `heading`, followed by one indented line for each of `items`."""
    return "\n  - ".join([heading, *items])


def normalize_whitespace(text: str) -> str:
    """Return `text` in Unicode NFC, stripped, with each run of whitespace replaced by one space."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def normalize_keyword(text: str) -> str:
    """Return the letters and digits of `text`, case-folded, so that "Non-Human" equals "non_human"."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def sanitize_line(text: str) -> str:
    """Return `text` as one line, without control characters, direction overrides or lone surrogates."""
    return "".join(filter(str.isprintable, normalize_whitespace(text)))
