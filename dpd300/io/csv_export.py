"""CSV encoding that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable

_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def encode_csv(rows: Iterable[Iterable[object]], *, byte_order_mark: bool = False) -> bytes:
    """Return `rows` of cells as CSV in UTF-8.

    A string that a spreadsheet would evaluate as a formula is prefixed with an apostrophe. Set `byte_order_mark` only
    for a table that no program parses: Excel needs the mark to detect UTF-8, but `csv.DictReader` makes it a part of
    the first key.
    """
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_escape_formula, row) for row in rows)
    return buffer.getvalue().encode("utf-8-sig" if byte_order_mark else "utf-8")


def _escape_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_PREFIXES) else cell
