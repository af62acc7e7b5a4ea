import pytest

from tests.helpers.cli import invite_team, run_cli
from tests.helpers.files import read_files
from tests.helpers.server import make_auth_headers


@pytest.fixture(scope="module")
def key(public_server):
    return invite_team(public_server.home, "Authorized")


@pytest.mark.parametrize(
    "path", ["/data/images/1.png", "/data/parquet", "/data/previews/1.jpg", "/data/photos/1", "/api/team"]
)
def test_photos_and_the_team_need_a_valid_key(public_server, key, path):
    statuses = [public_server.get_with_key(path, candidate).status_code for candidate in (None, "wrong", key)]
    assert statuses == [401, 401, 200]


def test_an_upload_without_a_key_is_refused_before_its_body_is_sent(public_server):
    assert public_server.post_content_length("/api/submissions", 2**30) == 401


def test_the_leaderboard_needs_no_key(public_server):
    assert public_server.get("/api/leaderboard").status_code == 200


def test_a_teams_key_cannot_run_admin_actions(public_server, key):
    assert public_server.post("/api/admin/entries", json={}, headers=make_auth_headers(key)).status_code == 403


def test_a_key_is_not_stored(public_server, key):
    key_files = read_files(public_server.home / ".dpd300/keys")
    assert key_files
    assert not any(key in name or key.encode() in content for name, content in key_files.items())


def test_a_revoked_key_is_refused_whatever_the_case_of_the_teams_name(public_server):
    key = invite_team(public_server.home, "Revoked")
    run_cli(public_server.home, "admin", "revoke", "REVOKED")
    assert public_server.upload(b"", key=key).status_code == 401
