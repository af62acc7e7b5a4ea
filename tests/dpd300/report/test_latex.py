import re

import pytest

from dpd300.report.latex import PREAMBLE
from dpd300.report.tables import format_latex_table
from tests.dpd300.report.helpers import compile_latex, make_entry, make_leaderboard


@pytest.fixture(scope="module")
def long_table_latex():
    return format_latex_table(make_leaderboard(*(make_entry(f"m{index}", 10.0 + index) for index in range(45))))


def test_rows_have_dashes_for_missing_scores_and_the_best_in_bold(leaderboard):
    latex = format_latex_table(leaderboard, "mask-40-100")
    assert r"{a} & 4 & \textendash{} & \textendash{} & 15.00 & \textendash{} \\" in latex
    assert r"{b $\dagger$$\ddagger$} & 4 & \textendash{} & \textendash{} & \textbf{20.00}" in latex


def test_the_cited_bibtex_entry_is_included(leaderboard):
    latex = format_latex_table(leaderboard)
    citation_key = re.search(r"\\cite\{(\w+)", latex)[1]
    assert f"@article{{{citation_key}," in latex


def test_a_long_table_compiles_to_several_pages(long_table_latex, tmp_path):
    document = f"\\documentclass{{article}}{PREAMBLE}\\begin{{document}}\n{long_table_latex}\\end{{document}}"
    (tmp_path / "paper.tex").write_text(document, encoding="utf-8")
    assert compile_latex(tmp_path / "paper.tex") == 3


def test_a_long_table_keeps_every_row_in_order(long_table_latex):
    assert re.findall(r"^\{m(\d+)\}", long_table_latex, re.MULTILINE) == [str(index) for index in range(45)]


def test_special_names_compile(special_names_report_directory, tmp_path):
    assert compile_latex(special_names_report_directory.copy(tmp_path / "copy") / "tables.tex") == 3


def test_commands_in_a_name_are_escaped(special_names_leaderboard):
    assert r"{\textbackslash{}end\{tabular\}\textbackslash{}undefined}" in format_latex_table(special_names_leaderboard)


def test_unsupported_characters_become_code_points(special_names_leaderboard):
    assert "{[U+4FEE][U+590D]" in format_latex_table(special_names_leaderboard)


def test_every_reading_mark_compiles(tmp_path):
    entry = make_entry("W" * 500, resized=True) | {"cropped": True, "mismatch_allowed": True}
    latex = format_latex_table(make_leaderboard(entry))
    assert r"W $\dagger$$\ddagger$$\mathsection$$\mathparagraph$}" in latex
    document = f"\\documentclass{{article}}{PREAMBLE}\\begin{{document}}\n{latex}\\end{{document}}"
    (tmp_path / "paper.tex").write_text(document, encoding="utf-8")
    assert compile_latex(tmp_path / "paper.tex") == 1
