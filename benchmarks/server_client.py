"""A real server for the benchmarks that time one."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from timing import DPD300, print_timing


@contextmanager
def run_server(home: Path) -> Iterator[httpx.Client]:
    """Start `dpd300 serve` without baselines in the workspace `home`, print its start-up time, and yield a client."""
    command = [*DPD300, "serve", "--port", "0", "--baselines"]
    environment, start_time = os.environ | {"DPD300_HOME": str(home)}, time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = next(match[1] for line in process.stdout or () if (match := re.match(r"Serving .* at (\S+)", line)))
            with httpx.Client(base_url=url, timeout=3600, trust_env=False) as server:
                server.get("/api/health")
                print_timing("serve, until it answers", time.perf_counter() - start_time)
                yield server
        finally:
            process.terminate()


def upload_zip(server: httpx.Client, zip_path: Path) -> str:
    """Upload `zip_path` to `server` and return the entry's id. The name is unique, so it is never a duplicate."""
    with zip_path.open("rb") as file:
        response = server.post("/api/submissions", data={"name": f"at {time.time()}"}, files={"file": file})
    return str(response.raise_for_status().json()["id"])


def wait_for_result(server: httpx.Client, entry_id: str) -> None:
    """Poll `server` until the entry with `entry_id` has left the queue."""
    while server.get(f"/api/submissions/{entry_id}").json()["status"] in ("queued", "scoring"):
        time.sleep(0.1)
