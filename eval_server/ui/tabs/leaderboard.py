"""The Leaderboard tab."""

from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import gradio as gr

from dpd300.metrics.registry import METRICS, get_present_metrics
from eval_server import limits
from eval_server.leaderboard.ranking import DEFAULT_METRIC, LeaderboardService, LeaderboardVersion
from eval_server.leaderboard.splits import SnapshotGetter
from eval_server.presenter import Presenter
from eval_server.schemas import LeaderboardRow
from eval_server.settings import Settings
from eval_server.ui.components import EVENT_OPTIONS, create_html_panel
from eval_server.ui.rendering import render_template
from eval_server.workers.baseline_runner import BaselineRunner
from eval_server.workers.scoring_queue import ScoringQueue

_MAX_VISIBLE_ROWS = 100
_REFRESH_INTERVAL_SECONDS = 3


class _ServerState(NamedTuple):
    """Everything besides the controls that the table depends on."""

    version: LeaderboardVersion
    unscored_count: int
    pending_baselines: tuple[str, ...]


class LeaderboardTab:
    """All visitors share the rendered table, so `presenter` is the one for callers who are not organisers."""

    def __init__(
        self,
        get_snapshot: SnapshotGetter,
        leaderboard: LeaderboardService,
        presenter: Presenter,
        queue: ScoringQueue,
        baseline_runner: BaselineRunner,
        settings: Settings,
    ) -> None:
        self._get_snapshot = get_snapshot
        self._leaderboard = leaderboard
        self._presenter = presenter
        self._queue = queue
        self._baseline_runner = baseline_runner
        self._settings = settings
        self._get_cached_table = lru_cache(maxsize=64)(self._render_table)

    def add_components(self, blocks: gr.Blocks) -> None:
        """Add the controls and the table to the current tab. The table is first rendered when `blocks` loads."""
        with gr.Row():
            metric = _create_dropdown("Rank by", self._list_metric_choices(), DEFAULT_METRIC)
            slice_name = _create_dropdown("Slice", self._list_slice_choices(), "all")
            include_all = _create_dropdown("Show", [("Best of each team", False), ("Every entry", True)], False)
            search = gr.Textbox(
                label="Find", placeholder="name or team", max_length=limits.MAX_NAME_LENGTH, max_lines=1, min_width=120
            )
        table, rendered_state = create_html_panel(), gr.State()
        controls: list[Any] = [metric, slice_name, include_all, search]
        gr.on(
            [control.change for control in controls],
            self._update_table,
            controls,
            [table, rendered_state],
            trigger_mode="always_last",
            **EVENT_OPTIONS,
        )
        gr.on(
            [blocks.load, gr.Timer(_REFRESH_INTERVAL_SECONDS).tick],
            self._refresh_if_stale,
            [*controls, rendered_state],
            [table, rendered_state, metric, slice_name],
            **EVENT_OPTIONS,
        )

    def _update_table(self, metric: str, slice_name: str, include_all: bool, search: str) -> tuple[str, _ServerState]:
        state = self._get_server_state()
        return self._get_cached_table(state, metric, slice_name, include_all, (search or "").strip().casefold()), state

    def _refresh_if_stale(
        self, metric: str, slice_name: str, include_all: bool, search: str, rendered_state: _ServerState | None
    ) -> Any:
        if rendered_state == self._get_server_state():
            return gr.skip()
        return (
            *self._update_table(metric, slice_name, include_all, search),
            gr.update(choices=self._list_metric_choices()),
            gr.update(choices=self._list_slice_choices()),
        )

    def _get_server_state(self) -> _ServerState:
        pending_baselines = tuple(method.name for method in self._baseline_runner.list_pending_methods())
        return _ServerState(self._leaderboard.get_version(), self._queue.count_unscored_entries(), pending_baselines)

    def _render_table(self, state: _ServerState, metric: str, slice_name: str, include_all: bool, search: str) -> str:
        snapshot = self._get_snapshot()
        slices = snapshot.visible_split.slices
        # Relabelling can remove the slice that an open page has selected.
        slice_name = slice_name if slice_name in slices else "all"
        ranking = self._presenter.rank_entries(include_all=include_all, metric=metric, slice_name=slice_name)
        rows = self._presenter.build_leaderboard_response(ranking).entries
        matches = [
            (rank, row)
            for rank, row in _assign_ranks(rows, metric, slice_name)
            if search in f"{row['name']} {row['team']} {row['kind']}".casefold()
        ]
        visible_rows = matches[:_MAX_VISIBLE_ROWS]
        return render_template(
            "leaderboard",
            rows=visible_rows,
            match_count=len(matches),
            metrics=get_present_metrics(rows),
            ranking_metric=metric,
            split_name=ranking.split.name,
            slice_name=slice_name,
            image_count=len(slices[slice_name]),
            ties=self._presenter.find_ties(ranking, [row["id"] for _, row in visible_rows], slice_name),
            is_slice_disclosed=self._presenter.disclosure.is_slice_disclosed(ranking.split, slice_name),
            include_all=include_all,
            manifest=snapshot.dataset.manifest,
            unscored_count=state.unscored_count,
            pending_baselines=state.pending_baselines,
        )

    def _list_metric_choices(self) -> list[tuple[str, str]]:
        entries = self._presenter.rank_entries(include_all=True).entries
        has_lpips = self._settings.with_lpips or any(entry.has_metric("lpips") for entry in entries)
        return [(metric.title, key) for key, metric in METRICS.items() if key != "lpips" or has_lpips]

    def _list_slice_choices(self) -> list[tuple[str, str]]:
        slices = self._get_snapshot().visible_split.slices
        return [(f"{name} (n = {len(indices)})", name) for name, indices in slices.items()]


def _create_dropdown(label: str, choices: list[tuple[str, Any]], value: str | bool) -> gr.Dropdown:
    return gr.Dropdown(choices, value=value, label=label, filterable=False, min_width=120)


def _assign_ranks(rows: list[LeaderboardRow], metric: str, slice_name: str) -> list[tuple[int | None, LeaderboardRow]]:
    """`rows` are sorted. Equal scores get the same rank, and a row without the score gets None."""
    ranked_rows: list[tuple[int | None, LeaderboardRow]] = []
    for score, equal_rows in groupby(rows, lambda row: row["slices"][slice_name].get(metric)):
        rank = None if score is None else len(ranked_rows) + 1
        ranked_rows += [(rank, row) for row in equal_rows]
    return ranked_rows
