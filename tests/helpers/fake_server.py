"""A fake of a third-party web service, on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def run_fake_server(respond, seen_headers=None):
    """Yield the URL of a server that appends each request's headers to `seen_headers`.

    `respond(method, path, body)` returns bytes, a value to send as JSON, or a tuple of a status and one of those.
    """

    class Handler(BaseHTTPRequestHandler):
        def handle_request(self):
            if seen_headers is not None:
                seen_headers.append(dict(self.headers))
            response = respond(self.command, self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            status, content = response if isinstance(response, tuple) else (200, response)
            body = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/zip" if isinstance(content, bytes) else "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PUT = handle_request

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
