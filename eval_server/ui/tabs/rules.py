"""The Rules tab."""

import gradio as gr

from eval_server.leaderboard.splits import SnapshotGetter
from eval_server.settings import Settings
from eval_server.ui.components import EVENT_OPTIONS, create_html_panel
from eval_server.ui.rendering import render_template


def add_rules_tab(tab: gr.Tab, get_snapshot: SnapshotGetter, settings: Settings) -> None:
    """Fill `tab` with the rules that follow from `settings`, and with those of the challenge in `get_snapshot()`."""

    def render_rules() -> tuple[str, str]:
        snapshot = get_snapshot()
        html = render_template(
            "rules", challenge=snapshot.challenge, settings=settings, manifest=snapshot.dataset.manifest
        )
        return html, snapshot.challenge.rules

    tab.select(render_rules, outputs=[create_html_panel(), gr.Markdown(latex_delimiters=[])], **EVENT_OPTIONS)
