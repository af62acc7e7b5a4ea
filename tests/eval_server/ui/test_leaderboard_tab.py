import json
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from dpd300.metrics.registry import METRICS
from tests.helpers.browser import download_file, select_option
from tests.helpers.cli import run_cli
from tests.helpers.files import make_submission_files, make_zip, write_files


@pytest.fixture(scope="module")
def entry(local_server, tiny_release, tmp_path_factory):
    """The selector of an entry's row, and the scores that `dpd300 score` gives for its outputs."""
    files = make_submission_files(tiny_release, 101)
    entry_id = local_server.score(make_zip(files), "On the page")["id"]
    outputs = write_files(tmp_path_factory.mktemp("outputs"), files)
    slices = json.loads(run_cli(local_server.home, "score", outputs, "--json"))["slices"]
    return SimpleNamespace(row_selector=f"#leaderboard-table [data-id='{entry_id}']", slices=slices)


@pytest.fixture
def page(local_server, entry, open_tab):
    page = open_tab(local_server, "Leaderboard")
    expect(page.locator(entry.row_selector)).to_be_visible()
    return page


def test_a_row_has_the_commands_scores_for_the_selected_slice(page, entry):
    for slice_name, label in (("human", "human (n = 10)"), ("all", "all (n = 12)")):
        select_option(page, "Slice", label)
        scores = entry.slices[slice_name]
        expected = [metric.format_value(scores[key]) for key, metric in METRICS.items() if key in scores]
        expect(page.locator(f"{entry.row_selector} .value")).to_have_text(expected)


def test_ranking_by_a_metric_sorts_the_rows_and_highlights_the_best(page, local_server):
    select_option(page, "Rank by", "PSNR")
    rows = sorted(local_server.list_entries(), key=lambda row: -row["slices"]["all"]["psnr"])
    expect(page.locator("#leaderboard-table .ranked")).to_have_text("PSNR ↑")
    expect(page.locator("#leaderboard-table .name")).to_have_text([row["name"] for row in rows])
    psnr_cells = page.locator("#leaderboard-table [data-metric=psnr]")
    expect(psnr_cells.first.locator(".highlight")).to_be_visible()
    expect(psnr_cells.last.locator(".highlight")).to_have_count(0)


def test_find_keeps_only_the_matching_rows(page):
    page.get_by_label("Find").fill("ON THE page")
    expect(page.locator("#leaderboard-table .name")).to_have_text(["On the page"])


def test_the_latex_has_only_the_selected_rows(page, entry):
    page.locator(entry.row_selector).get_by_role("checkbox").check()
    latex = download_file(page, page.get_by_role("button", name="LaTeX")).decode()
    assert METRICS["fid"].format_value(entry.slices["all"]["fid"]) in latex
    assert "unedited" not in latex


def test_the_json_download_has_every_row(page, local_server):
    leaderboard = json.loads(download_file(page, page.get_by_role("link", name="JSON")))
    assert leaderboard["entries"] == local_server.list_entries(intervals=True)
