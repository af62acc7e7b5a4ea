"""A public Space, published to a fake Hub and started from the uploaded files outside Docker."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.helpers.fake_hub import run_fake_hub
from tests.helpers.files import ROOT, make_submission_files, make_submission_zip, write_files
from tests.helpers.scoring import score_like_server
from tests.helpers.server import make_auth_headers, run_server

SPACE_REPO = "spaces/lab/bench"
SEED_REPO = "datasets/lab/bench-private"


@pytest.fixture(scope="module")
def publication(new_home):
    with run_fake_hub() as hub:
        process = hub.publish(new_home(), "--space", "--public")
    assert process.returncode == 0, process.stderr
    return SimpleNamespace(hub=hub, key=process.stdout.split()[-1])


@pytest.fixture(scope="module")
def space(publication, tiny_release, tmp_path_factory):
    """The Space after a restart, and the entry that it scored before."""
    directory = tmp_path_factory.mktemp("space")
    code, seed = (write_files(directory / repo, publication.hub.files[repo]) for repo in (SPACE_REPO, SEED_REPO))
    docker_command = json.loads((code / "Dockerfile").read_text().partition("CMD ")[2])
    command = [sys.executable, *docker_command[1:3], seed, directory / "storage", "0"]
    with run_server(directory, command=command, cwd=code / "code") as server:
        entry = server.score(make_submission_zip(tiny_release), "before the restart", publication.key)
    with run_server(directory, command=command, cwd=code / "code") as server:
        yield SimpleNamespace(server=server, entry=entry)


def list_repos_containing(hub, content):
    return [repo for repo, files in hub.files.items() if any(content in file for file in files.values())]


def test_only_the_dataset_and_the_space_are_public(publication):
    public_repos = [repo for repo, is_private in publication.hub.is_private.items() if not is_private]
    assert public_repos == ["datasets/lab/bench", SPACE_REPO]


def test_the_seed_and_the_bucket_are_mounted(publication):
    mounts = [(volume["source"], volume["mountPath"]) for volume in publication.hub.volumes]
    assert mounts == [("lab/bench-private", "/seed"), ("lab/bench-storage", "/data")]


def test_only_the_seed_has_the_ground_truth(publication, tiny_home):
    ground_truth = next(tiny_home.rglob("ground-truth/1.png")).read_bytes()
    assert list_repos_containing(publication.hub, ground_truth) == [SEED_REPO]


def test_the_organisers_key_is_not_uploaded(publication):
    assert list_repos_containing(publication.hub, publication.key.encode()) == []


def test_the_space_has_every_file_of_the_packages(publication):
    command = ["git", "ls-files", "dpd300", "baselines", "eval_server", "dpd300_cli", ":!*.md", ":!*/py.typed"]
    tracked_paths = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    assert tracked_paths
    assert [path for path in tracked_paths if f"code/{path}" not in publication.hub.files[SPACE_REPO]] == []


def test_the_space_needs_a_key_for_uploads(space):
    assert space.server.upload(b"").status_code == 401


def test_the_printed_key_is_an_organisers(space, publication):
    assert space.server.post("/api/admin/teams", json={}, headers=make_auth_headers(publication.key)).status_code == 200


@pytest.mark.parametrize("path", ["/", "/files/demo.js"])
def test_the_space_serves_the_pages(space, path):
    assert space.server.get(path).status_code == 200


def test_the_space_scores_as_the_workspace_does(space, tiny_home, tiny_release, tmp_path):
    assert space.entry["result"] == score_like_server(
        write_files(tmp_path, make_submission_files(tiny_release)), home=tiny_home
    )


def test_an_entry_survives_a_restart(space):
    assert "before the restart" in space.server.list_names()
