"""The stored measurements of entries, and the results that are computed from them for each split."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from dpd300.evaluation.measurements import ImageScores, Measurements, load_image_scores
from dpd300.protocol import Result
from dpd300.runtime.parallel import get_worker_count, map_in_parallel
from dpd300.workspace import Workspace
from eval_server.leaderboard.splits import BenchmarkSnapshot
from eval_server.storage.entries import Entry
from eval_server.storage.event_store import EventStore
from eval_server.storage.events import ScoredEvent, SummarizedEvent


class ResultService:
    """Owns the current `BenchmarkSnapshot`, and gives each measured entry a result for each of its splits."""

    def __init__(self, workspace: Workspace, store: EventStore) -> None:
        """Load the benchmark of `workspace`, and compute the results that the entries in `store` lack."""
        self._workspace = workspace
        self._store = store
        self._lock = threading.Lock()
        self._snapshot = BenchmarkSnapshot.load(workspace)
        manifest = self._snapshot.dataset.manifest
        # The protocol and the fingerprint change only in a build, which cannot run at the same time as a server.
        self._protocol = manifest.protocol
        self._private_directory = workspace.get_private_directory(manifest.fingerprint)
        self._compute_missing_results(self._snapshot)

    def get_snapshot(self) -> BenchmarkSnapshot:
        """Return the current snapshot."""
        return self._snapshot

    @contextmanager
    def edit_benchmark(self) -> Iterator[BenchmarkSnapshot]:
        """Yield the current snapshot to a block that changes the labels or the challenge on disk, then reload.

        No scores are recorded meanwhile. Readers get the old snapshot until all results of the new one are stored.
        """
        with self._lock:
            yield self._snapshot
            snapshot = BenchmarkSnapshot.load(self._workspace)
            self._compute_missing_results(snapshot)
            self._snapshot = snapshot

    def has_current_measurements(self, entry: Entry) -> bool:
        """Return whether `entry` was measured with the benchmark's Inception weights, and has not been requeued."""
        return entry.weights_sha256 == self._protocol["weights_sha256"]

    def record_measurements(self, entry_id: str, measurements: Measurements) -> None:
        """Store the `measurements` of the entry with `entry_id`, then its result for each split."""
        with self._lock:
            measurements.save(self.get_measurements_path(entry_id))
            results = _summarize_splits(self._snapshot, measurements)
            event = ScoredEvent(weights_sha256=self._protocol["weights_sha256"], results=results)
            self._store.append_event(entry_id, event)

    def get_measurements_path(self, entry_id: str) -> Path:
        """Return the measurements file of the entry with `entry_id`."""
        return self._private_directory.get_measurements_path(entry_id, self._protocol)

    def load_image_scores(self, entry_id: str) -> ImageScores:
        """Return the per-image scores of the entry with `entry_id`. They must not leave the server."""
        path = self.get_measurements_path(entry_id)
        return _load_cached_image_scores(path, path.stat().st_mtime_ns)

    def _compute_missing_results(self, snapshot: BenchmarkSnapshot) -> None:
        def is_outdated(entry: Entry) -> bool:
            weights_hashes = {result["protocol"]["weights_sha256"] for result in entry.results.values()}
            lacks_result = any(split.key not in entry.results for split in snapshot.splits.values())
            return lacks_result and self._protocol["weights_sha256"] in weights_hashes

        def summarize_entry(entry: Entry) -> None:
            results = _summarize_splits(snapshot, Measurements.load(self.get_measurements_path(entry.id)))
            self._store.append_event(entry.id, SummarizedEvent(results=results))

        outdated = list(filter(is_outdated, self._store.list_entries()))
        list(map_in_parallel(summarize_entry, outdated, stage="Recomputing slices", workers=get_worker_count()))


def _summarize_splits(snapshot: BenchmarkSnapshot, measurements: Measurements) -> dict[str, Result]:
    return {split.key: split.scorer.summarize(measurements) for split in snapshot.splits.values()}


@lru_cache(maxsize=1024)
def _load_cached_image_scores(path: Path, _modification_time: int) -> ImageScores:
    """`_modification_time` is part of the cache key, because rescoring replaces the file."""
    return load_image_scores(path)
