"""Rendering tables as LaTeX that pdflatex compiles for any entry name."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import batched

from dpd300.report.citation import read_citation_key
from dpd300.report.formatting import MAX_NAME_LENGTH, format_code_point, truncate_middle
from dpd300.report.table_model import Cell, Table

PREAMBLE = r"\usepackage{booktabs,graphicx}"
# A float cannot break across pages, and `longtable` does not work in a two-column document.
_MAX_LINES_PER_FLOAT = 32
# For a display name's number and reading marks.
_MAX_NAME_SUFFIX_LENGTH = 13
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "$": r"\symbol{36}",  # \$ would embed a bitmap font.
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': "''",
        "`": "{`}",
        "–": r"\textendash{}",
        "…": r"\dots{}",
        "×": r"$\times$",
        "†": r"$\dagger$",
        "‡": r"$\ddagger$",
        "§": r"$\mathsection$",
        "¶": r"$\mathparagraph$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
    }
)
# The default font encoding has ASCII and the letters of Latin-1, except for eth and thorn.
_UNSUPPORTED_CHARACTER = re.compile(r"[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")


def render_table(table: Table, label: str) -> str:
    """Render `table` as a float labelled `tab:{label}`, or as several with one number if it exceeds a page."""
    rows = [
        ("" if index else "\\midrule\n") + _render_row(cells)
        for group in table.iter_row_groups()
        for index, cells in enumerate(group)
    ]
    title = f"De-photobombing benchmark~\\cite{{{read_citation_key()}}}. {_escape_text(table.title)}"
    floats: list[str] = []
    for page_rows in batched(rows, _MAX_LINES_PER_FLOAT // (2 if table.intervals else 1), strict=False):
        caption = f"\\caption{{{title}{', continued' if floats else ''}. {_escape_text(table.note)}}}"
        header = f"\\addtocounter{{table}}{{-1}}\n{caption}" if floats else f"{caption}\n\\label{{tab:{label}}}"
        floats.append(_render_float(table, header, "\n".join(page_rows).removeprefix("\\midrule\n")))
    return f"% Needs {PREAMBLE}\n" + "\\clearpage\n".join(floats)


def render_document(table_stems: Iterable[str], bibliography_stem: str) -> str:
    """Return a document that inputs the .tex file of each of `table_stems`, and cites from `bibliography_stem`.bib."""
    body = "\n".join(f"\\input{{{stem}}}\n\\clearpage" for stem in table_stems)
    return rf"""\documentclass{{article}}
\usepackage[margin=2cm]{{geometry}}
{PREAMBLE}
\begin{{document}}
{body}
\bibliographystyle{{plain}}
\bibliography{{{bibliography_stem}}}
\end{{document}}
"""


def _render_float(table: Table, header: str, body: str) -> str:
    return rf"""\begin{{table*}}
\centering
{header}
\smallskip
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{"l" * table.first_score_column}{"c" * len(table.metrics)}}}
\toprule
{_join_cells(map(_escape_text, table.headings))}
\midrule
{body}
\bottomrule
\end{{tabular}}}}
\end{{table*}}
"""


def _render_row(cells: list[Cell]) -> str:
    """Return one line of values, followed by a line of intervals if any of `cells` has one."""
    name_cell, *value_cells = cells
    # Substituted code points lengthen a name, which would scale the full table down.
    name = truncate_middle(_replace_unsupported_characters(name_cell.text), MAX_NAME_LENGTH + _MAX_NAME_SUFFIX_LENGTH)
    # Without braces, a name's leading [ or * would be parsed as an option of the preceding line break.
    texts = [f"{{{_escape_text(name)}}}"]
    texts += [
        f"\\textbf{{{_escape_text(cell.text)}}}" if cell.is_best else _escape_text(cell.text) for cell in value_cells
    ]
    if not any(cell.bounds for cell in cells):
        return _join_cells(texts)
    intervals = (f"{{\\scriptsize {_escape_text(cell.interval_text)}}}" if cell.bounds else "" for cell in cells)
    return f"{_join_cells(texts)}[-2pt]\n{_join_cells(intervals)}"


def _join_cells(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _escape_text(text: str) -> str:
    """Escape special characters, and separate consecutive hyphens, which would form a dash ligature."""
    return re.sub("-(?=-)", "-{}", _replace_unsupported_characters(text).translate(_ESCAPES))


def _replace_unsupported_characters(text: str) -> str:
    """Replace each character that pdflatex lacks by its ASCII base letter if it has one, or else by its code point."""

    def get_replacement(match: re.Match[str]) -> str:
        character = match[0]
        if ord(character) in _ESCAPES:
            return character
        base_letter = unicodedata.normalize("NFKD", character)[0]
        return base_letter if base_letter.isascii() and character.isalpha() else format_code_point(character)

    return _UNSUPPORTED_CHARACTER.sub(get_replacement, text)
