"""Figures 6 and 8, which need only a leaderboard."""

import math
from itertools import cycle

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from dpd300.metrics.registry import METRICS, Metric, get_present_metrics
from dpd300.protocol import CONFIDENCE, MASK_BINS, MIN_IMAGES, Leaderboard, LeaderboardEntry
from dpd300.report.figures.canvas import apply_panel_style, create_figure, get_plain_text_properties, select_top_entries
from dpd300.report.formatting import format_mask_range, format_notes, format_split

MAX_DOT_PLOT_ENTRIES = 20
MAX_LINE_PLOT_ENTRIES = 16
_FIGURE_WIDTH_INCHES = 12
_PANELS_PER_ROW = 3
_COLORS = colormaps["tab10"]
# 7 markers and 10 colours are coprime, so no two lines have the same combination.
_MARKERS = "osD^vPX"


def plot_methods_by_metric(leaderboard: Leaderboard) -> Figure:
    """Plot Figure 6 for the best entries of `leaderboard`: a panel per metric, with each score and its interval."""
    entries_by_name, truncation_notes = select_top_entries(leaderboard, MAX_DOT_PLOT_ENTRIES)
    entries = list(entries_by_name.values())
    metrics = get_present_metrics(entries)
    caption = (
        f"{format_split(leaderboard).capitalize()}, n = {entries[0]['slices']['all']['n']:.0f}. Diamonds mark the best "
        f"shown, and lines are {CONFIDENCE:.0%} intervals; FID has none."
    )
    notes = [*truncation_notes, caption, *format_notes(leaderboard, entries)]
    height = _count_panel_rows(len(metrics)) * (0.75 + 0.19 * len(entries))
    figure = create_figure("Methods by metric", notes, _FIGURE_WIDTH_INCHES, height)
    for panel_index, (axes, metric_key) in enumerate(zip(_add_panels(figure, metrics), metrics, strict=True)):
        _draw_scores(axes, entries, metric_key)
        axes.set_ylim(len(entries) - 0.4, -0.6)
        if panel_index % _PANELS_PER_ROW:
            axes.set_yticks([])
        else:
            axes.set_yticks(range(len(entries)), list(entries_by_name), **get_plain_text_properties())
    return figure


def plot_metrics_by_mask_size(leaderboard: Leaderboard) -> Figure:
    """Plot Figure 8 for the best entries of `leaderboard`: a panel per metric, with a line per entry."""
    entries_by_name, truncation_notes = select_top_entries(leaderboard, MAX_LINE_PLOT_ENTRIES)
    entries = list(entries_by_name.values())
    metrics = get_present_metrics(entries)
    image_counts = {
        slice_name: entry["slices"][slice_name]["n"]
        for slice_name in MASK_BINS
        for entry in entries
        if slice_name in entry["slices"]
    }
    tick_labels = [f"{format_mask_range(slice_name)}\nn={count:.0f}" for slice_name, count in image_counts.items()]
    caption = f"FID and KID need {MIN_IMAGES} images. FID falls as n grows, so compare it only within one size."
    notes = [*truncation_notes, caption, *format_notes(leaderboard, entries)]
    height = 2.7 * max(2, _count_panel_rows(len(metrics)))
    figure = create_figure("Metrics by mask size (% of the photo)", notes, _FIGURE_WIDTH_INCHES, height)
    panels = _add_panels(figure, metrics)
    for axes, metric_key in zip(panels, metrics, strict=True):
        series = [[_get_scaled_score(entry, name, metric_key) for name in image_counts] for entry in entries]
        for index, (values, marker) in enumerate(zip(series, cycle(_MARKERS), strict=False)):
            line_style = "-" if index < _COLORS.N else "--"
            axes.plot(values, line_style, color=_COLORS(index % _COLORS.N), marker=marker, markersize=4, linewidth=1.1)
        axes.set_xticks(range(len(tick_labels)), tick_labels, size=7.5)
        axes.set_xlim(-0.4, max(1, len(tick_labels)) - 0.6)
        axes.grid(axis="y", color="0.9")
        _mark_if_empty(axes.yaxis, [*values for values in series])
    # Matplotlib omits a label that starts with an underscore, so the names replace placeholders afterwards.
    placeholders = ["name"] * len(entries)
    legend = figure.legend(panels[0].lines, placeholders, loc="outside right center", frameon=False, fontsize=9)
    for label, name in zip(legend.get_texts(), entries_by_name, strict=True):
        label.set(text=name, **get_plain_text_properties())
    return figure


def _count_panel_rows(panel_count: int) -> int:
    return math.ceil(panel_count / _PANELS_PER_ROW)


def _add_panels(figure: Figure, metrics: dict[str, Metric]) -> list[Axes]:
    grid = figure.add_gridspec(_count_panel_rows(len(metrics)), _PANELS_PER_ROW)
    panels = [figure.add_subplot(grid[index]) for index in range(len(metrics))]
    for axes, metric in zip(panels, metrics.values(), strict=True):
        apply_panel_style(axes, metric.heading)
    return panels


def _get_scaled_score(entry: LeaderboardEntry, slice_name: str, metric_key: str) -> float:
    """Return NaN for a missing score, which Matplotlib does not draw."""
    value = entry["slices"].get(slice_name, {}).get(metric_key)
    return math.nan if value is None else value * METRICS[metric_key].scale


def _draw_scores(axes: Axes, entries: list[LeaderboardEntry], metric_key: str) -> None:
    metric = METRICS[metric_key]
    values = [_get_scaled_score(entry, "all", metric_key) for entry in entries]
    y_coordinates = range(len(entries))
    axes.hlines(y_coordinates, 0, 1, transform=axes.get_yaxis_transform(), color="0.92", linewidth=0.8)
    axes.plot(values, y_coordinates, "o", color=_COLORS(0), markersize=4.5, zorder=3)
    best_value = min(filter(math.isfinite, values), key=metric.get_sort_key, default=None)
    for y, (entry, value) in enumerate(zip(entries, values, strict=True)):
        if interval := entry["intervals"].get("all", {}).get(metric_key):
            axes.plot([bound * metric.scale for bound in interval], [y, y], color=_COLORS(0), linewidth=1.3)
        if value == best_value:
            axes.plot(value, y, "D", color=_COLORS(1), markersize=6, zorder=4)
    _mark_if_empty(axes.xaxis, values)


def _mark_if_empty(value_axis: Axis, values: list[float]) -> None:
    if not any(map(math.isfinite, values)):
        value_axis.axes.annotate(
            "not measured", (0.5, 0.5), xycoords="axes fraction", ha="center", va="center", color="0.4"
        )
        value_axis.set_ticks([])
