"""Gradio helpers that the tabs share."""

from typing import Any

import gradio as gr
from starlette.requests import HTTPConnection

EVENT_OPTIONS: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
"""For every event listener: omit it from Gradio's API listing, and show no spinner."""


def create_html_panel(html: str = "", *, script: str = "") -> gr.HTML:
    """Return a component that shows `html` in the style of `pages.css`.

    `script` names a module in `static/`, whose default export is called with the panel's element.
    """
    loader = None
    if script:
        # The panel is inert until the module has attached its event handlers.
        html = f"<div inert>{html}</div>"
        loader = f"""import('/files/{script}').then(module => {{
            module.default(element);
            element.querySelector('[inert]').inert = false;
        }});"""
    return gr.HTML(html, elem_classes="dpd", apply_default_css=False, js_on_load=loader)


def get_connection(request: gr.Request) -> HTTPConnection:
    """Return the Starlette request behind the Gradio `request`."""
    assert request.request is not None
    return request.request
