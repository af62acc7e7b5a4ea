"""FastAPI dependencies. A route annotates a parameter with one of these aliases to receive the component."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Depends, Request

from dpd300.dataset.parquet import PublicDataset
from eval_server.admin.executor import AdminExecutor
from eval_server.api.body_reader import LimitedBodyReader
from eval_server.api.cache import ResponseCache
from eval_server.auth.api_keys import ApiKeyStore, Principal
from eval_server.auth.authorization import Authorizer
from eval_server.auth.oauth import OAuthClient
from eval_server.entry_service import EntryService
from eval_server.leaderboard.ranking import LeaderboardService
from eval_server.leaderboard.splits import BenchmarkSnapshot
from eval_server.presenter import Presenter
from eval_server.service import Service
from eval_server.settings import Settings
from eval_server.storage.event_store import EventStore
from eval_server.workers.baseline_runner import BaselineRunner
from eval_server.workers.demo import DemoService
from eval_server.workers.scoring_queue import ScoringQueue
from eval_server.workers.uploads import UploadService


def get_service(request: Request) -> Service:
    """Return the components for `request`. This is for code that runs before dependencies are resolved."""
    service: Service = request.app.state.service
    return service


def get_body_reader(request: Request) -> LimitedBodyReader:
    """Return the reader that the middleware has installed for `request`."""
    body_reader: LimitedBodyReader = request.state.body_reader
    return body_reader


def _make_dependency(select_component: Callable[[Service], object]) -> Any:
    # FastAPI would run a function that is not a coroutine in its thread pool.
    async def get_component(request: Request) -> object:
        return select_component(get_service(request))

    return Depends(get_component)


AdminExecutorDep = Annotated[AdminExecutor, _make_dependency(AdminExecutor.from_service)]
ApiKeysDep = Annotated[ApiKeyStore, _make_dependency(lambda service: service.api_keys)]
AuthorizerDep = Annotated[Authorizer, _make_dependency(lambda service: service.authorizer)]
BaselineRunnerDep = Annotated[BaselineRunner, _make_dependency(lambda service: service.baseline_runner)]
DatasetDep = Annotated[PublicDataset, _make_dependency(lambda service: service.get_snapshot().dataset)]
DemoDep = Annotated[DemoService, _make_dependency(lambda service: service.demo)]
EntriesDep = Annotated[EntryService, _make_dependency(lambda service: service.entries)]
LeaderboardDep = Annotated[LeaderboardService, _make_dependency(lambda service: service.leaderboard)]
OAuthClientDep = Annotated[OAuthClient | None, _make_dependency(lambda service: service.oauth_client)]
QueueDep = Annotated[ScoringQueue, _make_dependency(lambda service: service.queue)]
SettingsDep = Annotated[Settings, _make_dependency(lambda service: service.settings)]
SnapshotDep = Annotated[BenchmarkSnapshot, _make_dependency(lambda service: service.get_snapshot())]
StoreDep = Annotated[EventStore, _make_dependency(lambda service: service.store)]
UploadsDep = Annotated[UploadService, _make_dependency(lambda service: service.uploads)]


async def _get_response_cache(request: Request) -> ResponseCache:
    cache: ResponseCache = request.app.state.response_cache
    return cache


async def _get_principal(request: Request) -> Principal:
    principal: Principal = request.state.principal
    return principal


async def _find_caller(request: Request, authorizer: AuthorizerDep) -> Principal | None:
    return authorizer.find_principal(request)


ResponseCacheDep = Annotated[ResponseCache, Depends(_get_response_cache)]
PrincipalDep = Annotated[Principal, Depends(_get_principal)]
"""The authenticated caller, on a route whose permission is `submit` or `administer`."""
CallerDep = Annotated[Principal | None, Depends(_find_caller)]
"""The caller on any route, or None if the request has no valid key."""


async def _get_presenter(request: Request, caller: CallerDep) -> Presenter:
    return get_service(request).get_presenter(caller)


PresenterDep = Annotated[Presenter, Depends(_get_presenter)]
"""The presenter that discloses what the caller may see."""
