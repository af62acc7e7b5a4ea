"""The main page: its header and its tabs."""

import gradio as gr

from eval_server.service import Service
from eval_server.ui.components import EVENT_OPTIONS, create_html_panel
from eval_server.ui.examples import EXAMPLE_IDS
from eval_server.ui.rendering import render_template
from eval_server.ui.tabs.compare import add_compare_tab
from eval_server.ui.tabs.data import add_data_tab
from eval_server.ui.tabs.leaderboard import LeaderboardTab
from eval_server.ui.tabs.plots import add_plots_tab
from eval_server.ui.tabs.rules import add_rules_tab

_TAB_IDS = ("leaderboard", "submit", "try", "data", "compare", "plots", "rules")


def create_blocks(service: Service) -> gr.Blocks:
    """Build the main page on the components of `service`."""
    get_snapshot, settings = service.get_snapshot, service.settings
    manifest = get_snapshot().dataset.manifest

    def render_header() -> str:
        snapshot = get_snapshot()
        return render_template(
            "header",
            manifest=manifest,
            photo_count=len(snapshot.dataset.rows),
            challenge=snapshot.challenge,
            split_name=snapshot.visible_split.name,
            is_closed=snapshot.is_closed,
        )

    blocks = gr.Blocks(title=f"{manifest.name}: de-photobombing benchmark", analytics_enabled=False)
    with blocks:
        blocks.load(render_header, outputs=create_html_panel(render_header()), **EVENT_OPTIONS)
        with gr.Tabs() as tabs:
            with gr.Tab("Leaderboard", id="leaderboard"):
                LeaderboardTab(
                    get_snapshot,
                    service.leaderboard,
                    service.presenter,
                    service.queue,
                    service.baseline_runner,
                    settings,
                ).add_components(blocks)
            with gr.Tab("Submit", id="submit"):
                create_html_panel(render_template("submit", is_public=settings.is_public), script="submit.js")
            with gr.Tab("Try it", id="try"):
                create_html_panel(render_template("demo", example_count=len(EXAMPLE_IDS)), script="demo.js")
            with gr.Tab("Data", id="data") as tab:
                add_data_tab(tab, get_snapshot, service.authorizer)
            with gr.Tab("Compare", id="compare") as tab:
                add_compare_tab(tab, service.authorizer, service.entries, service.get_presenter)
            with gr.Tab("Plots", id="plots") as tab:
                add_plots_tab(tab, service.leaderboard, service.presenter)
            with gr.Tab("Rules", id="rules") as tab:
                add_rules_tab(tab, get_snapshot, settings)
        blocks.load(_select_tab_from_url, outputs=tabs, **EVENT_OPTIONS)
    blocks.queue(api_open=False, max_size=256, default_concurrency_limit=4)
    return blocks


def _select_tab_from_url(request: gr.Request) -> gr.Tabs:
    tab_id = request.query_params.get("tab")
    return gr.Tabs(selected=tab_id) if tab_id in _TAB_IDS else gr.skip()
