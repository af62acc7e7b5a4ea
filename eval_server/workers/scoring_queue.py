"""The queue of entries to score. Teams' new submissions have priority, and preempt all other background jobs."""

import logging
import threading
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from dpd300.errors import SubmissionError
from dpd300.workspace import Workspace
from eval_server import limits
from eval_server.leaderboard.results import ResultService
from eval_server.storage.entries import Entry
from eval_server.storage.event_store import EventStore
from eval_server.storage.events import FailedEvent, FlaggedEvent
from eval_server.workers import jobs
from eval_server.workers.process import JobInterruptedError, WorkerCrashError, WorkerProcess

logger = logging.getLogger("dpd300")

_MAX_ATTEMPTS = 2
_RETRY_DELAY_SECONDS = 10
_IDLE_POLL_INTERVAL_SECONDS = 0.2


class ScoringProgress(NamedTuple):
    entry_id: str
    done_count: int
    image_count: int


class ScoringQueue:
    """The queue has no state on disk: it consists of the stored entries that lack current measurements."""

    def __init__(self, workspace: Workspace, store: EventStore, results: ResultService, *, with_lpips: bool) -> None:
        """Score the entries in `store` against `workspace` into `results`. `with_lpips` adds LPIPS to all of them."""
        self._workspace = workspace
        self._store = store
        self._results = results
        self._with_lpips = with_lpips
        self._image_count = len(results.get_snapshot().dataset.rows)
        # Its priority is below the HTTP server's, and above that of the baselines, comparisons and demo.
        self._worker = WorkerProcess("scoring", niceness=4)
        self._new_work = threading.Event()
        self._closed = threading.Event()
        self._crash_counts: Counter[str] = Counter()
        self._pending_cache: tuple[int, list[Entry]] = -1, []
        self.progress: ScoringProgress | None = None
        """The progress of the entry that is being scored."""
        self.blocking_error: str | None = None
        """The name of the exception that blocks scoring, if it was not caused by an upload."""

    def list_pending_entries(self) -> list[Entry]:
        """Return the entries that need scoring, including the current one, in the order they will be scored."""
        version = self._store.version
        if self._pending_cache[0] != version:
            pending = filter(self._needs_scoring, self._store.list_entries())
            self._pending_cache = version, sorted(pending, key=lambda entry: not _has_priority(entry))
        return self._pending_cache[1]

    def count_unscored_entries(self) -> int:
        """Return the number of pending entries that have no earlier result."""
        return sum(not entry.results for entry in self.list_pending_entries())

    def run_when_idle[R](self, worker: WorkerProcess, job: Callable[[], R]) -> R:
        """Run `job` in `worker` while no new submission is waiting. The job restarts after each preemption."""

        def should_yield() -> bool:
            return self._has_priority_work() and not self.blocking_error

        while not self._closed.is_set():
            if should_yield():
                self._closed.wait(_IDLE_POLL_INTERVAL_SECONDS)
                continue
            try:
                return worker.run_job(job, idle_timeout=limits.SLOW_JOB_IDLE_TIMEOUT_SECONDS, should_stop=should_yield)
            except JobInterruptedError:
                continue
        raise JobInterruptedError

    def notify(self) -> None:
        """Signal that an entry was added or requeued."""
        self._new_work.set()

    def run(self) -> None:
        """Score entries until `close` is called."""
        warm_up = partial(jobs.warm_up_scoring, self._workspace, self._with_lpips)
        while not self._closed.is_set():
            self._new_work.clear()
            try:
                self._worker.run_job(warm_up, idle_timeout=limits.SLOW_JOB_IDLE_TIMEOUT_SECONDS)
                if pending := self.list_pending_entries():
                    self._score_entry(pending[0])
                self.blocking_error = None
                if not pending:
                    self._new_work.wait()
            except JobInterruptedError:
                continue
            except Exception as error:  # A full disk, missing ground truth or a bug: the entries stay queued.
                logger.exception("Scoring is blocked, and will be retried in %d seconds", _RETRY_DELAY_SECONDS)
                self.blocking_error = type(error).__name__
                self._closed.wait(_RETRY_DELAY_SECONDS)

    def close(self) -> None:
        """Stop `run`, `run_when_idle` and the worker process."""
        self._closed.set()
        self.notify()
        self._worker.close()

    def _has_priority_work(self) -> bool:
        return any(map(_has_priority, self.list_pending_entries()[:1]))

    def _needs_scoring(self, entry: Entry) -> bool:
        lacks_lpips = self._with_lpips and not entry.has_metric("lpips")
        return not entry.has_failed and (lacks_lpips or not self._results.has_current_measurements(entry))

    def _score_entry(self, entry: Entry) -> None:
        def update_progress(_stage: str, done_count: int, image_count: int) -> None:
            self.progress = ScoringProgress(entry.id, done_count, image_count)

        # Rescoring must not remove an entry's LPIPS.
        with_lpips = self._with_lpips or entry.has_metric("lpips")
        upload_path = self._store.get_upload_path(entry.id)
        self.progress = ScoringProgress(entry.id, 0, self._image_count)
        try:
            measurements, evidence = self._worker.run_job(
                partial(jobs.measure_upload, self._workspace, upload_path, entry.reading, with_lpips),
                idle_timeout=limits.SLOW_JOB_IDLE_TIMEOUT_SECONDS
                if with_lpips
                else limits.SCORING_IDLE_TIMEOUT_SECONDS,
                on_progress=update_progress,
                should_stop=None if _has_priority(entry) else self._has_priority_work,
            )
            # The flag is stored before the scores, so that a crash cannot leave a copy on the leaderboard.
            if evidence and not entry.leak_evidence:
                self._store.append_event(entry.id, FlaggedEvent(evidence=evidence))
                logger.warning("Flagged %s %r: %s", entry.id, entry.name, evidence)
            self._results.record_measurements(entry.id, measurements)
            logger.info("Scored %s %r", entry.id, entry.name)
        except SubmissionError as error:
            self._fail_entry(entry, str(error))
        except WorkerCrashError as crash:
            self._crash_counts[entry.id] += 1
            logger.warning("Scoring %s %r %s", entry.id, entry.name, crash)
            if self._crash_counts[entry.id] >= _MAX_ATTEMPTS:
                self._fail_entry(
                    entry, f"Scoring {crash}, twice. Write the zip with `dpd300 pack`, and upload it again."
                )
        finally:
            self.progress = None

    def _fail_entry(self, entry: Entry, reason: str) -> None:
        del self._crash_counts[entry.id]
        self._store.append_event(entry.id, FailedEvent(error=reason))
        logger.warning("Failed %s %r: %.300r", entry.id, entry.name, reason)


def _has_priority(entry: Entry) -> bool:
    """A team is waiting for the first scores of a submission. No one waits for a baseline or a rescore."""
    return entry.kind == "submission" and not entry.results
