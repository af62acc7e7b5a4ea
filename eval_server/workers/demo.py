"""The demo: low-priority jobs on visitors' photos, which are kept only for the duration of one request."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from baselines import registry
from eval_server import limits
from eval_server.errors import ConflictError, InvalidInputError, RateLimitError
from eval_server.workers import demo_jobs
from eval_server.workers.demo_jobs import Box, InpaintingResult, Point
from eval_server.workers.process import WorkerCrashError, WorkerProcess

_SECONDS_PER_HOUR = 3600


class DemoService:
    """Each `photo_file` is the content of an image file. `demo_jobs` documents the results."""

    def __init__(self, *, has_hourly_limit: bool) -> None:
        """With `has_hourly_limit`, each visitor may send `limits.MAX_DEMO_REQUESTS_PER_HOUR` requests."""
        self._has_hourly_limit = has_hourly_limit
        # Two processes, so that a click does not wait for another visitor's inpainting.
        self._inpainting_worker = WorkerProcess("inpainting", niceness=14)
        self._segmentation_worker = WorkerProcess("segmentation", niceness=14)
        self._active_count = 0
        self._current_hour = 0.0
        self._request_counts: Counter[str] = Counter()

    @contextmanager
    def reserve_slot(self, visitor_address: str) -> Iterator[None]:
        """Count one request from `visitor_address`, or raise `RateLimitError`. Call it from the event loop only."""
        if (hour := time.time() // _SECONDS_PER_HOUR) != self._current_hour:
            self._current_hour, self._request_counts = hour, Counter()
        if self._has_hourly_limit and self._request_counts[visitor_address] >= limits.MAX_DEMO_REQUESTS_PER_HOUR:
            raise RateLimitError(
                f"The demo accepts {limits.MAX_DEMO_REQUESTS_PER_HOUR} requests an hour from each visitor."
            )
        if self._active_count >= limits.MAX_CONCURRENT_DEMO_REQUESTS:
            raise RateLimitError("The demo is busy with other visitors; try again in a minute.")
        self._request_counts[visitor_address] += 1
        self._active_count += 1
        try:
            yield
        finally:
            self._active_count -= 1

    def inpaint_photo(self, method: registry.Method, photo_file: bytes, mask_file: bytes) -> InpaintingResult:
        """Fill the white pixels of `mask_file` in `photo_file` with `method`, whose weights must be in the cache."""
        if not registry.is_ready(method):
            raise ConflictError(
                f"The weights are missing. The organiser can run `dpd300 methods --fetch {method.name}`."
            )
        return _run_job(self._inpainting_worker, partial(demo_jobs.inpaint_photo, method.name, photo_file, mask_file))

    def encode_photo(self, photo_file: bytes) -> None:
        """Compute the embedding of `photo_file` ahead of the first click."""
        _run_job(self._segmentation_worker, partial(demo_jobs.encode_photo, photo_file))

    def segment_photo(
        self, photo_file: bytes, points: Sequence[Point], subtract: Sequence[Point], boxes: Sequence[Box]
    ) -> bytes:
        """Return a PNG mask of the objects at `points` and in `boxes` of `photo_file`, without those at `subtract`."""
        job = partial(demo_jobs.segment_photo, photo_file, points, subtract, boxes)
        return _run_job(self._segmentation_worker, job)

    def find_people(self, photo_file: bytes) -> list[Box]:
        """Return the bounding box of each person in `photo_file`."""
        return _run_job(self._segmentation_worker, partial(demo_jobs.find_people, photo_file))

    def stop_if_idle(self, min_idle_seconds: float) -> None:
        """Stop each worker process that has had no job for `min_idle_seconds`."""
        self._inpainting_worker.stop_if_idle(min_idle_seconds)
        self._segmentation_worker.stop_if_idle(min_idle_seconds)

    def close(self) -> None:
        """Stop the worker processes."""
        self._inpainting_worker.close()
        self._segmentation_worker.close()


def _run_job[R](worker: WorkerProcess, job: Callable[[], R]) -> R:
    try:
        return worker.run_job(job, idle_timeout=limits.DEMO_TIMEOUT_SECONDS)
    except WorkerCrashError as crash:
        raise InvalidInputError(f"Processing this photo {crash}. Try a smaller photo or another method.") from None
