"""Validation of the text that users send: names, descriptions and links."""

import unicodedata
from urllib.parse import urlsplit

from dpd300.text import normalize_whitespace
from eval_server import limits
from eval_server.errors import InvalidInputError

# Control characters, surrogates, and line and paragraph separators.
_FORBIDDEN_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def validate_line(text: str, field_name: str, max_length: int, *, required: bool = True) -> str:
    """Return `text` with its whitespace normalized.

    Args:
        text: The value as the user typed it.
        field_name: Names the value in error messages.
        max_length: The maximum number of characters after normalization.
        required: Whether an empty value is an error.

    Raises:
        InvalidInputError: If the length is out of range, or `text` contains a control character.
    """
    line = normalize_whitespace(text)
    if len(line) > max_length or (required and not line):
        allowed_range = f"{'1 to' if required else 'at most'} {max_length:,}"
        raise InvalidInputError(f"The {field_name} must have {allowed_range} characters, but has {len(line):,}.")
    if any(map(_is_forbidden, line)):
        raise InvalidInputError(f"The {field_name} contains a control character; type it again as plain text.")
    return line


def parse_links(text: str) -> list[str]:
    """Split `text` at whitespace into HTTP or HTTPS URLs, or raise `InvalidInputError`."""
    links = text.split()
    if len(links) > limits.MAX_LINK_COUNT:
        raise InvalidInputError(f"An entry can have at most {limits.MAX_LINK_COUNT} links, but {len(links)} were sent.")
    for link in links:
        if not _is_web_url(validate_line(link, "link", limits.MAX_LINK_LENGTH)):
            raise InvalidInputError(f"The link {link!r} is not a URL that starts with https:// or http://.")
    return links


def _is_forbidden(character: str) -> bool:
    return unicodedata.category(character) in _FORBIDDEN_CATEGORIES or character in _DIRECTION_OVERRIDES


def _is_web_url(link: str) -> bool:
    try:
        url = urlsplit(link)
    except ValueError:
        return False
    return url.scheme in ("http", "https") and bool(url.hostname)
