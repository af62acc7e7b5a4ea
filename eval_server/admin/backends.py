"""Where `dpd300 admin` executes an action. The store has one writer, so a running server receives it by HTTP."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Protocol

from dpd300.dataset.parquet import PublicDataset
from dpd300.errors import BenchmarkError
from dpd300.workspace import Workspace, WorkspaceBusyError
from eval_server.admin.actions import AdminAction
from eval_server.client.http import ApiClient, ServerUnreachableError
from eval_server.client.operations import pack_outputs, submit_outputs
from eval_server.schemas import TeamResponse
from eval_server.storage.entries import SubmissionMetadata
from eval_server.storage.server_address import ServerAddress
lazy from eval_server.admin.executor import AdminExecutor
lazy from eval_server.service import Service
lazy from eval_server.settings import Settings
lazy from eval_server.workers.uploads import UploadService


class AdminBackend(Protocol):
    def execute_action[R](self, action: AdminAction[R]) -> R:
        """Execute `action`, and return its response."""

    def submit_baseline(self, outputs: Path, metadata: SubmissionMetadata) -> str:
        """Submit the directory or zip `outputs` with `metadata`, of the kind `baseline`, and return the entry's id."""


class RemoteAdminBackend:
    def __init__(self, client: ApiClient, workspace: Workspace) -> None:
        self._client = client
        self._workspace = workspace

    def execute_action[R](self, action: AdminAction[R]) -> R:
        response: R = self._client.post_json(f"/api/admin/{action.action_name}", action, action.response_type)
        return response

    def submit_baseline(self, outputs: Path, metadata: SubmissionMetadata) -> str:
        return submit_outputs(self._client, self._workspace, outputs, metadata).id


class LocalAdminBackend:
    def __init__(self, executor: AdminExecutor, uploads: UploadService, workspace: Workspace) -> None:
        self._executor = executor
        self._uploads = uploads
        self._workspace = workspace

    def execute_action[R](self, action: AdminAction[R]) -> R:
        return self._executor.execute_action(action)

    def submit_baseline(self, outputs: Path, metadata: SubmissionMetadata) -> str:
        dataset = PublicDataset(self._workspace)
        with pack_outputs(outputs, dataset, metadata) as packed, packed.zip_path.open("rb") as zip_file:
            return self._uploads.accept_upload(zip_file, packed.metadata, arrival_time=time.time()).entry.id


@contextmanager
def open_admin_backend(workspace: Workspace, url: str | None, api_key: str | None) -> Iterator[AdminBackend]:
    """Yield a backend for the server at `url`, with `api_key`. Without a `url`, yield one for `workspace`."""
    if url:
        yield RemoteAdminBackend(ApiClient(url, api_key), workspace)
        return
    # Fail before the lock creates files in a directory that is not a workspace.
    workspace.read_manifest()
    with ExitStack() as stack:
        backend: AdminBackend
        try:
            stack.enter_context(workspace.acquire_lock())
        except WorkspaceBusyError:
            backend = RemoteAdminBackend(_connect_to_running_server(workspace), workspace)
        else:
            service = stack.enter_context(closing(Service(workspace, Settings())))
            backend = LocalAdminBackend(AdminExecutor.from_service(service), service.uploads, workspace)
        yield backend


def _connect_to_running_server(workspace: Workspace) -> ApiClient:
    try:
        address = ServerAddress.read(workspace.server_address_path)
        client = ApiClient(address.url, address.api_key, use_proxy=False)
        client.get_json("/api/team", TeamResponse)
    except FileNotFoundError, ServerUnreachableError:
        raise BenchmarkError(f"A build or a starting server is using {workspace.home}; try again shortly.") from None
    return client
