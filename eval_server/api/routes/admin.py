"""One route for each admin action."""

from typing import Any

from fastapi import APIRouter

from eval_server import limits
from eval_server.admin.actions import ACTION_TYPES, AdminAction
from eval_server.api.dependencies import AdminExecutorDep
from eval_server.api.policy import PolicyRoute, declare_policy
from eval_server.errors import NotFoundError

router = APIRouter(prefix="/api/admin", route_class=PolicyRoute)


def _add_action_route(action_type: type[AdminAction[Any]]) -> None:
    @router.post(
        f"/{action_type.action_name}",
        name=action_type.action_name,
        description=action_type.__doc__,
        response_model=action_type.response_type,
    )
    @declare_policy("administer", max_body_bytes=limits.MAX_ADMIN_BODY_BYTES)
    def execute_action(action: action_type, executor: AdminExecutorDep) -> Any:  # type: ignore[valid-type]
        return executor.execute_action(action)


for _action_type in ACTION_TYPES:
    _add_action_route(_action_type)


@router.post("/{action_name}", include_in_schema=False)
@declare_policy("administer", max_body_bytes=limits.MAX_ADMIN_BODY_BYTES)
def reject_unknown_action(action_name: str) -> None:
    """A newer client can know more actions. Without this route, it would get Gradio's response."""
    raise NotFoundError(f"There is no action {action_name!r}.")
