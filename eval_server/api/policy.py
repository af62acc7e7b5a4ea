"""What a route declares about its requests: the permission, the body size limit and any admission check.

FastAPI reads a request's body before it resolves dependencies, so a dependency would let an anonymous caller send a
whole upload. `PolicyRoute` enforces the policy before FastAPI's handler starts.
"""

from collections.abc import Callable, Coroutine, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Literal, override

from fastapi import FastAPI, Request, Response, Security, params
from fastapi.routing import APIRoute, iter_route_contexts
from fastapi.security import HTTPBearer

from eval_server import limits
from eval_server.api.dependencies import get_body_reader, get_service
from eval_server.auth.authorization import API_KEY_COOKIE, Permission

type Admission = Callable[[Request], AbstractContextManager[object]]
"""Entered on the event loop after authorization and before the body is read, and exited after the endpoint returns."""

# This only documents the key in OpenAPI. `Authorizer` reads the header.
_BEARER_SCHEME = Security(HTTPBearer(scheme_name="ApiKey", auto_error=False))


@dataclass(frozen=True)
class RoutePolicy:
    permission: Permission | Literal["public"] = "administer"
    max_body_bytes: int = limits.MAX_DEFAULT_BODY_BYTES
    admission: Admission = nullcontext


def declare_policy[F: Callable[..., Any]](
    permission: Permission | Literal["public"],
    *,
    max_body_bytes: int = limits.MAX_DEFAULT_BODY_BYTES,
    admission: Admission = nullcontext,
) -> Callable[[F], F]:
    """Declare an endpoint's policy. Put it below the router's decorator. Without it, only organisers are allowed.

    Args:
        permission: What the caller needs, or `public` for a route that anyone may call.
        max_body_bytes: The size above which the request gets a 413.
        admission: Reserves capacity for the request, or raises to reject it.
    """

    def attach_policy(endpoint: F) -> F:
        vars(endpoint)["route_policy"] = RoutePolicy(permission, max_body_bytes, admission)
        return endpoint

    return attach_policy


class PolicyRoute(APIRoute):
    """The `route_class` of every router. It enforces the policy that its endpoint declares."""

    def __init__(
        self,
        path: str,
        endpoint: Callable[..., Any],
        *,
        dependencies: Sequence[params.Depends] | None = None,
        **route_options: Any,
    ) -> None:
        self.policy: RoutePolicy = vars(endpoint).get("route_policy", RoutePolicy())
        security = [] if self.policy.permission == "public" else [_BEARER_SCHEME]
        super().__init__(path, endpoint, dependencies=[*(dependencies or ()), *security], **route_options)

    @override
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle_request, policy = super().get_route_handler(), self.policy

        async def enforce_policy(request: Request) -> Response:
            if policy.permission != "public":
                authorizer = get_service(request).authorizer
                request.state.principal = authorizer.require_permission(request, policy.permission)
            body_reader = get_body_reader(request)
            body_reader.max_bytes = policy.max_body_bytes
            body_reader.check_size()
            with policy.admission(request):
                response = await handle_request(request)
            # A shared cache must not give an organiser's response, or a team's, to another caller.
            if "authorization" in request.headers or API_KEY_COOKIE in request.cookies:
                response.headers.setdefault("Cache-Control", "private")
            return response

        return enforce_policy


def check_routes_have_policies(app: FastAPI) -> None:
    """Raise `TypeError` if `app` has a route that is not a `PolicyRoute`, because it would be public."""
    for route in iter_route_contexts(app.routes):
        if not isinstance(route.original_route, PolicyRoute):
            raise TypeError(
                f"The route {route.path} would not check permissions; give its router `route_class=PolicyRoute`."
            )
