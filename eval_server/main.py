"""The server process: its socket, logging and temporary directory."""

import hashlib
import logging
import os
import shutil
import socket
import sys
import tempfile

import platformdirs
import uvicorn

import dpd300
from dpd300.errors import BenchmarkError
from dpd300.manifest import Manifest, get_caveats
from dpd300.workspace import Workspace
from eval_server.api.middleware import is_loopback
from eval_server.service import Service
from eval_server.settings import Settings
from eval_server.storage.server_address import ServerAddress
from eval_server.workers.process import use_thread_lock_in_tqdm
lazy from eval_server.app import create_app


def run_server(workspace: Workspace, settings: Settings, *, host: str, port: int) -> None:
    """Serve `workspace` with `settings` until a signal stops the process. An empty workspace gets the sample.

    A `host` that is not a loopback address makes the server public. A `port` of 0 selects a free one.
    """
    if workspace.find_manifest() is None:
        print("Nothing has been built here, so the sample is built first.", file=sys.stderr)
        dpd300.build(sample=True, home=workspace.home)
    if not is_loopback(host):
        settings = settings.model_copy(update={"is_public": True})
    with workspace.acquire_lock(), _open_listener(host, port) as listener:
        logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
        logging.getLogger("dpd300").setLevel(logging.INFO)
        use_thread_lock_in_tqdm()
        _set_temporary_directory(workspace)
        service = Service(workspace, settings)
        app, url = create_app(service), _get_local_url(listener)
        ServerAddress(url=url, api_key=service.authorizer.local_organiser_key).write(workspace.server_address_path)
        _print_banner(service.get_snapshot().dataset.manifest, url, is_public=settings.is_public)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2, ws="none"))
        # An open page keeps an event stream open, and uvicorn logs an error when it cancels that at shutdown.
        logging.getLogger("uvicorn.error").addFilter(lambda _record: not server.should_exit)
        server.run([listener])


def _open_listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise BenchmarkError(f"Cannot listen on {host}, port {port} ({error}); give another --port or --host") from None
    # Accepted connections inherit this option. Without it, each small response waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _get_local_url(listener: socket.socket) -> str:
    address, port, *_ = listener.getsockname()
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _set_temporary_directory(workspace: Workspace) -> None:
    """Spool uploads to a directory that is emptied at each start. The system's can be in RAM, and keeps stale files."""
    workspace_hash = hashlib.sha256(bytes(workspace.home)).hexdigest()[:16]
    directory = platformdirs.user_cache_path("dpd300") / "servers" / workspace_hash
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(mode=0o700, parents=True)
    tempfile.tempdir = os.environ["GRADIO_TEMP_DIR"] = str(directory)


def _print_banner(manifest: Manifest, url: str, *, is_public: bool) -> None:
    lines = get_caveats(manifest.result_metadata)
    if is_public:
        lines.append("Submitting needs a key from `dpd300 admin invite TEAM`.")
    print(*lines, f"Serving {manifest.name!r} at {url}", sep="\n", flush=True)
