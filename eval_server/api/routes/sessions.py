"""Browser sessions. The cookie holds an API key, which the user types or gets by signing in with Hugging Face."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from eval_server.api.dependencies import (
    ApiKeysDep,
    AuthorizerDep,
    CallerDep,
    DatasetDep,
    LeaderboardDep,
    OAuthClientDep,
    PresenterDep,
    SettingsDep,
    SnapshotDep,
)
from eval_server.api.forms import SignInRequest
from eval_server.api.policy import PolicyRoute, declare_policy
from eval_server.auth.authorization import API_KEY_COOKIE
from eval_server.auth.oauth import CALLBACK_PATH, OAuthClient
from eval_server.errors import NotFoundError, OAuthStateError
from eval_server.schemas import SessionResponse
from eval_server.ui.rendering import render_page, render_template

_OAUTH_STATE_COOKIE = "dpd300_sign_in"
_SESSION_MAX_AGE_SECONDS = 30 * 24 * 60 * 60
_OAUTH_STATE_MAX_AGE_SECONDS = 600

router = APIRouter(route_class=PolicyRoute, include_in_schema=False)


async def _require_oauth_client(oauth_client: OAuthClientDep) -> OAuthClient:
    if oauth_client is None:
        raise NotFoundError("This server is not a Space, so it has no sign-in with Hugging Face.")
    return oauth_client


RequiredOAuthClientDep = Annotated[OAuthClient, Depends(_require_oauth_client)]


@router.post("/api/session")
@declare_policy("public")
def create_session(
    body: SignInRequest, request: Request, response: Response, authorizer: AuthorizerDep
) -> SessionResponse:
    api_key = body.api_key.strip()
    principal = authorizer.authenticate_key(api_key)
    _set_cookie(request, response, API_KEY_COOKIE, api_key, _SESSION_MAX_AGE_SECONDS)
    return SessionResponse(team=principal.team)


@router.delete("/api/session", status_code=204)
@declare_policy("public")
def delete_session(response: Response) -> None:
    response.delete_cookie(API_KEY_COOKIE)


@router.get("/team", response_class=HTMLResponse)
@declare_policy("public")
def get_team_panel(
    caller: CallerDep,
    snapshot: SnapshotDep,
    leaderboard: LeaderboardDep,
    presenter: PresenterDep,
    oauth_client: OAuthClientDep,
) -> str:
    """Return the parts of the Submit tab that depend on the session."""
    return render_template(
        "team",
        summary=presenter.build_team_response(caller.team) if caller else None,
        example_baseline=next((entry for entry in leaderboard.list_previewed_baselines() if entry.origin), None),
        has_oauth=oauth_client is not None,
        is_closed=snapshot.is_closed,
    )


@router.get("/sign-in")
@declare_policy("public")
def start_oauth_sign_in(request: Request, oauth_client: RequiredOAuthClientDep) -> Response:
    state = secrets.token_urlsafe()
    response = RedirectResponse(oauth_client.get_authorization_url(state))
    _set_cookie(request, response, _OAUTH_STATE_COOKIE, state, _OAUTH_STATE_MAX_AGE_SECONDS)
    return response


@router.get(CALLBACK_PATH)
@declare_policy("public")
def finish_oauth_sign_in(
    request: Request,
    oauth_client: RequiredOAuthClientDep,
    api_keys: ApiKeysDep,
    settings: SettingsDep,
    dataset: DatasetDep,
    code: str = "",
    state: str = "",
) -> Response:
    expected_state = request.cookies.get(_OAUTH_STATE_COOKIE, "")
    if not (code and state and secrets.compare_digest(state.encode(), expected_state.encode())):
        raise OAuthStateError("The sign-in was cancelled or timed out; start again from the Submit page.")
    account = oauth_client.fetch_account_name(code)
    api_key, principal = api_keys.rotate_account_key(account, requires_approval=settings.requires_approval)
    page = render_page(dataset.manifest, render_template("signed_in", api_key=api_key, principal=principal))
    response = HTMLResponse(page, headers={"Cache-Control": "no-store"})
    response.delete_cookie(_OAUTH_STATE_COOKIE)
    _set_cookie(request, response, API_KEY_COOKIE, api_key, _SESSION_MAX_AGE_SECONDS)
    return response


def _set_cookie(request: Request, response: Response, name: str, value: str, max_age_seconds: int) -> None:
    is_https = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    response.set_cookie(name, value, max_age=max_age_seconds, httponly=True, samesite="lax", secure=is_https)
