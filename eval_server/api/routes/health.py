"""The server's health, for monitoring."""

from fastapi import APIRouter, Response

from eval_server import limits
from eval_server.api.dependencies import BaselineRunnerDep, QueueDep, StoreDep
from eval_server.api.policy import PolicyRoute, declare_policy
from eval_server.schemas import HealthResponse

router = APIRouter(route_class=PolicyRoute)


@router.get("/api/health", responses={503: {"model": HealthResponse}})
@declare_policy("public")
def get_health(
    response: Response, store: StoreDep, queue: QueueDep, baseline_runner: BaselineRunnerDep
) -> HealthResponse:
    """Report the length of the queue. The status is 503 if the disk is full or scoring is blocked."""
    problems = []
    if queue.blocking_error:
        problems.append(f"scoring is blocked by {queue.blocking_error}; see the log")
    if store.get_free_bytes() < limits.MIN_FREE_DISK_BYTES:
        problems.append("the disk is full")
    if problems:
        response.status_code = 503
    return HealthResponse(
        is_healthy=not problems,
        problems=problems,
        pending_count=len(queue.list_pending_entries()),
        pending_baselines=[method.name for method in baseline_runner.list_pending_methods()],
    )
