"""A workspace and a backup written in storage format 1 give the responses that they gave then."""

import json
import os
import subprocess
import tarfile

import pytest

from tests.helpers.files import ROOT
from tests.helpers.server import COMMAND, make_auth_headers, run_server

FIXTURES = ROOT / "tests/fixtures/format-1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_bytes())
ORGANISER_KEY = EXPECTED["keys"]["Organiser"]


def select_expected_keys(actual, expected):
    """Return `actual` without the keys that later releases have added to its objects."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        return {key: select_expected_keys(actual[key], value) for key, value in expected.items() if key in actual}
    if isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        return list(map(select_expected_keys, actual, expected, strict=True))
    return actual


def unpack_workspace(source, home, tiny_home):
    if source == "backup":
        command = [*COMMAND, "admin", "restore", FIXTURES / "backup.tar.xz"]
        subprocess.run(command, env=os.environ | {"DPD300_HOME": str(home)}, check=True)
    else:
        with tarfile.open(FIXTURES / "workspace.tar.xz") as archive:
            archive.extractall(home, filter="data")
    (features_directory,) = home.glob(".dpd300/*/features/*")
    (features_directory / "weights").hardlink_to(next(tiny_home.glob(".dpd300/*/features/*/weights")))
    return home


@pytest.fixture(scope="module", params=["workspace", "backup"])
def server(request, tiny_home, tmp_path_factory):
    with run_server(
        unpack_workspace(request.param, tmp_path_factory.mktemp("format-1"), tiny_home), "--public"
    ) as server:
        yield server


@pytest.mark.parametrize(
    ("name", "method", "path"),
    [
        ("leaderboard", "GET", "/api/leaderboard?intervals=true"),
        ("manifest", "GET", "/data/manifest"),
        ("entries", "POST", "/api/admin/entries"),
        ("teams", "POST", "/api/admin/teams"),
    ],
)
def test_the_organiser_gets_the_stored_response(server, name, method, path):
    response = server.request(
        method, path, json={} if method == "POST" else None, headers=make_auth_headers(ORGANISER_KEY)
    )
    expected = EXPECTED["open"][name]
    assert select_expected_keys(response.json(), expected) == expected


def test_every_listed_entry_keeps_its_rank(server):
    assert server.list_names(all=True) == EXPECTED["open"]["all_names"]


def test_keys_keep_their_state(server):
    statuses = {
        team: server.get("/api/team", headers=make_auth_headers(key)).status_code
        for team, key in EXPECTED["keys"].items()
    }
    assert statuses == {"Łódź": 200, "Second": 200, "Revoked": 401, "Organiser": 200, "@pending": 403, "@active": 200}


def test_the_secret_scores_and_final_entries_appear_after_the_close(tiny_home, tmp_path):
    home = unpack_workspace("workspace", tmp_path, tiny_home)
    (challenge_path,) = home.glob(".dpd300/*/challenge.json")
    challenge_path.write_text(json.dumps(json.loads(challenge_path.read_bytes()) | {"closes": 1.7e9}))
    expected = EXPECTED["closed"]["leaderboard"]
    with run_server(home, "--public") as server:
        actual = server.get("/api/leaderboard?intervals=true", headers=make_auth_headers(ORGANISER_KEY)).json()
    assert select_expected_keys(actual, expected) == expected
