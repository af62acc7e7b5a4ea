"""The Plots tab."""

import gradio as gr

from eval_server.leaderboard.ranking import LeaderboardService
from eval_server.presenter import Presenter
from eval_server.ui.components import EVENT_OPTIONS, create_html_panel
from eval_server.ui.rendering import render_template
lazy from dpd300.report.published_scores import build_published_table


def add_plots_tab(tab: gr.Tab, leaderboard: LeaderboardService, presenter: Presenter) -> None:
    """Fill `tab` with the plots of `leaderboard` that `presenter` ranks, and with the scores that the paper reports."""

    def render_plots() -> str:
        return render_template(
            "plots",
            has_entries=bool(presenter.rank_entries().entries),
            # As part of each plot's URL, it invalidates the browser's cache.
            version="-".join(map(str, leaderboard.get_version())),
            published=build_published_table(),
        )

    tab.select(render_plots, outputs=create_html_panel(), **EVENT_OPTIONS)
