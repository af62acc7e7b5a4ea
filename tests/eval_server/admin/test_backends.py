"""`dpd300 admin` on a stopped workspace, and from another machine with `--to`."""

from types import SimpleNamespace

import pytest

from dpd300.evaluation.reading_options import ReadingOptions
from eval_server.storage.event_store import EventStore
from tests.helpers.cli import invite_team, run_cli
from tests.helpers.files import make_enlarged_outputs, make_submission_files, write_files
from tests.helpers.server import make_auth_headers, run_server, wait_until


@pytest.fixture(scope="module")
def remote(new_home, tiny_release, tmp_path_factory):
    """A server with one baseline that was entered before it started, and one that was entered remotely."""
    home, client_home = new_home(), tmp_path_factory.mktemp("client")
    key = invite_team(home, "Organiser", "--organiser")
    outputs = write_files(client_home / "outputs", make_submission_files(tiny_release))
    run_cli(home, "admin", "baseline", outputs, "--name", "Local")
    with run_server(home, "--public", "--open-photos") as server:

        def run_admin(*arguments, fails=False):
            return run_cli(client_home, "admin", *arguments, "--to", server.url, "--key", key, fails=fails)

        run_cli(client_home, "pull", server.url)
        run_admin("baseline", tiny_release / "dataset", "--name", "Remote")
        wait_until(lambda: len(server.list_names()) == 2)
        yield SimpleNamespace(server=server, key=key, run_admin=run_admin)


def test_both_backends_enter_a_baseline(remote):
    assert {(row["name"], row["kind"]) for row in remote.server.list_entries()} == {
        ("Local", "baseline"),
        ("Remote", "baseline"),
    }


def test_open_photos_need_no_key(remote):
    assert remote.server.get("/data/images/1.png").status_code == 200


def test_both_backends_list_teams_alike(remote, home):
    invite_team(home, "Organiser", "--organiser")
    assert (
        remote.run_admin("teams")
        == run_cli(home, "admin", "teams")
        == "Team       Key     Role\nOrganiser  active  organiser\n"
    )


def test_relabelling_recomputes_the_slices(remote, tmp_path):
    (tmp_path / "corrections.csv").write_bytes("ID;Category\n1;Human\n".encode("utf-16"))
    assert "Changed 1 category" in remote.run_admin("relabel", tmp_path / "corrections.csv")
    assert [row["slices"]["human"]["n"] for row in remote.server.list_entries()] == [11, 11]


def test_rescoring_reproduces_the_exported_scores(remote, tmp_path):
    remote.run_admin("export", "--out", tmp_path / "before.csv")
    remote.run_admin("rescore")
    wait_until(lambda: remote.server.get("/api/health").json()["waiting"] == 0)
    assert len(list(remote.server.home.rglob("*-scored.json"))) == 4
    assert (
        remote.server.get_with_key("/api/leaderboard.csv", remote.key).content == (tmp_path / "before.csv").read_bytes()
    )


def test_an_unknown_entry_is_named(remote):
    assert "No entry has the id absent" in remote.run_admin("hide", "absent", fails=True)


def test_an_entry_without_a_flag_cannot_be_cleared(remote):
    assert "Not flagged" in remote.run_admin("clear", remote.server.list_entries()[0]["id"], fails=True)


@pytest.mark.parametrize(
    ("action", "body", "status", "expected_text"),
    [("absent", {}, 404, "There is no action 'absent'"), ("challenge", {"close": "never"}, 422, "close: Extra inputs")],
)
def test_an_unknown_action_or_field_is_rejected(remote, action, body, status, expected_text):
    response = remote.server.post(f"/api/admin/{action}", json=body, headers=make_auth_headers(remote.key))
    assert response.status_code == status
    assert expected_text in response.json()["detail"]


def test_a_baseline_is_read_with_the_given_options(home, tiny_release, tmp_path):
    outputs = write_files(tmp_path, make_enlarged_outputs(tiny_release))
    run_cli(
        home, "admin", "baseline", outputs, "--name", "Large", "--pattern", "{id}_out.png", "--resize", "--no-paste"
    )
    (entry,) = EventStore(next(home.glob(".dpd300/*/submissions"))).list_entries()
    assert entry.reading == ReadingOptions(resize=True, paste=False)
