"""Which entries are on the leaderboard, in what order, and which are tied with the best."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from dpd300.evaluation.comparison import find_ties_with_best
from dpd300.evaluation.measurements import ImageScores
from dpd300.metrics.registry import METRICS
from eval_server.leaderboard.disclosure import Disclosure
from eval_server.leaderboard.splits import EvaluationSplit, SnapshotGetter
from eval_server.storage.entries import Entry
from eval_server.storage.event_store import EventStore

DEFAULT_METRIC = "fid"
# These have no per-image scores for a paired test.
_SET_METRICS = frozenset({"fid", "kid"})


@dataclass(frozen=True)
class Ranking:
    """Entries in display order. Each has a result for `split`."""

    split: EvaluationSplit
    entries: list[Entry]


class LeaderboardVersion(NamedTuple):
    """A cache key that changes whenever a ranking can change."""

    store_version: int
    split_key: str
    is_closed: bool


class LeaderboardService:
    def __init__(
        self, store: EventStore, get_snapshot: SnapshotGetter, load_image_scores: Callable[[str], ImageScores]
    ) -> None:
        """`load_image_scores` returns the per-image scores of the entry in `store` with the given id."""
        self._store = store
        self._get_snapshot = get_snapshot
        self._load_image_scores = load_image_scores

    def get_version(self) -> LeaderboardVersion:
        """Return the current cache key."""
        snapshot = self._get_snapshot()
        return LeaderboardVersion(self._store.version, snapshot.visible_split.key, snapshot.is_closed)

    def rank_entries(
        self,
        disclosure: Disclosure,
        *,
        include_all: bool = False,
        metric: str = DEFAULT_METRIC,
        slice_name: str = "all",
    ) -> Ranking:
        """Rank the listed, scored entries on the visible split by `metric` on the slice `slice_name`, best first.

        Unless `include_all`, a team has one entry: its best, or its final entry once the challenge has closed. The
        order depends only on the values that `disclosure` gives. Of equal entries, the earlier one comes first.
        """
        snapshot = self._get_snapshot()
        split = snapshot.visible_split
        entries = self._list_eligible_entries(split)
        if not include_all and snapshot.is_closed:
            entries = _select_final_entries(entries, snapshot.pre_close_split)
        get_score_key = _make_sort_key(disclosure, split, metric, slice_name)
        entries.sort(key=lambda entry: (get_score_key(entry), entry.arrival_time))
        return Ranking(split, entries if include_all else _select_first_per_team(entries))

    def find_final_entry(self, team: str) -> Entry | None:
        """Return the entry of `team` that is ranked after the close, or None if it has none or there is no close."""
        snapshot = self._get_snapshot()
        if not team or not snapshot.challenge.closing_time:
            return None
        entries = [entry for entry in self._list_eligible_entries(snapshot.pre_close_split) if entry.team == team]
        return next(iter(_select_final_entries(entries, snapshot.pre_close_split)), None)

    def list_previewed_baselines(self) -> list[Entry]:
        """Return the baselines on the leaderboard whose outputs may be shown, oldest first."""
        entries = self._list_eligible_entries(self._get_snapshot().visible_split)
        return [entry for entry in entries if entry.kind == "baseline" and entry.has_previews]

    def find_ties(self, ranking: Ranking, entry_ids: Iterable[str], slice_name: str) -> dict[str, set[str]]:
        """For each per-image metric, return the id of the best entry of `ranking` and the `entry_ids` tied with it.

        An entry is tied if the interval of its paired difference from the best, on the slice `slice_name`, contains 0.
        """
        if not ranking.entries:
            return {}
        scores = {entry_id: self._load_image_scores(entry_id) for entry_id in entry_ids}
        ties = {}
        for metric in METRICS.keys() - _SET_METRICS:
            best = min(ranking.entries, key=_make_sort_key(Disclosure(), ranking.split, metric, slice_name))
            candidates = {best.id: self._load_image_scores(best.id), **scores}
            ties[metric] = find_ties_with_best(candidates, metric, ranking.split.slices[slice_name])
        return ties

    def _list_eligible_entries(self, split: EvaluationSplit) -> list[Entry]:
        entries = self._store.list_entries()
        return [entry for entry in entries if entry.is_listed and entry.get_status(split.key) == "scored"]


def _make_sort_key(
    disclosure: Disclosure, split: EvaluationSplit, metric: str, slice_name: str
) -> Callable[[Entry], float]:
    get_sort_key = METRICS[metric].get_sort_key
    return lambda entry: get_sort_key(disclosure.get_result(entry, split)["slices"][slice_name].get(metric))


def _select_final_entries(entries: Iterable[Entry], pre_close_split: EvaluationSplit) -> list[Entry]:
    """Return each team's latest choice or, if it made none, its best entry on the split that it could see."""
    get_score_key = _make_sort_key(Disclosure(), pre_close_split, DEFAULT_METRIC, "all")
    return _select_first_per_team(sorted(entries, key=lambda entry: (-entry.final_choice_time, get_score_key(entry))))


def _select_first_per_team(entries: Iterable[Entry]) -> list[Entry]:
    """Keep the order of `entries`. Those without a team, such as baselines, are all kept."""
    first_entries: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        first_entries.setdefault((entry.team, "" if entry.team else entry.id), entry)
    return list(first_entries.values())
