"""A server is restarted with `--lpips`, after a build that changes one label."""

from types import SimpleNamespace

import pytest

import dpd300
from tests.helpers.files import make_submission_files, make_submission_zip, write_files
from tests.helpers.scoring import score_like_server
from tests.helpers.server import run_server, wait_until


@pytest.fixture(scope="module")
def restart(new_home, tiny_release, tmp_path_factory):
    home, corrections_path = new_home(), tmp_path_factory.mktemp("labels") / "corrections.csv"
    with run_server(home, baselines=["unedited"]) as server:
        entry_id = server.score(make_submission_zip(tiny_release))["id"]
        wait_until(lambda: len(server.list_names()) == 2)
    corrections_path.write_text("id,category\n1,human\n")
    dpd300.build(tiny_release, categories=corrections_path, home=home)
    with run_server(home, "--lpips", baselines=["unedited"]) as server:
        initial_rows = server.list_entries()
        wait_until(lambda: all("lpips" in row["slices"]["all"] for row in server.list_entries()))
        yield SimpleNamespace(server=server, entry_id=entry_id, initial_rows=initial_rows)


def test_the_first_response_has_the_new_slices(restart):
    assert [row["slices"]["human"]["n"] for row in restart.initial_rows] == [11, 11]


def test_a_stored_entry_gets_the_result_of_scoring_it_afresh(restart, tiny_release, tmp_path):
    outputs = write_files(tmp_path, make_submission_files(tiny_release))
    expected = score_like_server(outputs, lpips=True, home=restart.server.home)
    assert restart.server.wait_for_result(restart.entry_id)["result"] == expected


def test_no_baseline_is_entered_twice(restart):
    assert restart.server.get("/api/health").json() == {"ok": True, "problems": [], "waiting": 0, "baselines_due": []}
    assert sorted(restart.server.list_names()) == ["entry", "unedited"]
