"""The conversion of entries into responses.

Every score that a route, a page or an admin action returns passes through this module. `EntryService` decides which
entries a caller may see, and a presenter's `Disclosure` decides which of their values leave the server.
"""

from collections.abc import Iterable
from typing import cast

from dpd300.evaluation.comparison import Comparison
from dpd300.protocol import ResultMetadata, get_reading_flags
from eval_server.entry_service import EntryService
from eval_server.leaderboard.disclosure import Disclosure
from eval_server.leaderboard.quota import DailyQuota
from eval_server.leaderboard.ranking import DEFAULT_METRIC, LeaderboardService, Ranking
from eval_server.leaderboard.splits import EvaluationSplit, SnapshotGetter
from eval_server.schemas import (
    AdminEntryResponse,
    EntryResponse,
    LeaderboardResponse,
    LeaderboardRow,
    Progress,
    TeamEntryResponse,
    TeamResponse,
)
from eval_server.settings import Settings
from eval_server.storage.entries import Entry
from eval_server.workers.comparisons import ComparisonService
from eval_server.workers.scoring_queue import ScoringQueue

_FLAGGED_MESSAGE = (
    "It seems to copy the ground truth, so it has no scores. Only your team and the organiser can see it. If your "
    "method neither read the ground truth nor was trained on it, send the id {entry_id} and a description of the "
    "method to {organiser}, who can clear the flag. Otherwise, submit outputs that were made without it."
)


class Presenter:
    def __init__(
        self,
        disclosure: Disclosure,
        settings: Settings,
        get_snapshot: SnapshotGetter,
        entries: EntryService,
        leaderboard: LeaderboardService,
        quota: DailyQuota,
        queue: ScoringQueue,
        comparisons: ComparisonService,
    ) -> None:
        self.disclosure = disclosure
        self._organiser = f"the organiser ({settings.contact})" if settings.contact else "the organiser"
        self._get_snapshot = get_snapshot
        self._entries = entries
        self._leaderboard = leaderboard
        self._quota = quota
        self._queue = queue
        self._comparisons = comparisons

    def build_entry_response(self, entry: Entry) -> EntryResponse:
        """Describe `entry`, with its result on the visible split or its position in the queue."""
        split = self._get_snapshot().visible_split
        status = entry.get_status(split.key)
        pending_ids = [pending.id for pending in self._queue.list_pending_entries()] if status == "queued" else []
        progress = None
        if pending_ids and (current := self._queue.progress) and current.entry_id == entry.id:
            status, progress = "scoring", Progress(done_count=current.done_count, image_count=current.image_count)
        flagged_message = _FLAGGED_MESSAGE.format(entry_id=entry.id, organiser=self._organiser)
        return EntryResponse(
            id=entry.id,
            name=entry.name,
            status=status,
            result=_name_split(self.disclosure.get_result(entry, split), split) if status == "scored" else None,
            error=flagged_message if status == "flagged" else entry.error,
            progress=progress,
            queue_position=pending_ids.index(entry.id) if entry.id in pending_ids else None,
            is_blocked=bool(pending_ids and self._queue.blocking_error),
            split_name=split.name,
            kind=entry.kind,
            team=entry.team,
            description=entry.description,
            links=entry.links,
            arrival_time=entry.arrival_time,
            visibility=entry.visibility,
            is_hidden=entry.is_hidden,
        )

    def build_admin_entry_response(self, entry: Entry) -> AdminEntryResponse:
        """Describe `entry` for an organiser, with its leak evidence."""
        return AdminEntryResponse(**dict(self.build_entry_response(entry)), leak_evidence=entry.leak_evidence)

    def build_team_response(self, team: str) -> TeamResponse:
        """Describe the quota and the entries of `team`, for that team."""
        final_entry = self._leaderboard.find_final_entry(team)
        return TeamResponse(
            team=team,
            remaining_submissions=self._quota.count_remaining(team),
            final_entry_id=final_entry.id if final_entry else None,
            entries=[
                TeamEntryResponse(**dict(self.build_entry_response(entry)), content_hash=entry.content_hash)
                for entry in self._entries.list_team_entries(team)
            ],
        )

    def rank_entries(
        self, *, include_all: bool = False, metric: str = DEFAULT_METRIC, slice_name: str = "all"
    ) -> Ranking:
        """Call `LeaderboardService.rank_entries` with `include_all`, `metric` and `slice_name`, on disclosed values."""
        return self._leaderboard.rank_entries(
            self.disclosure, include_all=include_all, metric=metric, slice_name=slice_name
        )

    def find_ties(self, ranking: Ranking, entry_ids: Iterable[str], slice_name: str) -> dict[str, set[str]]:
        """Call `LeaderboardService.find_ties` with `ranking` and `entry_ids`, unless `slice_name` is withheld."""
        if not self.disclosure.is_slice_disclosed(ranking.split, slice_name):
            return {}
        return self._leaderboard.find_ties(ranking, entry_ids, slice_name)

    def build_leaderboard_response(self, ranking: Ranking) -> LeaderboardResponse:
        """Return one row for each entry of `ranking`, in its order."""
        manifest = self._get_snapshot().dataset.manifest
        # The results were validated when they were loaded, and doing so again would dominate the response time.
        return LeaderboardResponse.model_construct(
            benchmark=manifest.benchmark,
            protocol=manifest.protocol,
            split_name=ranking.split.name,
            entries=[self._build_row(entry, ranking.split) for entry in ranking.entries],
        )

    def build_comparison_response(self, a: Entry, b: Entry, *, test_fid: bool) -> Comparison:
        """Compare the scored entries `a` and `b` on the visible split. `test_fid` adds the slow permutation test."""
        split = self._get_snapshot().visible_split
        comparison = self._comparisons.compare_entries(split, a, b, test_fid=test_fid)
        return _name_split(self.disclosure.filter_comparison(comparison, split), split)

    def _build_row(self, entry: Entry, split: EvaluationSplit) -> LeaderboardRow:
        result = self.disclosure.get_result(entry, split)
        return {
            "id": entry.id,
            "name": entry.name,
            "kind": entry.kind,
            "team": entry.team,
            "description": entry.description,
            "links": entry.links,
            "arrived": entry.arrival_time,
            **get_reading_flags(result),
            "slices": result["slices"],
            "intervals": result["intervals"],
        }


def _name_split[T: ResultMetadata](scores: T, split: EvaluationSplit) -> T:
    """Without a challenge, `scores` stay equal to what `dpd300 score` or `compare` gives."""
    return scores if split.name == "all" else cast(T, {**scores, "share": split.name})
