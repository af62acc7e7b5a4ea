"""The keys of API responses and of newly written files include those of release 0.1.0."""

import json

import numpy as np
import pytest

from tests.helpers.files import make_submission_files, make_zip
from tests.helpers.server import run_server

ENTRY_KEYS = "id name status result error progress ahead held_up share kind team description links arrived visibility"
LISTING_KEYS = "id name kind team description links arrived resized slices intervals"
RECEIVED_KEYS = "name kind team description links visibility resize origin arrived content format"


@pytest.fixture(scope="module")
def server(new_home, tiny_release):
    with run_server(new_home()) as server:
        server.entry_id = server.score(make_zip(make_submission_files(tiny_release)))["id"]
        yield server


def get_nested(document, keys):
    for key in keys:
        document = document[key]
    return document


@pytest.mark.parametrize(
    ("path", "location", "keys"),
    [
        ("/api/submissions/{id}", (), f"{ENTRY_KEYS} hidden"),
        ("/api/submissions/{id}", ("result",), "benchmark protocol resized slices intervals"),
        ("/api/submissions/{id}", ("result", "slices", "all"), "n fid kid ssim psnr hole_psnr hole_ssim"),
        ("/api/team", (), "team left_today final entries"),
        ("/api/team", ("entries", 0), f"{ENTRY_KEYS} hidden content"),
        ("/api/leaderboard", (), "benchmark protocol share entries"),
        ("/api/leaderboard", ("benchmark",), "name fingerprint"),
        ("/api/leaderboard", ("protocol",), "version features weights_sha256"),
        ("/api/leaderboard?intervals=true", ("entries", 0), LISTING_KEYS),
        ("/api/compare?a={id}&b={id}", (), "benchmark protocol slices"),
        ("/api/compare?a={id}&b={id}", ("slices", "all"), "n metrics"),
        ("/api/compare?a={id}&b={id}", ("slices", "all", "metrics", "fid"), "a b difference interval p_value verdict"),
        ("/api/health", (), "ok problems waiting baselines_due"),
        ("/data/manifest", (), "name fingerprint labels_revision origin release_version protocol left_out format"),
    ],
)
def test_a_response_has_the_released_keys(server, path, location, keys):
    assert get_nested(server.get(path.format(id=server.entry_id)).json(), location).keys() >= {*keys.split()}


@pytest.mark.parametrize(
    ("pattern", "keys"),
    [
        ("server.json", "url key"),
        ("*/submissions/*/0001-received.json", RECEIVED_KEYS),
        ("*/submissions/*/0002-scored.json", "weights_sha256 results at"),
    ],
)
def test_a_stored_file_has_the_released_keys(server, pattern, keys):
    (path,) = (server.home / ".dpd300").glob(pattern)
    assert json.loads(path.read_bytes()).keys() >= {*keys.split()}


def test_stored_measurements_have_the_released_arrays(server):
    (path,) = server.home.glob(".dpd300/*/submissions/*/measurements-????????????????.npz")
    with np.load(path) as arrays:
        assert set(arrays) >= {"features", "resized", "ssim", "psnr", "hole_psnr", "hole_ssim"}


@pytest.mark.parametrize(
    ("arguments", "pattern", "keys"),
    [
        (["admin", "invite", "Team"], ".dpd300/keys/*.json", "team organiser state"),
        (
            ["admin", "challenge", "--closes", "2100-01-01T00:00Z"],
            ".dpd300/*/challenge.json",
            "opens closes secret_share rules salt",
        ),
        (["run", "patchmatch", "--out", "out"], "out/patchmatch/.run.json", "method seed fingerprint"),
        (
            ["publish", "lab/bench", "--space", "--dry-run", "out"],
            "out/space/code/settings.json",
            "public open_photos approve_teams daily_limit lpips baselines",
        ),
    ],
)
def test_a_command_writes_the_released_keys(home, cli, monkeypatch, arguments, pattern, keys):
    monkeypatch.chdir(home)
    cli(home, *arguments)
    (path,) = home.glob(pattern)
    assert json.loads(path.read_bytes()).keys() >= {*keys.split()}
