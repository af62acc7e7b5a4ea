"""The Compare tab."""

from collections.abc import Callable, Iterator
from typing import Any

import gradio as gr

from dpd300.errors import BenchmarkError
from dpd300.report import comparison_text
from eval_server.auth.api_keys import Principal
from eval_server.auth.authorization import Authorizer
from eval_server.entry_service import EntryService
from eval_server.errors import InvalidInputError
from eval_server.presenter import Presenter
from eval_server.ui.components import EVENT_OPTIONS, create_html_panel, get_connection
from eval_server.ui.rendering import render_template


def add_compare_tab(
    tab: gr.Tab, authorizer: Authorizer, entries: EntryService, get_presenter: Callable[[Principal | None], Presenter]
) -> None:
    """Fill `tab` with a comparison of two entries.

    `authorizer` and `entries` check each id. `get_presenter(caller)` gives the choices and the result.
    """

    def update_choices(id_a: str | None, id_b: str | None) -> list[Any]:
        ranked = get_presenter(None).rank_entries(include_all=True).entries
        choices = [(f"{entry.name} ({entry.team or entry.kind}, {entry.id[:6]})", entry.id) for entry in ranked]
        best_id, second_id, *_ = *(entry.id for entry in ranked[:2]), None, None
        return [gr.update(choices=choices, value=id_a or best_id), gr.update(choices=choices, value=id_b or second_id)]

    def render_comparison(id_a: str | None, id_b: str | None, request: gr.Request) -> Iterator[str]:
        """Yield the fast result first, and then the one with the permutation test of FID."""
        caller = authorizer.find_principal(get_connection(request))
        try:
            if not (id_a and id_b):
                raise InvalidInputError("Choose two entries.")
            a, b = entries.get_scored_entry(caller, id_a.strip()), entries.get_scored_entry(caller, id_b.strip())
            for test_fid in (False, True):
                comparison = get_presenter(caller).build_comparison_response(a, b, test_fid=test_fid)
                yield render_template(
                    "comparison", name_a=a.name, name_b=b.name, comparison=comparison, comparison_text=comparison_text
                )
        except BenchmarkError as error:
            yield render_template("error", message=str(error))

    with gr.Row(equal_height=True):
        hint = "An entry on the leaderboard, or an unlisted one's id"
        dropdowns = [
            gr.Dropdown([], label=label, info=hint, allow_custom_value=True, interactive=True) for label in "AB"
        ]
    button = gr.Button("Compare", variant="primary", elem_id="compare-button")
    tab.select(update_choices, dropdowns, dropdowns, **EVENT_OPTIONS)
    button.click(render_comparison, dropdowns, create_html_panel(), **EVENT_OPTIONS)
