"""Layout, fonts and rendering for all figures. Thread-safe, because it uses neither pyplot nor rcParams."""

import io
import textwrap
from collections.abc import Container, Iterable
from functools import cache
from itertools import islice
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

from dpd300.protocol import Leaderboard
from dpd300.report.formatting import EntriesByName, assign_display_names, format_code_point, truncate_middle

_DPI = 200
_FONT = "DejaVu Sans"
_CJK_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "Droid Sans Fallback", "Arial Unicode MS", "Microsoft YaHei")
_MAX_LABEL_LENGTH = 26
_NOTE_FONT_SIZE = 8
_NOTE_CHARACTERS_PER_INCH = 16


def create_figure(title: str, notes: Iterable[str], width: float, content_height: float) -> Figure:
    """Create a figure `width` inches wide, with `content_height` inches between its `title` and its wrapped `notes`."""
    note_lines = textwrap.wrap(replace_missing_glyphs(" ".join(notes)), int(width * _NOTE_CHARACTERS_PER_INCH))
    height = content_height + 0.4 + len(note_lines) * 1.2 * _NOTE_FONT_SIZE / 72
    figure = Figure((width, height), _DPI, layout="constrained")
    figure.suptitle(title, fontweight="bold")
    figure.supxlabel(
        "\n".join(note_lines), x=0.01, ha="left", fontsize=_NOTE_FONT_SIZE, color="0.25", **get_plain_text_properties()
    )
    return figure


def apply_panel_style(axes: Axes, title: str) -> None:
    """Give `axes` its `title` and the spines and ticks that all panels have."""
    axes.set_title(title, fontsize=10, y=1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8.5)
    axes.locator_params(nbins=5)
    axes.ticklabel_format(useOffset=False)


def select_top_entries(
    leaderboard: Leaderboard, max_count: int, entry_ids: Container[str] | None = None
) -> tuple[EntriesByName, list[str]]:
    """Select the `max_count` entries of `leaderboard` with the best FID, among `entry_ids` unless that is None.

    Returns:
        The entries by names that a figure can render, and a list with one note if any entry was omitted.
    """
    all_entries = assign_display_names(
        leaderboard, lambda name: truncate_middle(replace_missing_glyphs(name), _MAX_LABEL_LENGTH)
    )
    entries = {name: entry for name, entry in all_entries.items() if entry_ids is None or entry["id"] in entry_ids}
    truncation_notes = [f"The best {max_count} of {len(entries):,} entries by FID."] if len(entries) > max_count else []
    return dict(islice(entries.items(), max_count)), truncation_notes


def get_plain_text_properties() -> dict[str, Any]:
    """Return the `Text` properties for untrusted text: no mathtext or TeX, and CJK fallback fonts."""
    return {"parse_math": False, "usetex": False, "fontfamily": list(_find_font_families())}


def replace_missing_glyphs(text: str) -> str:
    """Replace each character of `text` that none of the figures' fonts has by its code point."""
    return "".join(
        character if character.isascii() or ord(character) in _find_code_points() else format_code_point(character)
        for character in text
    )


def render_figure(figure: Figure, file_format: Literal["png", "pdf"]) -> bytes:
    """Encode `figure` in `file_format`, without a timestamp, so that equal scores give identical files."""
    buffer = io.BytesIO()
    metadata = {"CreationDate": None} if file_format == "pdf" else None
    figure.savefig(buffer, format=file_format, dpi=_DPI, metadata=metadata)
    return buffer.getvalue()


@cache
def _find_font_families() -> tuple[str, ...]:
    installed_families = fontManager.get_font_names()
    return _FONT, *(family for family in _CJK_FONTS if family in installed_families)


@cache
def _find_code_points() -> frozenset[int]:
    fonts = (get_font(findfont(FontProperties(family=[family]))) for family in _find_font_families())
    return frozenset(*font.get_charmap() for font in fonts)
