"""The leaderboard of a workspace as input to a local report. It works whether or not a server is running."""

from dpd300.evaluation.submission import Submission
from dpd300.protocol import LeaderboardEntry, get_reading_flags
from dpd300.report.local import ScoredEntry
from dpd300.workspace import Workspace
from eval_server.leaderboard.disclosure import Disclosure
from eval_server.leaderboard.ranking import LeaderboardService
from eval_server.leaderboard.results import ResultService
from eval_server.leaderboard.splits import EvaluationSplit
from eval_server.storage.event_store import EventStore


def read_stored_entries(workspace: Workspace) -> tuple[EvaluationSplit, list[ScoredEntry]]:
    """Return the visible split of `workspace`, and the entries on its leaderboard, without writing any file."""
    private_directory = workspace.get_private_directory(workspace.read_manifest().fingerprint)
    store = EventStore(private_directory.submissions_directory, writable=False)
    results = ResultService(workspace, store)
    ranking = LeaderboardService(store, results.get_snapshot, results.load_image_scores).rank_entries(Disclosure())
    scored_entries = []
    for entry in ranking.entries:
        result = entry.results[ranking.split.key]
        row = LeaderboardEntry(
            id=entry.id,
            name=entry.name,
            kind=entry.kind,
            **get_reading_flags(result),
            slices=result["slices"],
            intervals=result["intervals"],
        )
        submission = Submission(store.get_upload_path(entry.id), entry.reading, is_accepted=True)
        scored_entries.append(ScoredEntry(row, submission, results.load_image_scores(entry.id)))
    return ranking.split, scored_entries
