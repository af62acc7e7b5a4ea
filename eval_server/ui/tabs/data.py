"""The Data tab."""

import math

import gradio as gr

from dpd300.protocol import CATEGORIES
from eval_server.auth.authorization import Authorizer
from eval_server.errors import AuthenticationError, PermissionDeniedError
from eval_server.leaderboard.splits import SnapshotGetter
from eval_server.ui.components import EVENT_OPTIONS, create_html_panel, get_connection
from eval_server.ui.rendering import render_template

_PAGE_SIZE = 12


def add_data_tab(tab: gr.Tab, get_snapshot: SnapshotGetter, authorizer: Authorizer) -> None:
    """Fill `tab` with a gallery of the dataset in `get_snapshot()`, for the visitors that `authorizer` allows."""

    def render_gallery(category: str, page_index: int, request: gr.Request) -> tuple[str, int]:
        try:
            authorizer.require_permission(get_connection(request), "view_photos")
        except AuthenticationError, PermissionDeniedError:
            return render_template("error", message="The photos are for invited teams. Sign in on the Submit page."), 0
        rows = [row for row in get_snapshot().dataset.rows if category in ("all", row.category)]
        page_count = max(1, math.ceil(len(rows) / _PAGE_SIZE))
        page_index %= page_count
        html = render_template(
            "data",
            rows=rows[page_index * _PAGE_SIZE :][:_PAGE_SIZE],
            photo_count=len(rows),
            category=category,
            page_index=page_index,
            page_count=page_count,
        )
        return html, page_index

    def render_first_page(category: str, request: gr.Request) -> tuple[str, int]:
        return render_gallery(category, 0, request)

    def render_adjacent_page(category: str, page_index: int, offset: int, request: gr.Request) -> tuple[str, int]:
        return render_gallery(category, page_index + offset, request)

    category = gr.Radio(["all", *CATEGORIES], value="all", label="Category")
    gallery, page_index = create_html_panel(), gr.State(0)
    gr.on([tab.select, category.change], render_first_page, category, [gallery, page_index], **EVENT_OPTIONS)
    with gr.Row():
        for label, offset in (("Previous", -1), ("Next", 1)):
            gr.Button(label, min_width=100).click(
                render_adjacent_page, [category, page_index, gr.State(offset)], [gallery, page_index], **EVENT_OPTIONS
            )
