"""The limit on each team's submissions in any 24 hours."""

import time

from eval_server.errors import RateLimitError
from eval_server.storage.event_store import EventStore
from eval_server.timestamps import format_time

_WINDOW_SECONDS = 24 * 60 * 60


class DailyQuota:
    """Counts queued entries too, so that parallel uploads cannot exceed the limit. Failed entries do not count."""

    def __init__(self, store: EventStore, daily_limit: int) -> None:
        self._store = store
        self._daily_limit = daily_limit

    def count_remaining(self, team: str) -> int | None:
        """Return how many more submissions `team` may make now. None means no limit, and applies to an empty `team`."""
        return max(0, self._daily_limit - len(self._list_arrival_times(team))) if team else None

    def check_remaining(self, team: str) -> None:
        """Raise `RateLimitError` if `team` may not make another submission now."""
        if self.count_remaining(team) == 0:
            # One minute is added because `format_time` truncates.
            retry_time = self._list_arrival_times(team)[-self._daily_limit] + _WINDOW_SECONDS + 60
            raise RateLimitError(
                f"{team} has used its {self._daily_limit} submissions in 24 hours; try after {format_time(retry_time)}."
            )

    def _list_arrival_times(self, team: str) -> list[float]:
        window_start = time.time() - _WINDOW_SECONDS
        entries = [entry for entry in self._store.list_entries() if entry.team == team and not entry.has_failed]
        return sorted(entry.arrival_time for entry in entries if entry.arrival_time > window_start)
