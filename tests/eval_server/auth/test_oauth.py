"""Signing in with Hugging Face, against a fake provider."""

from urllib.parse import parse_qs, urlsplit

import pytest

from tests.helpers.app import open_app
from tests.helpers.cli import run_cli
from tests.helpers.fake_server import run_fake_server


def handle_provider_request(_method, path, body):
    if path == "/oauth/token":
        return {"access_token": "token"} if parse_qs(body.decode())["code"] == ["valid"] else (400, {})
    return {"preferred_username": "ada"}


@pytest.fixture
def app(home, monkeypatch):
    with run_fake_server(handle_provider_request) as url:
        variables = {"OAUTH_CLIENT_ID": "id", "OAUTH_CLIENT_SECRET": "s", "OPENID_PROVIDER_URL": url}
        for name, value in (variables | {"SPACE_HOST": "example.org"}).items():
            monkeypatch.setenv(name, value)
        with open_app(home, is_public=True, requires_approval=True) as app:
            yield app


def sign_in(app, code="valid"):
    app.cookies.clear()
    state = parse_qs(urlsplit(app.get("/sign-in").headers["location"]).query)["state"][0]
    return app.get("/sign-in/callback", params={"code": code, "state": state})


@pytest.fixture
def approved_key(app):
    key = sign_in(app).cookies["dpd300_key"]
    run_cli(app.home, "admin", "approve", "@ada")
    return key


def test_a_forged_state_is_rejected(app):
    app.get("/sign-in")
    assert app.get("/sign-in/callback", params={"code": "valid", "state": "forged"}).status_code == 400


def test_a_code_that_the_provider_rejects_gives_502(app):
    assert sign_in(app, "invalid").status_code == 502


def test_a_new_account_waits_for_approval(app):
    sign_in(app)
    assert app.get("/api/team").status_code == 403


def test_an_approved_account_is_a_team(app, approved_key):
    assert app.get("/api/team").json()["team"] == "@ada"


def test_signing_in_again_replaces_the_key(app, approved_key):
    sign_in(app)
    assert [app.get_with_key("/api/team", key).status_code for key in (None, approved_key)] == [200, 401]


def test_a_revoked_account_needs_approval_again(app, approved_key):
    run_cli(app.home, "admin", "revoke", "@ada")
    sign_in(app)
    assert app.get("/api/team").status_code == 403


def test_a_server_outside_a_space_has_no_sign_in(public_server):
    assert public_server.get("/sign-in").status_code == 404
