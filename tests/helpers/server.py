"""A real server in its own process, started as a user starts it."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection

import httpx

TIMEOUT_SECONDS = 600
COMMAND = [sys.executable, "-m", "dpd300_cli"]


def wait_until(condition, description="a condition"):
    """Poll `condition` until it returns a true value, and return that."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {description}"
        time.sleep(0.1)
    return value


def make_auth_headers(key):
    return {"Authorization": f"Bearer {key}"} if key else {}


class ApiRequests:
    """Shortcuts for an HTTP client whose base URL is a leaderboard."""

    def upload(self, content, name="entry", key=None, **fields):
        files = {"file": ("outputs.zip", content)}
        return self.post("/api/submissions", data={"name": name, **fields}, files=files, headers=make_auth_headers(key))

    def get_with_key(self, path, key):
        return self.get(path, headers=make_auth_headers(key))

    def apply_team_action(self, entry_id, action, key):
        return self.post(f"/api/submissions/{entry_id}/{action}", headers=make_auth_headers(key))

    def wait_for_result(self, entry_id, key=None):
        def get_finished_entry():
            entry = self.get_with_key(f"/api/submissions/{entry_id}", key).raise_for_status().json()
            return entry["status"] not in ("queued", "scoring") and entry

        return wait_until(get_finished_entry, f"the entry {entry_id}")

    def score(self, content, name="entry", key=None, **fields):
        response = self.upload(content, name, key, **fields)
        assert response.status_code == 202, response.text
        return self.wait_for_result(response.json()["id"], key)

    def list_entries(self, **query):
        return self.get("/api/leaderboard", params=query).json()["entries"]

    def list_names(self, **query):
        return [entry["name"] for entry in self.list_entries(**query)]


class Server(ApiRequests, httpx.Client):
    def __init__(self, process, url, home):
        super().__init__(base_url=url, timeout=TIMEOUT_SECONDS, trust_env=False)
        self.process, self.url, self.home = process, url, home

    def post_content_length(self, path, size, key=None):
        """Send only the headers of a POST with a body of `size` bytes, and return the response's status."""
        with closing(HTTPConnection(self.base_url.host, self.base_url.port, timeout=20)) as connection:
            connection.request("POST", path, headers={"Content-Length": str(size), **make_auth_headers(key)})
            return connection.getresponse().status


@contextmanager
def run_server(home, *options, baselines=(), command=None, env=None, cwd=None):
    """Yield a client of `dpd300 serve` with `options` in the workspace `home`, or of `command`. It ends by SIGKILL."""
    command = command or [*COMMAND, "serve", "--port", "0", "--baselines", *baselines, *options]
    env = os.environ | {"DPD300_HOME": str(home)} | (env or {})
    process = subprocess.Popen(command, env=env, cwd=cwd, stdout=subprocess.PIPE, text=True, start_new_session=True)
    try:
        url = next((match[1] for line in process.stdout if (match := re.match(r"Serving .* at (\S+)", line))), None)
        assert url, "the server did not start"
        with Server(process, url, home) as server:
            server.get("/api/health")
            yield server
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        process.stdout.close()
