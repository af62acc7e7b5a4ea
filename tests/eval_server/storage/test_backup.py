"""A backup that is made while a server runs."""

from types import SimpleNamespace

import pytest

from tests.helpers.cli import invite_team, run_cli
from tests.helpers.files import make_submission_files, make_submission_zip, write_files
from tests.helpers.scoring import score_like_server
from tests.helpers.server import run_server


@pytest.fixture(scope="module")
def backup(public_server, organiser_key, tiny_release, tmp_path_factory):
    path, key = tmp_path_factory.mktemp("backup") / "backup.tar", invite_team(public_server.home, "Backed up")
    public_server.score(make_submission_zip(tiny_release), "backed up", key)
    run_cli(public_server.home, "admin", "backup", "--out", path)
    return SimpleNamespace(path=path, csv=public_server.get("/api/leaderboard.csv?all=true").content)


@pytest.fixture(scope="module")
def restored(backup, tmp_path_factory):
    home = tmp_path_factory.mktemp("restored")
    run_cli(home, "admin", "restore", backup.path)
    with run_server(home, "--public") as server:
        yield SimpleNamespace(server=server, initial_csv=server.get("/api/leaderboard.csv?all=true").content)


def test_the_restored_leaderboard_is_identical(backup, restored):
    assert restored.initial_csv == backup.csv


def test_the_restored_server_accepts_the_old_keys_and_scores_alike(
    organiser_key, restored, tiny_home, tiny_release, tmp_path
):
    expected = score_like_server(write_files(tmp_path, make_submission_files(tiny_release, 1)), home=tiny_home)
    assert restored.server.score(make_submission_zip(tiny_release, 1), key=organiser_key)["result"] == expected


def test_a_truncated_backup_is_rejected_and_the_complete_one_can_follow(backup, tmp_path):
    content = backup.path.read_bytes()
    (tmp_path / "truncated.tar").write_bytes(content[: len(content) // 2])
    assert "not a complete backup" in run_cli(
        tmp_path / "home", "admin", "restore", tmp_path / "truncated.tar", fails=True
    )
    assert "Restored 'tiny'" in run_cli(tmp_path / "home", "admin", "restore", backup.path)


def test_a_workspace_with_a_benchmark_is_not_overwritten(backup, home):
    assert "already holds" in run_cli(home, "admin", "restore", backup.path, fails=True)
