import csv
import json

import pytest

from tests.helpers.files import make_submission_files, make_submission_zip, make_zip, write_files
from tests.helpers.scoring import compare_like_server

MARKUP_NAME = "=1+1 <script>x</script> \\input{x} 50%"


@pytest.fixture(scope="module")
def entry(local_server, tiny_release):
    return local_server.score(make_submission_zip(tiny_release, 92), MARKUP_NAME, links='https://example.org/"><i>')


def test_the_leaderboard_has_the_benchmark_and_scores_of_the_entry(local_server, entry):
    leaderboard, result = local_server.get("/api/leaderboard").json(), entry["result"]
    assert (leaderboard["benchmark"], leaderboard["protocol"]) == (result["benchmark"], result["protocol"])
    row = next(row for row in leaderboard["entries"] if row["id"] == entry["id"])
    assert json.dumps(row["slices"]) == json.dumps(result["slices"])


def test_rows_have_their_kind(local_server, entry):
    kinds = {row["name"]: row["kind"] for row in local_server.list_entries()}
    assert (kinds["fm"], kinds[MARKUP_NAME]) == ("baseline", "submission")


def test_rows_are_sorted_by_fid(local_server, entry):
    fids = [row["slices"]["all"]["fid"] for row in local_server.list_entries()]
    assert fids == sorted(fids)


def test_intervals_are_included_only_on_request(local_server):
    assert "intervals" not in local_server.list_entries()[0]
    assert "psnr" in local_server.list_entries(intervals=True)[0]["intervals"]["all"]


def test_the_csv_has_the_scores_and_notes_and_escapes_a_formula(local_server, entry):
    rows = csv.DictReader(local_server.get("/api/leaderboard.csv").content.decode("utf-8-sig").splitlines())
    row = next(row for row in rows if row["id"] == entry["id"])
    assert (row["name"], float(row["fid"])) == (f"'{MARKUP_NAME}", entry["result"]["slices"]["all"]["fid"])
    assert "Not the standard FID" in row["note"]


def test_the_latex_has_only_the_selected_entry_and_escapes_its_name(local_server, entry):
    latex = local_server.get("/api/leaderboard.tex", params={"id": entry["id"]}).text
    assert r"50\%" in latex
    assert r"\input" not in latex
    assert "unedited" not in latex


def test_the_entry_page_escapes_the_name_and_links(local_server, entry):
    page = local_server.get(f"/entries/{entry['id']}").text
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<i>" not in page


def test_a_comparison_equals_the_one_that_python_gives(local_server, tiny_release, tmp_path):
    files = {shade: make_submission_files(tiny_release, shade) for shade in (1, 129)}
    a, b = (local_server.score(make_zip(files[shade]), f"shade {shade}")["id"] for shade in files)
    directories = [write_files(tmp_path / str(shade), files[shade]) for shade in files]
    expected = compare_like_server(*directories, home=local_server.home)
    assert local_server.get("/api/compare", params={"a": a, "b": b}).json() == expected
