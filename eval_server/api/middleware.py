"""The checks that apply to every request, including those for Gradio and the static files."""

import ipaddress
import re
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from eval_server.api.body_reader import LimitedBodyReader
from eval_server.api.error_handler import handle_error

# Gradio's other routes accept uploads, serve files and fetch URLs for anyone. The pages do not use them.
_ALLOWED_GRADIO_PATHS = re.compile(
    r"/gradio_api/(queue/(join|data)|heartbeat/[\w-]+|cancel|info|app_id|startup-events)/?"
)
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class RequestValidationMiddleware:
    """Checks Host and Origin, blocks unused Gradio routes and WebSockets, and limits the body."""

    def __init__(self, app: ASGIApp, *, is_public: bool) -> None:
        """Wrap `app`. Unless `is_public`, only direct requests to a loopback address are accepted."""
        self._app = app
        self._is_public = is_public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})
        if scope["type"] == "http":
            connection = HTTPConnection(scope)
            try:
                _check_host_and_origin(connection.headers, is_public=self._is_public)
                _check_gradio_path(scope["path"])
            except HTTPException as error:
                return await handle_error(connection, error)(scope, receive, send)
            receive = connection.state.body_reader = LimitedBodyReader(scope, receive)
        await self._app(scope, receive, send)


def is_loopback(host: str) -> bool:
    """Return whether `host` is `localhost` or a loopback IP address."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _check_host_and_origin(headers: Headers, *, is_public: bool) -> None:
    """Reject cross-site requests and DNS rebinding from other sites that are open in the user's browser."""
    try:
        host, origin = urlsplit(f"//{headers.get('host', '')}"), urlsplit(headers.get("origin", ""))
    except ValueError:
        raise HTTPException(400, "The Host or Origin header is malformed.") from None
    is_proxied = any(name in headers for name in _PROXY_HEADERS)
    if not is_public and (is_proxied or not is_loopback(host.hostname or "")):
        raise HTTPException(403, "This server accepts only local requests. Behind a proxy, start it with --public.")
    own_hosts = (host.netloc, headers.get("x-forwarded-host", host.netloc)) if is_public else (host.netloc,)
    is_cross_origin = "origin" in headers and origin.netloc not in own_hosts
    is_embedded = (
        headers.get("sec-fetch-site") in ("cross-site", "same-site") and headers.get("sec-fetch-dest") != "document"
    )
    # A public server may be embedded, because Hugging Face shows a Space in a frame.
    if is_cross_origin or (is_embedded and not is_public):
        raise HTTPException(403, "Requests from other web sites are refused. A proxy must forward the Host header.")


def _check_gradio_path(path: str) -> None:
    if path.startswith("/gradio_api") and not _ALLOWED_GRADIO_PATHS.fullmatch(path):
        raise HTTPException(404)
