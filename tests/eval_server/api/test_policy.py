"""Routes are private unless they declare otherwise."""

import pytest
from fastapi import APIRouter
from fastapi.routing import iter_route_contexts

from eval_server.api.policy import PolicyRoute
from eval_server.app import ROUTERS
from tests.helpers.app import open_app
from tests.helpers.server import make_auth_headers

PUBLIC_ROUTES = {
    "GET /api/compare",
    "GET /api/demo/examples/{index}/{filename}",
    "GET /api/demo/methods",
    "GET /api/health",
    "GET /api/leaderboard",
    "GET /api/leaderboard.csv",
    "GET /api/leaderboard.tex",
    "GET /api/plots/{name}.png",
    "GET /api/submissions/{entry_id}",
    "GET /entries/{entry_id}",
    "GET /openapi.json",
    "GET /sign-in",
    "GET /sign-in/callback",
    "GET /team",
    "POST /api/demo/encode",
    "POST /api/demo/inpaint",
    "POST /api/demo/mask",
    "POST /api/demo/people",
    "POST /api/session",
    "DELETE /api/session",
}


def make_undeclared_router(**router_options):
    router = APIRouter(**router_options)

    @router.post("/api/undeclared")
    def count_fields(fields: dict) -> int:
        return len(fields)

    return router


@pytest.fixture(scope="module")
def app(new_home):
    with open_app(new_home(), [*ROUTERS, make_undeclared_router(route_class=PolicyRoute)], is_public=True) as app:
        yield app


def test_an_undeclared_route_is_for_organisers_only(app):
    keys = None, app.service.api_keys.invite_team("Team"), app.organiser_key
    responses = [app.post("/api/undeclared", json={}, headers=make_auth_headers(key)) for key in keys]
    assert [response.status_code for response in responses] == [401, 403, 200]


def test_an_undeclared_route_is_refused_on_a_local_server_too(home):
    with open_app(home, [make_undeclared_router(route_class=PolicyRoute)]) as app:
        assert app.post("/api/undeclared", json={}).status_code == 403


@pytest.mark.parametrize("path", ["/api/undeclared", "/api/submissions", "/api/admin/relabel"])
def test_the_key_is_checked_before_the_body_is_read(app, path):
    read_chunks = []

    def generate_body():
        read_chunks.append(b"{}")
        yield b"{}"

    assert app.post(path, content=generate_body(), headers={"Content-Type": "application/json"}).status_code == 401
    assert read_chunks == []


def test_a_router_that_enforces_no_policy_stops_the_application(home):
    with pytest.raises(TypeError, match="/api/undeclared"), open_app(home, [make_undeclared_router()]):
        pass


def test_only_the_expected_routes_respond_without_a_key(app):
    open_routes = set()
    for route in iter_route_contexts(app.app.routes):
        for method in route.methods or ():
            if app.request(method, route.path.replace("{", "").replace("}", "")).status_code != 401:
                open_routes.add(f"{method} {route.path}")
    assert open_routes == PUBLIC_ROUTES


def test_a_head_request_does_not_bypass_the_policy(app):
    assert app.head("/data/parquet").headers.get("content-disposition") is None
