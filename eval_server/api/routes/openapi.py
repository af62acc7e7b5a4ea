"""The OpenAPI description of the routes."""

from typing import Any

from fastapi import APIRouter, Request

from eval_server.api.policy import PolicyRoute, declare_policy

router = APIRouter(route_class=PolicyRoute)


@router.get("/openapi.json", include_in_schema=False)
@declare_policy("public")
def get_openapi_document(request: Request) -> dict[str, Any]:
    document: dict[str, Any] = request.app.openapi()
    return document
