"""What is disclosed about an entry that copies the ground truth."""

from types import SimpleNamespace

import pytest

from tests.helpers.cli import invite_team, run_cli
from tests.helpers.files import make_zip, read_files


def submit_ground_truth(server, release, team):
    key = invite_team(server.home, team)
    return SimpleNamespace(key=key, entry=server.score(make_zip(read_files(release / "groundtruth")), team, key))


@pytest.fixture(scope="module")
def flagged(public_server, tiny_release):
    return submit_ground_truth(public_server, tiny_release, "Flagged")


def test_a_flagged_entry_has_no_result_and_no_row(public_server, flagged):
    assert (flagged.entry["status"], flagged.entry["result"]) == ("flagged", None)
    assert "Flagged" not in public_server.list_names(all=True)


@pytest.mark.parametrize("path", ["/api/leaderboard.tex?id={id}", "/api/compare?a={id}&b={id}"])
def test_a_flagged_entry_cannot_be_exported_or_compared(public_server, flagged, path):
    assert public_server.get_with_key(path.format(id=flagged.entry["id"]), flagged.key).status_code == 409


def test_a_flagged_entry_counts_against_the_quota(public_server, flagged):
    assert public_server.get_with_key("/api/team", flagged.key).json()["left_today"] == 4


def test_only_the_organiser_sees_the_evidence(public_server, flagged):
    assert "textured holes" in run_cli(public_server.home, "admin", "list")
    assert "textured holes" not in public_server.get_with_key("/api/team", flagged.key).text


def test_the_team_is_told_what_to_do_and_whom_to_contact(flagged):
    expected = f"send the id {flagged.entry['id']} and a description of the method to the organiser (chair@example.org)"
    assert expected in flagged.entry["error"]


@pytest.mark.parametrize(
    "path", ["/api/submissions/{id}", "/entries/{id}", "/api/leaderboard.tex?id={id}", "/api/compare?a={id}&b={id}"]
)
def test_others_cannot_tell_a_flagged_entry_from_an_absent_one(public_server, flagged, path):
    expected = public_server.get(path.format(id="absent"))
    for key in (None, invite_team(public_server.home, "Curious")):
        response = public_server.get_with_key(path.format(id=flagged.entry["id"]), key)
        assert (response.status_code, response.text) == (404, expected.text)


def test_a_cleared_entry_is_on_the_leaderboard(public_server, tiny_release):
    entry = submit_ground_truth(public_server, tiny_release, "Cleared").entry
    run_cli(public_server.home, "admin", "clear", entry["id"])
    assert "Cleared" in public_server.list_names()
