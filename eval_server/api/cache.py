"""A cache of response bodies that depend only on the leaderboard."""

import threading
from collections.abc import Callable, Hashable

from fastapi.concurrency import run_in_threadpool


class ResponseCache:
    """Concurrent requests for one key wait for a single computation. Keys are never evicted."""

    def __init__(self, get_version: Callable[[], Hashable]) -> None:
        """A body is valid for as long as `get_version` returns the value that it returned before the computation."""
        self._get_version = get_version
        self._bodies: dict[Hashable, tuple[Hashable, bytes]] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    async def get_or_compute(self, key: Hashable, compute_body: Callable[[], bytes]) -> bytes:
        """Return the body for `key`. If it is missing or stale, call `compute_body` in the thread pool."""
        if (cached := self._bodies.get(key)) and cached[0] == self._get_version():
            return cached[1]
        return await run_in_threadpool(self._refresh_body, key, compute_body)

    def _refresh_body(self, key: Hashable, compute_body: Callable[[], bytes]) -> bytes:
        with self._locks.setdefault(key, threading.Lock()):
            version = self._get_version()
            if key not in self._bodies or self._bodies[key][0] != version:
                self._bodies[key] = version, compute_body()
            return self._bodies[key][1]
