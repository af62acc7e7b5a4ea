"""The mapping from exceptions to HTTP responses. Every error response is `{"detail": MESSAGE}`."""

import errno
import logging
from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse

from dpd300.errors import BenchmarkError
from eval_server import errors
from eval_server.json_models import format_validation_errors
from eval_server.schemas import ErrorResponse
from eval_server.workers.process import JobInterruptedError, WorkerCrashError

logger = logging.getLogger("dpd300")

HANDLED_ERRORS = (BenchmarkError, HTTPException, RequestValidationError, OSError, WorkerCrashError, JobInterruptedError)
ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "default": {"description": "Error", "content": {"application/json": {"schema": ErrorResponse.model_json_schema()}}}
}
"""For OpenAPI. It replaces FastAPI's own description of status 422, whose `detail` is a list."""

# The first match applies, so a subclass must precede its base class.
_STATUS_BY_ERROR_TYPE: Mapping[type[BenchmarkError], int] = frozendict(
    {
        errors.OAuthStateError: 400,
        errors.AuthenticationError: 401,
        errors.PermissionDeniedError: 403,
        errors.NotFoundError: 404,
        errors.ConflictError: 409,
        errors.RateLimitError: 429,
        errors.OAuthProviderError: 502,
        errors.DiskFullError: 507,
        BenchmarkError: 422,
    }
)


def handle_error(_connection: HTTPConnection, error: Exception) -> JSONResponse:
    """Return the response for `error`. An error of the server's own is logged, and its message is not returned."""
    status, message = _describe_error(error)
    headers = error.headers if isinstance(error, HTTPException) else None
    if status == 401:
        headers = {"WWW-Authenticate": "Bearer"}
    return JSONResponse(ErrorResponse(detail=message).model_dump(), status, headers)


def _describe_error(error: Exception) -> tuple[int, str]:
    match error:
        case BenchmarkError():
            status = next(
                status for error_type, status in _STATUS_BY_ERROR_TYPE.items() if isinstance(error, error_type)
            )
            return status, str(error)
        # FastAPI wraps any exception while it reads a body in a 400, also a failure to write the spool file.
        case HTTPException(__cause__=OSError() as cause):
            return _describe_error(cause)
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            return 422, format_validation_errors(error.errors())
        case JobInterruptedError():
            return 503, "The server is restarting; try again in a minute."
    logger.error("A request failed", exc_info=error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return _describe_error(errors.DiskFullError())
    return 500, "The request failed on the server. Its log has the details."
