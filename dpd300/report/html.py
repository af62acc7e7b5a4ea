"""Rendering the report as one self-contained HTML page."""

import base64
import io
from collections.abc import Mapping
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from dpd300.protocol import Leaderboard
from dpd300.report.citation import read_bibtex
from dpd300.report.formatting import format_notes, truncate_middle
from dpd300.report.table_model import Table
from dpd300.text import sanitize_line


class RenderedFigure(NamedTuple):
    """A rasterised figure, with its title and note for the heading and the alternative text."""

    title: str
    note: str
    png: bytes

    def to_data_url(self) -> str:
        """Encode the figure as WebP, which is much smaller than PNG for a grid of images."""
        buffer = io.BytesIO()
        Image.open(io.BytesIO(self.png)).convert("RGB").save(buffer, "WEBP", quality=90, method=2)
        return f"data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def render_page(leaderboard: Leaderboard, tables: Mapping[str, Table], figures: Mapping[str, RenderedFigure]) -> str:
    """Return the page for `leaderboard`. `tables` and `figures` are keyed by the stem of the files to link to."""
    environment = Environment(
        loader=PackageLoader("dpd300.report", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html.jinja").render(
        benchmark_name=truncate_middle(sanitize_line(leaderboard["benchmark"]["name"])),
        notes=format_notes(leaderboard, []),
        tables=tables,
        figures=figures,
        bibtex=read_bibtex(),
    )
