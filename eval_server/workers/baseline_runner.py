"""Runs each available baseline once, and submits its outputs in the same way as an upload."""

import logging
import shutil
import threading
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from baselines import registry
from dpd300.workspace import Workspace
from eval_server.storage.entries import SubmissionMetadata
from eval_server.storage.event_store import EventStore
from eval_server.workers import jobs
from eval_server.workers.process import JobInterruptedError, WorkerProcess
from eval_server.workers.scoring_queue import ScoringQueue
from eval_server.workers.uploads import UploadService

logger = logging.getLogger("dpd300")

# These run first, so that a new leaderboard has entries within seconds.
_FAST_METHODS = ("fm", "unedited", "fd", "ct", "patchmatch")
_POLL_INTERVAL_SECONDS = 60


class BaselineRunner:
    def __init__(
        self,
        workspace: Workspace,
        runs_directory: Path,
        store: EventStore,
        queue: ScoringQueue,
        uploads: UploadService,
        method_names: Sequence[str] | None,
    ) -> None:
        """Unfinished outputs are kept in `runs_directory`. `method_names` of None selects every baseline."""
        self._workspace = workspace
        self._runs_directory = runs_directory
        self._store = store
        self._queue = queue
        self._uploads = uploads
        if method_names is None:
            method_names = (*_FAST_METHODS, *registry.METHODS)
        self._methods = [registry.get_method(name) for name in dict.fromkeys(method_names)]
        self._worker = WorkerProcess("baselines", niceness=19)
        self._closed = threading.Event()
        self._skipped_names: set[str] = set()

    def list_pending_methods(self) -> list[registry.Method]:
        """Return the selected methods that have their weights and no entry yet."""
        done_names = self._skipped_names | {entry.origin.get("method") for entry in self._store.list_entries()}
        return [method for method in self._methods if method.name not in done_names and registry.is_ready(method)]

    def run(self) -> None:
        """Submit pending methods until `close` is called. It polls, because weights can be fetched at any time."""
        while not self._closed.is_set():
            for method in self.list_pending_methods():
                try:
                    self._submit_baseline(method)
                except JobInterruptedError:
                    return
                except Exception:  # The other baselines must still run.
                    logger.exception("The baseline %s failed, and will be retried at the next start", method.name)
                    self._skipped_names.add(method.name)
            self._worker.stop_if_idle(0)
            self._closed.wait(_POLL_INTERVAL_SECONDS)

    def close(self) -> None:
        """Stop `run` and the worker process. Close the queue first."""
        self._closed.set()
        self._worker.close()

    def _submit_baseline(self, method: registry.Method) -> None:
        logger.info("Running the baseline %s", method.name)
        with self._store.reserve_entry_id() as entry_id:
            upload_path = self._store.get_upload_path(entry_id)
            job = partial(jobs.run_baseline, self._workspace, method.name, self._runs_directory, upload_path)
            origin = self._queue.run_when_idle(self._worker, job)
            description = f"{method.title} ({method.paper})" if method.paper else method.title
            metadata = SubmissionMetadata(name=method.name, kind="baseline", description=description, origin=origin)
            if self._uploads.register_upload(entry_id, metadata, arrival_time=time.time()).is_duplicate:
                # The organiser has already submitted the same outputs with `dpd300 admin baseline`.
                self._skipped_names.add(method.name)
        shutil.rmtree(self._runs_directory / method.name)
