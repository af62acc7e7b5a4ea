"""Validation and storage of uploads. A rejected upload leaves no file."""

import logging
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO, NamedTuple

from dpd300.workspace import Workspace
from eval_server import limits
from eval_server.errors import DiskFullError, InvalidInputError, RateLimitError
from eval_server.leaderboard.quota import DailyQuota
from eval_server.storage.deduplication import find_duplicate
from eval_server.storage.entries import Entry, SubmissionMetadata
from eval_server.storage.event_store import EventStore
from eval_server.storage.events import ReceivedEvent
from eval_server.workers import jobs
from eval_server.workers.process import JobInterruptedError, WorkerCrashError, WorkerProcess
from eval_server.workers.scoring_queue import ScoringQueue

logger = logging.getLogger("dpd300")


class UploadResult(NamedTuple):
    entry: Entry
    is_duplicate: bool
    """Whether `entry` is an earlier one with the same pixels, in which case nothing was stored."""


class UploadService:
    def __init__(self, workspace: Workspace, store: EventStore, quota: DailyQuota, queue: ScoringQueue) -> None:
        self._workspace = workspace
        self._store = store
        self._quota = quota
        self._queue = queue
        self._worker = WorkerProcess("validation")
        self._lock = threading.Lock()
        self._active_upload_sizes: list[int] = []

    @contextmanager
    def reserve_slot(self, byte_count: int) -> Iterator[None]:
        """Reserve capacity for an upload of `byte_count` before it is read. Call it from the event loop only.

        Raises:
            RateLimitError: If the queue is full, or too many uploads are in progress.
            DiskFullError: If the workspace or the temporary directory lacks the space.
        """
        self._check_queue_length()
        if len(self._active_upload_sizes) >= limits.MAX_CONCURRENT_UPLOADS:
            raise RateLimitError(f"{limits.MAX_CONCURRENT_UPLOADS} uploads are in progress; try again in a minute.")
        # An upload is spooled to a temporary file and then copied into the store.
        required_bytes = 2 * (byte_count + sum(self._active_upload_sizes)) + limits.MIN_FREE_DISK_BYTES
        if min(self._store.get_free_bytes(), shutil.disk_usage(tempfile.gettempdir()).free) < required_bytes:
            logger.error("An upload of %d bytes was rejected: the disk is full", byte_count)
            raise DiskFullError
        self._active_upload_sizes.append(byte_count)
        try:
            yield
        finally:
            self._active_upload_sizes.remove(byte_count)

    def accept_upload(self, zip_file: BinaryIO, metadata: SubmissionMetadata, *, arrival_time: float) -> UploadResult:
        """Copy `zip_file` into the store, and pass it with `metadata` and `arrival_time` to `register_upload`."""
        with self._store.reserve_entry_id() as entry_id:
            with self._store.get_upload_path(entry_id).open("wb") as stored_file:
                shutil.copyfileobj(zip_file, stored_file)
            return self.register_upload(entry_id, metadata, arrival_time=arrival_time)

    def register_upload(self, entry_id: str, metadata: SubmissionMetadata, *, arrival_time: float) -> UploadResult:
        """Validate a stored zip, create its entry and queue it for scoring.

        Args:
            entry_id: The id from `EventStore.reserve_entry_id` under which the zip has been written.
            metadata: The validated fields that came with the zip.
            arrival_time: The Unix time at which the upload started.

        Raises:
            SubmissionError: If the zip does not fit the benchmark.
            InvalidInputError: If decoding it crashed or timed out.
            RateLimitError: If the queue is full or the team has no quota left. Baselines are exempt.
        """
        job = partial(jobs.validate_upload, self._workspace, self._store.get_upload_path(entry_id), metadata.reading)
        try:
            content_hash = self._worker.run_job(job, idle_timeout=limits.VALIDATION_IDLE_TIMEOUT_SECONDS)
        except WorkerCrashError as crash:
            raise InvalidInputError(f"Decoding the upload {crash}. Save the images again as plain PNGs.") from None
        event = ReceivedEvent.from_metadata(metadata, content_hash=content_hash, arrival_time=arrival_time)
        with self._lock:
            if duplicate := find_duplicate(self._store.list_entries(), metadata, content_hash):
                return UploadResult(duplicate, is_duplicate=True)
            if metadata.kind == "submission":
                self._check_queue_length()
                self._quota.check_remaining(metadata.team)
            entry = self._store.add_entry(entry_id, event)
        logger.info("Received %s %r from %r", entry.id, entry.name, entry.team or entry.kind)
        self._queue.notify()
        return UploadResult(entry, is_duplicate=False)

    def warm_up(self) -> None:
        """Start the worker process, so that the first upload does not wait for it."""
        with suppress(JobInterruptedError):
            job = partial(jobs.warm_up_validation, self._workspace)
            self._worker.run_job(job, idle_timeout=limits.SCORING_IDLE_TIMEOUT_SECONDS)

    def close(self) -> None:
        """Stop the worker process."""
        self._worker.close()

    def _check_queue_length(self) -> None:
        if self._queue.count_unscored_entries() >= limits.MAX_QUEUE_LENGTH:
            raise RateLimitError(
                f"{limits.MAX_QUEUE_LENGTH} submissions are waiting to be scored; try again in an hour."
            )
