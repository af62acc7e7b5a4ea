"""Parsing of category labels from CSV files, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

lazy from bs4.dammit import UnicodeDammit

from dpd300.errors import BenchmarkError
from dpd300.io.filename_matching import normalize_name
from dpd300.protocol import parse_category
from dpd300.text import format_bullet_list, normalize_keyword

type LabelSource = Literal["provided", "model"]

_DELIMITERS = ",;\t|"
# In order of preference, as `normalize_keyword` returns them.
_ID_HEADERS = ("id", "imageid", "image", "filename", "file", "photo", "name")
_CATEGORY_HEADERS = ("category", "label", "class")
_SOURCE_HEADERS = ("categorysource",)
_EMBEDDED_LABEL_PATTERN = re.compile(rf"""(?i)[{_DELIMITERS}][ "']*(non.?)?human[ "']*([{_DELIMITERS}\r\n]|$)""")
_ENCODING_HINT = 'save the file as "CSV UTF-8"'


class Label(NamedTuple):
    category: str
    """An item of `CATEGORIES`."""
    source: LabelSource = "provided"


class _Row(NamedTuple):
    line_number: int
    """Of the row's first line."""
    cells: list[str]


class _ColumnIndices(NamedTuple):
    id: int
    category: int
    source: int | None = None


def read_labels(content: bytes, ids: Iterable[str], *, name: str, ignore_unknown_ids: bool = False) -> dict[str, Label]:
    """Parse a CSV file with the columns `id`, `category` and optionally `category_source`.

    Args:
        content: The file, in UTF-8 or another common encoding, delimited by commas, semicolons, tabs or vertical bars.
        ids: The benchmark's image ids.
        name: The name of the file in error messages.
        ignore_unknown_ids: Skip the rows whose id is not in `ids`, unless they may be misdecoded ids of
            unlabelled images.

    Returns:
        The labels by id. A row with a blank category has no label.

    Raises:
        BenchmarkError: The columns are missing, no image is labelled, or rows are invalid. It lists every such row.
    """
    id_by_key = {normalize_name(id_): id_ for id_ in ids}
    # Valid UTF-8 is read as UTF-8. Otherwise a byte-order mark decides, or else charset-normalizer.
    column_indices, rows = _find_table(UnicodeDammit(content, user_encodings=["utf-8"]).unicode_markup or "", name)
    labels: dict[str, Label] = {}
    problems, unmatched_rows = [], []
    for row in rows:
        id_cell, category_cell, source_cell = (_get_cell(row.cells, index) for index in column_indices)
        id_ = next((id_by_key[key] for key in _iter_id_keys(id_cell) if key in id_by_key), None)
        category, location = parse_category(category_cell), f"line {row.line_number}"
        if any(_EMBEDDED_LABEL_PATTERN.search(cell) for cell in row.cells if len(cell.splitlines()) > 1):
            problems.append(f"{location}: a quoted cell includes the rows after it; remove or close the quote")
        elif not category_cell and _EMBEDDED_LABEL_PATTERN.search(id_cell):
            problems.append(f"{location}: {id_cell!r} is one cell; use the header's delimiter, and no quotes")
        elif normalize_keyword(category_cell) in _CATEGORY_HEADERS:
            continue
        elif id_ is None and (ignore_unknown_ids or not category_cell):
            unmatched_rows.append(row)
        elif not category_cell:
            continue
        elif id_ is None:
            problems.append(_describe_unknown_id(row.line_number, id_cell))
        elif category is None:
            problems.append(f"{location}: {category_cell!r} is not a category; write human or non-human")
        elif id_ in labels and labels[id_].category != category:
            problems.append(f"{location}: id {id_} is {category} here but {labels[id_].category} above")
        else:
            labels[id_] = Label(category, "model" if normalize_keyword(source_cell) == "model" else "provided")
    unlabeled_ids = [id_ for id_ in id_by_key.values() if id_ not in labels]
    problems += _find_misdecoded_rows(unmatched_rows, column_indices, unlabeled_ids)
    if problems:
        raise BenchmarkError(format_bullet_list(f"{name} has invalid rows:", problems))
    if not labels:
        raise BenchmarkError(f"{name} labels none of the images; each row needs an image's id and its category")
    return labels


def apply_corrections(labels: dict[str, Label], corrections: dict[str, Label]) -> dict[str, Label]:
    """Return `labels` updated with `corrections`, both by id.

    A correction that differs from the existing label becomes "provided", because a user who edits a category in an
    export usually leaves its `category_source` as "model".
    """
    return labels | {
        id_: label if labels.get(id_, label) == label else Label(label.category) for id_, label in corrections.items()
    }


def _get_cell(cells: list[str], index: int | None) -> str:
    return cells[index] if index is not None and index < len(cells) else ""


def _iter_id_keys(cell: str) -> Iterator[str]:
    """Yield the normalised id, then without what a spreadsheet or a file listing adds: 17.0, '17, dataset/17.jpg."""
    yield normalize_name(cell)
    yield normalize_name(re.sub(r"^'|.*[/\\]|[.,]0+$", "", cell))


def _may_be_misdecoded(cell: str) -> bool:
    # A spreadsheet saves "?" for each character that its legacy encoding lacks.
    return not cell.isascii() or "?" in cell


def _describe_unknown_id(line_number: int, id_cell: str) -> str:
    hint = f"; correct it, or {_ENCODING_HINT}" if _may_be_misdecoded(id_cell) else ""
    return f"line {line_number}: no image has the id {id_cell!r}{hint}"


def _find_misdecoded_rows(
    unmatched_rows: Sequence[_Row], column_indices: _ColumnIndices, unlabeled_ids: Sequence[str]
) -> list[str]:
    """Return a problem for each of `unmatched_rows` that may be the label of one of `unlabeled_ids`."""
    # A multibyte decoder can consume the delimiter, so a row without a category is not always a comment.
    has_non_ascii_id = not all(id_.isascii() for id_ in unlabeled_ids)
    return [
        _describe_unknown_id(line_number, id_cell)
        for line_number, cells in unmatched_rows
        if _may_be_misdecoded(id_cell := _get_cell(cells, column_indices.id))
        and (has_non_ascii_id or (unlabeled_ids and _get_cell(cells, column_indices.category)))
    ]


def _find_table(text: str, name: str) -> tuple[_ColumnIndices, list[_Row]]:
    """Return the column indices and the data rows, using the first delimiter that yields a header row."""
    # A wrong delimiter makes valid quoting look invalid, so only the selected one is parsed strictly.
    tables = {delimiter: _parse_table(text, delimiter, name, strict=False) for delimiter in _DELIMITERS}
    for delimiter, table in tables.items():
        for row_index, (_, cells) in enumerate(table):
            if column_indices := _parse_header(cells):
                return column_indices, _parse_table(text, delimiter, name, strict=True)[row_index + 1 :]
    # Two columns, of ids and categories, need no header.
    for delimiter, table in tables.items():
        if table and len(first_row := table[0].cells) == 2 and parse_category(first_row[1]):
            return _ColumnIndices(0, 1), _parse_table(text, delimiter, name, strict=True)
    raise BenchmarkError(
        f"{name} has no header row with the columns `id` and `category`; add one, and {_ENCODING_HINT}"
    )


def _parse_header(cells: list[str]) -> _ColumnIndices | None:
    headers = [normalize_keyword(cell) for cell in cells]
    id_index, category_index, source_index = (
        next((headers.index(header) for header in accepted_headers if header in headers), None)
        for accepted_headers in (_ID_HEADERS, _CATEGORY_HEADERS, _SOURCE_HEADERS)
    )
    if id_index is None or category_index is None:
        return None
    return _ColumnIndices(id_index, category_index, source_index)


def _parse_table(text: str, delimiter: str, name: str, *, strict: bool) -> list[_Row]:
    """Return the rows that are not blank."""
    # The strict parser rejects the spaces that align a column after a closing quote.
    lines = (re.sub(rf'" +(?=[{delimiter}\r\n]|$)', '"', line) for line in io.StringIO(text, newline=""))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    rows, line_number = [], 1
    try:
        for raw_cells in reader:
            if any(cells := [cell.strip() for cell in raw_cells]):
                rows.append(_Row(line_number, cells))
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise BenchmarkError(f"{name}, line {line_number}: a quote is unclosed or misplaced ({error})") from None
    return rows
