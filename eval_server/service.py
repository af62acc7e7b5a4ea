"""The composition root: it constructs the server's components and runs their background threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from dpd300.workspace import Workspace
from eval_server.auth.api_keys import ApiKeyStore, Principal
from eval_server.auth.authorization import Authorizer
from eval_server.auth.oauth import OAuthClient
from eval_server.entry_service import EntryService
from eval_server.leaderboard.disclosure import Disclosure, RestrictedDisclosure
from eval_server.leaderboard.quota import DailyQuota
from eval_server.leaderboard.ranking import LeaderboardService
from eval_server.leaderboard.results import ResultService
from eval_server.presenter import Presenter
from eval_server.settings import Settings
from eval_server.storage.event_store import EventStore
from eval_server.workers.baseline_runner import BaselineRunner
from eval_server.workers.comparisons import ComparisonService
from eval_server.workers.demo import DemoService
from eval_server.workers.scoring_queue import ScoringQueue
from eval_server.workers.uploads import UploadService

# An idle worker keeps its networks, and the embeddings of visitors' photos, in memory.
_MAX_WORKER_IDLE_SECONDS = 20 * 60
_IDLE_CHECK_INTERVAL_SECONDS = 60


class Service:
    """Only wiring code takes a `Service`. A route, tab or component takes the components that it uses."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        """Load `workspace`, whose lock the caller must hold, for a server with `settings`. Starts no process."""
        private_directory = workspace.get_private_directory(workspace.read_manifest().fingerprint)
        self.workspace = workspace
        self.settings = settings

        self.api_keys = ApiKeyStore(workspace)
        self.authorizer = Authorizer(self.api_keys, settings)
        self.oauth_client = OAuthClient.from_environment()

        self.store = EventStore(private_directory.submissions_directory)
        self.results = ResultService(workspace, self.store)
        self.get_snapshot = self.results.get_snapshot
        self.entries = EntryService(self.store, self.get_snapshot)
        self.leaderboard = LeaderboardService(self.store, self.get_snapshot, self.results.load_image_scores)
        self.quota = DailyQuota(self.store, settings.daily_limit)

        self.queue = ScoringQueue(workspace, self.store, self.results, with_lpips=settings.with_lpips)
        self.uploads = UploadService(workspace, self.store, self.quota, self.queue)
        self.baseline_runner = BaselineRunner(
            workspace, private_directory.runs_directory, self.store, self.queue, self.uploads, settings.baseline_names
        )
        self.comparisons = ComparisonService(workspace, self.store, self.results, self.queue)
        self.demo = DemoService(has_hourly_limit=settings.is_public)

        components = self.get_snapshot, self.entries, self.leaderboard, self.quota, self.queue, self.comparisons
        self.organiser_presenter = Presenter(Disclosure(), settings, *components)
        self.presenter = Presenter(
            RestrictedDisclosure() if settings.is_public else Disclosure(), settings, *components
        )
        """For every caller who is not an organiser."""
        self._closed = threading.Event()

    def get_presenter(self, caller: Principal | None) -> Presenter:
        """Return the presenter for `caller`, which is None for an anonymous visitor."""
        return self.organiser_presenter if caller and caller.is_organiser else self.presenter

    @contextmanager
    def run_background_threads(self) -> Iterator[None]:
        """Score entries and run baselines for the duration of the block, then close."""
        targets = self.queue.run, self.baseline_runner.run, self.uploads.warm_up, self._stop_idle_workers
        threads = [threading.Thread(target=target, daemon=True) for target in targets]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self.close()
            for thread in threads:
                thread.join()

    def close(self) -> None:
        """Stop all background work and worker processes."""
        self._closed.set()
        for component in (self.queue, self.baseline_runner, self.uploads, self.comparisons, self.demo):
            component.close()

    def _stop_idle_workers(self) -> None:
        while not self._closed.wait(_IDLE_CHECK_INTERVAL_SECONDS):
            self.comparisons.stop_if_idle(_MAX_WORKER_IDLE_SECONDS)
            self.demo.stop_if_idle(_MAX_WORKER_IDLE_SECONDS)
