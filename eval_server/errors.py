"""Domain errors of the server. `eval_server.api.error_handler` maps each class to an HTTP status."""

from dpd300.errors import BenchmarkError


class InvalidInputError(BenchmarkError):
    """A value that the caller sent is malformed or out of range."""


class AuthenticationError(BenchmarkError):
    """The API key is missing, unknown or revoked."""


class PermissionDeniedError(BenchmarkError):
    """The caller may not do this, or not at this time."""


class NotFoundError(BenchmarkError):
    """The item does not exist, or the caller may not know that it exists."""


class ConflictError(BenchmarkError):
    """The current state of the item does not allow the operation."""


class RateLimitError(BenchmarkError):
    """A quota or a concurrency limit has been reached. The same request can succeed later."""


class DiskFullError(BenchmarkError):
    """The server has no disk space for an upload."""

    def __init__(self) -> None:
        super().__init__(
            "The server's disk is full, so nothing was stored. Tell the organiser, and upload again later."
        )


class OAuthStateError(BenchmarkError):
    """An OAuth callback does not belong to a sign-in that this browser started."""


class OAuthProviderError(BenchmarkError):
    """The OAuth provider did not confirm a sign-in."""
