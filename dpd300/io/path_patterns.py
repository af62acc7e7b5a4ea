"""Patterns such as `{id}_out.png`, which select one file for each id."""

import re
import unicodedata
from collections.abc import Collection, Container, Iterator
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from dpd300.errors import BenchmarkError

ID_FIELD = "{id}"
MAX_PATTERN_LENGTH = 255
_MAX_PATH_LENGTH = 512
# Ids match with any zero-padding, so `{id:03}` means the same as `{id}`.
_ID_FIELD_PATTERN = re.compile(r"(?:(?<!\d)0+)?\{id(?::[^{}]*)?\}")
_LEADING_ZEROS_PATTERN = re.compile(r"(?<!\d)0+(?=\d)")


class PathPattern:
    """The end of a path, in which `{id}` stands for an id and `*` for any characters within one name.

    Case, Unicode normalisation and zero-padding are ignored, and the file's extension can be omitted.
    """

    def __init__(self, text: str) -> None:
        """Parse `text`. Raises `BenchmarkError` if it has no `{id}`, or more than `MAX_PATTERN_LENGTH` characters."""
        if isinstance(text, str) and len(text) > MAX_PATTERN_LENGTH:
            raise BenchmarkError(f"pattern has {len(text):,} characters, and the limit is {MAX_PATTERN_LENGTH}")
        if not isinstance(text, str) or not _ID_FIELD_PATTERN.search(fold_case(text)):
            raise BenchmarkError(
                f"pattern must be a string with {ID_FIELD}, such as '{ID_FIELD}_out.png', got {text!r}"
            )
        path = PurePosixPath(_ID_FIELD_PATTERN.sub(ID_FIELD, fold_case(text)).replace("\\", "/").lstrip("/"))
        self._depth = len(path.parts)
        self._prefix, _, self._suffix = _escape_brackets(strip_leading_zeros(str(path))).partition(ID_FIELD)

    def find_key(self, path: PurePosixPath, keys: Container[str], key_lengths: Collection[int]) -> str | None:
        """Return the item of `keys`, which are normalised ids of `key_lengths`, that `path` has in place of `{id}`.

        If a `*` allows several, it is the longest. Returns None if `path` does not match.
        """
        if len(path.parts) < self._depth:
            return None
        tail = strip_leading_zeros(fold_case("/".join(path.parts[-self._depth :])))
        if len(tail) > _MAX_PATH_LENGTH:
            return None
        for start, end in iter_key_spans(tail, keys, key_lengths):
            suffix = self._suffix.replace(ID_FIELD, _escape_brackets(tail[start:end]))
            remainders = tail[end:], tail[end:].removesuffix(path.suffix.lower())
            if fnmatchcase(tail[:start], self._prefix) and any(fnmatchcase(text, suffix) for text in remainders):
                return tail[start:end]
        return None


def iter_key_spans(text: str, keys: Container[str], key_lengths: Collection[int]) -> Iterator[tuple[int, int]]:
    """Yield the start and end offset in `text` of each of `keys`, which have `key_lengths`, longest first.

    No span splits a run of digits, so the key "1" is not found in "17".
    """
    for length in sorted(key_lengths, reverse=True):
        for start in range(len(text) - length + 1):
            end = start + length
            if text[start:end] in keys and not is_within_number(text, start) and not is_within_number(text, end):
                yield start, end


def is_within_number(text: str, offset: int) -> bool:
    """Return whether `offset` is between two digits of `text`."""
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isdigit()


def fold_case(text: str) -> str:
    """Return `text` case-folded and in Unicode NFC. macOS stores names in NFD, with accents as combining characters."""
    return unicodedata.normalize("NFC", text).casefold()


def strip_leading_zeros(text: str) -> str:
    """Return `text` without the zero-padding of its numbers."""
    return _LEADING_ZEROS_PATTERN.sub("", text)


def _escape_brackets(text: str) -> str:
    return text.replace("[", "[[]")
