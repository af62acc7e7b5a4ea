"""The size limit and idle timeout of a request body."""

import asyncio

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope

from eval_server import limits


class LimitedBodyReader:
    """An ASGI `receive` callable with a size limit and an idle timeout.

    Starlette's own size limit is not used, because it responds in plain text and does not name the limit. The errors
    are `HTTPException`s, because FastAPI would turn any other exception during a read into a 400.
    """

    def __init__(self, scope: Scope, receive: Receive) -> None:
        self.max_bytes = limits.MAX_DEFAULT_BODY_BYTES
        """A route's policy replaces this before the first read."""
        self.declared_bytes = int(Headers(scope=scope).get("content-length", 0))
        """0 for a chunked body."""
        self._receive = receive
        self._received_bytes = 0
        self._is_complete = False

    def check_size(self) -> None:
        """Raise a 413 if the declared or the received size exceeds `max_bytes`."""
        if max(self.declared_bytes, self._received_bytes) > self.max_bytes:
            raise HTTPException(413, f"The upload is larger than the limit of {self.max_bytes // limits.MB:,} MB.")

    async def __call__(self) -> Message:
        self.check_size()
        # After the body, a streaming response calls this to wait for the disconnect, which has no deadline.
        timeout = None if self._is_complete else limits.BODY_IDLE_TIMEOUT_SECONDS
        try:
            message = await asyncio.wait_for(self._receive(), timeout)
        except TimeoutError:
            raise HTTPException(408, f"The upload stalled for {timeout} seconds.") from None
        self._received_bytes += len(message.get("body", b""))
        self._is_complete = not message.get("more_body")
        self.check_size()
        return message
