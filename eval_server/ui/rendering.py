"""HTML rendering from the Jinja templates, with autoescaping."""

from pathlib import Path

import jinja2
from markupsafe import Markup

from dpd300 import protocol
from dpd300.manifest import SAMPLE_NOTICE, Manifest
from dpd300.metrics import registry
from dpd300.report.formatting import SPLIT_NOTES
from eval_server import limits
from eval_server.schemas import WITHHELD_NOTE
from eval_server.timestamps import format_time

STATIC_DIRECTORY = Path(__file__).with_name("static")


def _format_inline_code(text: str) -> Markup:
    """Escape `text`, and turn each span between backticks into a `code` element."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if index % 2 else part for index, part in parts)


_environment = jinja2.Environment(
    loader=jinja2.PackageLoader("eval_server.ui"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals |= {
    "protocol": protocol,
    "registry": registry,
    "limits": limits,
    "SAMPLE_NOTICE": SAMPLE_NOTICE,
    "SPLIT_NOTES": SPLIT_NOTES,
    "WITHHELD_NOTE": WITHHELD_NOTE,
}
_environment.filters |= {
    "format_time": format_time,
    "format_percent": "{:.0%}".format,
    "format_inline_code": _format_inline_code,
}


def render_template(template_name: str, /, **context: object) -> str:
    """Render `templates/{template_name}.html` with the variables in `context`."""
    return _environment.get_template(f"{template_name}.html").render(context)


def render_page(manifest: Manifest, content: str) -> str:
    """Return a standalone page of the benchmark `manifest`. `content` is not escaped: pass a rendered template."""
    return render_template("page", manifest=manifest, content=Markup(content))
