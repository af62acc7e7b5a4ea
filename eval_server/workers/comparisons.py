"""Paired comparisons of two entries, computed on demand and cached."""

import threading
from functools import lru_cache, partial

from dpd300.evaluation.comparison import Comparison, FidsBySlice, compare_measurements
from dpd300.evaluation.measurements import Measurements
from dpd300.workspace import Workspace
from eval_server import limits
from eval_server.errors import RateLimitError
from eval_server.leaderboard.results import ResultService
from eval_server.leaderboard.splits import EvaluationSplit
from eval_server.storage.entries import Entry
from eval_server.storage.event_store import EventStore
from eval_server.workers import jobs
from eval_server.workers.process import WorkerProcess
from eval_server.workers.scoring_queue import ScoringQueue


class ComparisonService:
    def __init__(self, workspace: Workspace, store: EventStore, results: ResultService, queue: ScoringQueue) -> None:
        self._workspace = workspace
        self._store = store
        self._results = results
        self._queue = queue
        self._worker = WorkerProcess("comparison", niceness=14)
        self._slots = threading.BoundedSemaphore(limits.MAX_CONCURRENT_COMPARISONS)
        self._get_cached_comparison = lru_cache(maxsize=512)(self._compute_comparison)

    def compare_entries(self, split: EvaluationSplit, a: Entry, b: Entry, *, test_fid: bool) -> Comparison:
        """Compare the scored entries `a` and `b` on `split`.

        `test_fid` adds the permutation test of FID, which waits until no new submission is queued.
        """
        modification_times = tuple(self._results.get_measurements_path(entry.id).stat().st_mtime_ns for entry in (a, b))
        return self._get_cached_comparison(split, (a.id, b.id), test_fid, modification_times)

    def stop_if_idle(self, min_idle_seconds: float) -> None:
        """Stop the worker process if it has had no job for `min_idle_seconds`."""
        self._worker.stop_if_idle(min_idle_seconds)

    def close(self) -> None:
        """Stop the worker process."""
        self._worker.close()

    def _compute_comparison(
        self, split: EvaluationSplit, entry_ids: tuple[str, str], test_fid: bool, _modification_times: tuple[int, ...]
    ) -> Comparison:
        """`_modification_times` is part of the cache key, because rescoring replaces the measurements."""
        if not self._slots.acquire(blocking=False):
            raise RateLimitError("Other comparisons are in progress; try again in a minute.")
        try:
            path_a, path_b = map(self._results.get_measurements_path, entry_ids)
            fids = [_get_stored_fids(entry, split) for entry in map(self._store.find_entry, entry_ids) if entry]
            if test_fid:
                job = partial(jobs.compare_with_fid_test, self._workspace, split.name, path_a, path_b, fids)
                return self._queue.run_when_idle(self._worker, job)
            a, b = Measurements.load(path_a), Measurements.load(path_b)
            return compare_measurements(split.scorer, a, b, fids, test_fid=False)
        finally:
            self._slots.release()


def _get_stored_fids(entry: Entry, split: EvaluationSplit) -> FidsBySlice:
    slices = entry.results[split.key]["slices"]
    return {slice_name: fid for slice_name, scores in slices.items() if (fid := scores["fid"]) is not None}
