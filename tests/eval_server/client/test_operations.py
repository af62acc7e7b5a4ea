"""`dpd300 pull` and `dpd300 submit` against a public server."""

import json
from types import SimpleNamespace

import pytest

from tests.helpers.cli import invite_team, run_cli
from tests.helpers.fake_server import run_fake_server
from tests.helpers.files import make_enlarged_outputs, read_files, write_files
from tests.helpers.scoring import score_like_server


@pytest.fixture(scope="module")
def key(public_server):
    return invite_team(public_server.home, "Terminal")


@pytest.fixture(scope="module")
def pulled_home(public_server, key, tmp_path_factory):
    home = tmp_path_factory.mktemp("participant")
    assert "Pulled 12 photos" in run_cli(home, "pull", public_server.url, "--key", key)
    return home


@pytest.fixture(scope="module")
def submission(public_server, key, pulled_home):
    run_cli(pulled_home, "run", "fm", "--out", pulled_home / "out")
    directory = pulled_home / "out/fm"
    (directory / "secret-code.py").write_text("x")
    command = ["submit", directory, "--to", public_server.url, "--name", "From a terminal", "--key", key]
    return SimpleNamespace(
        directory=directory, command=command, entry=json.loads(run_cli(pulled_home, *command, "--json"))
    )


def test_pull_without_a_key_names_the_option(public_server, tmp_path):
    assert "--key" in run_cli(tmp_path, "pull", public_server.url, fails=True)


def test_pull_copies_the_public_dataset(public_server, pulled_home):
    assert read_files(pulled_home / "dpd300") == read_files(public_server.home / "dpd300")


def test_a_pulled_workspace_cannot_be_served(pulled_home):
    assert "not its ground truth" in run_cli(pulled_home, "serve", "--port", 0, fails=True)


def test_pull_does_not_replace_a_benchmark_that_has_ground_truth(public_server, key, home):
    assert "has the ground truth" in run_cli(home, "pull", public_server.url, "--key", key, fails=True)


def test_pull_rejects_a_fingerprint_that_is_a_path(public_server, key, tmp_path):
    manifest = public_server.get_with_key("/data/manifest", key).json()
    with run_fake_server(lambda *_: manifest | {"fingerprint": "../../x"}) as url:
        assert "does not describe a benchmark" in run_cli(tmp_path, "pull", url, fails=True)


def test_pull_sends_no_hub_token(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    with run_fake_server(lambda *_: {}, headers := []) as url:
        run_cli(tmp_path, "pull", url, fails=True)
    assert headers
    assert "hf_secret" not in str(headers)


def test_the_entry_has_the_result_that_scoring_gives(public_server, organiser_key, submission):
    result = public_server.wait_for_result(submission.entry["id"], organiser_key)["result"]
    assert result == score_like_server(submission.directory, home=public_server.home)


def test_submit_prints_the_servers_json_unchanged(public_server, submission):
    expected = public_server.get(f"/api/submissions/{submission.entry['id']}").json()
    assert json.dumps(submission.entry) == json.dumps(expected)


def test_submit_uploads_only_the_images(public_server, submission):
    assert b"secret-code" not in next(public_server.home.rglob(f"{submission.entry['id']}/upload.zip")).read_bytes()


def test_submitting_again_gives_the_first_entry(pulled_home, submission):
    output = run_cli(pulled_home, *submission.command)
    assert "submitted before" in output
    assert submission.entry["id"] in output


def test_submit_says_why_a_slice_has_no_scores(pulled_home, submission):
    assert "fewer than 5 images" in run_cli(pulled_home, *submission.command)


def test_submit_applies_and_records_the_reading_options(
    public_server, organiser_key, key, pulled_home, tiny_release, tmp_path
):
    write_files(tmp_path, make_enlarged_outputs(tiny_release, 60))
    options = "--pattern", "{id}_out.png", "--resize", "--no-paste", "--allow-mismatch"
    command = "submit", tmp_path, "--to", public_server.url, "--name", "Options", "--key", key, "--json", *options
    entry = public_server.wait_for_result(json.loads(run_cli(pulled_home, *command))["id"], organiser_key)
    reading = {"pattern": "{id}_out.png", "resize": True, "paste": False, "allow_mismatch": True}
    assert entry["result"] == score_like_server(tmp_path, **reading, home=public_server.home)
