import pytest

from tests.helpers.cli import run_cli
from tests.helpers.fake_server import run_fake_server
from tests.helpers.files import read_files


@pytest.fixture(scope="module")
def reports(local_server, tiny_release, tmp_path_factory):
    """The files of a report from the server's URL, and of one in its workspace with a further submission."""
    directory = tmp_path_factory.mktemp("reports")
    run_cli(directory, "report", "--from", local_server.url, "--out", directory / "remote")
    run_cli(local_server.home, "report", f"Given={tiny_release / 'dataset'}", "--out", directory / "local")
    return read_files(directory / "remote"), read_files(directory / "local")


def test_only_a_local_report_has_image_grids(reports):
    remote, local = reports
    assert ("figure7.png" in remote, "figure7.png" in local) == (False, True)


def test_a_local_report_has_the_servers_scores_and_the_given_submission(reports):
    remote, local = reports
    assert set(remote["scores.csv"].splitlines()) < set(local["scores.csv"].splitlines())
    assert b"Given" in local["table1.tex"]


def test_no_stored_omits_the_leaderboard(local_server, tmp_path):
    assert "nothing to report" in run_cli(local_server.home, "report", "--no-stored", "--out", tmp_path, fails=True)


def test_a_score_that_is_not_a_number_is_rejected(local_server, tmp_path):
    leaderboard = local_server.get("/api/leaderboard?intervals=true").json()
    leaderboard["entries"][0]["slices"]["all"]["fid"] = "1.5"
    with run_fake_server(lambda *_: leaderboard) as url:
        assert "is not a dpd300 leaderboard" in run_cli(
            tmp_path, "report", "--from", url, "--out", tmp_path, fails=True
        )
