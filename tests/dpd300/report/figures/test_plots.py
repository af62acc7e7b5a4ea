from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest

from dpd300.manifest import SAMPLE_NOTICE
from dpd300.protocol import READING_NOTES
from dpd300.report.figures.canvas import render_figure
from dpd300.report.figures.plots import plot_methods_by_metric, plot_metrics_by_mask_size
from tests.dpd300.report.helpers import (
    SPECIAL_NAMES,
    get_figure_note,
    get_label_texts,
    make_entry,
    make_leaderboard,
    make_single_slice_leaderboard,
)


def get_panels(figure):
    return {axes.get_title(): axes for axes in figure.axes}


def test_figure_6_labels_rows_in_fid_order(leaderboard):
    assert get_label_texts(get_panels(plot_methods_by_metric(leaderboard))["FID ↓"].get_yticklabels()) == ["a", "b †‡"]


def test_figure_6_draws_scores_then_intervals_and_the_best(leaderboard):
    assert [line.get_xydata().tolist() for line in get_panels(plot_methods_by_metric(leaderboard))["PSNR ↑"].lines] == [
        [[20, 0], [25, 1]],
        [[19, 0], [22, 0]],
        [[24, 1], [27, 1]],
        [[25, 1]],
    ]


def test_figure_6_scales_kid_intervals(leaderboard):
    kid_axes = get_panels(plot_methods_by_metric(leaderboard))["KID×1000 ↓"]
    np.testing.assert_allclose(kid_axes.lines[1].get_xdata(), [-2, 3])


def test_figure_6_omits_a_missing_score(leaderboard):
    lpips_axes = get_panels(plot_methods_by_metric(leaderboard))["LPIPS ↓"]
    np.testing.assert_equal(lpips_axes.lines[0].get_xdata(), [np.nan, 0.25])


def test_figure_6_marks_a_panel_without_scores():
    fid_axes = get_panels(plot_methods_by_metric(make_single_slice_leaderboard()))["FID ↓"]
    assert get_label_texts(fid_axes.texts) == ["not measured"]


@pytest.mark.parametrize("plot", [plot_methods_by_metric, plot_metrics_by_mask_size])
def test_the_note_states_the_caveats(plot, leaderboard):
    note = get_figure_note(plot(leaderboard))
    assert SAMPLE_NOTICE in note
    assert READING_NOTES["resized"] in note


def test_figure_8_draws_only_non_empty_mask_bins(leaderboard):
    psnr_axes = get_panels(plot_metrics_by_mask_size(leaderboard))["PSNR ↑"]
    assert get_label_texts(psnr_axes.get_xticklabels()) == ["0–10\nn=26", "40–100\nn=4"]
    assert [list(line.get_ydata()) for line in psnr_axes.lines] == [[20, 15], [25, 20]]


def test_figure_8_omits_a_missing_score(leaderboard):
    fid_axes = get_panels(plot_metrics_by_mask_size(leaderboard))["FID ↓"]
    np.testing.assert_equal(fid_axes.lines[0].get_ydata(), [40, np.nan])


@pytest.mark.parametrize(("plot", "max_count"), [(plot_methods_by_metric, 20), (plot_metrics_by_mask_size, 16)])
def test_a_large_leaderboard_is_truncated_with_a_note(plot, max_count):
    figure = plot(make_leaderboard(*(make_entry(f"m{fid}", fid) for fid in range(2000, 0, -1))))
    labels = figure.legends[0].get_texts() if figure.legends else figure.axes[0].get_yticklabels()
    assert get_label_texts(labels) == [f"m{fid}" for fid in range(1, max_count + 1)]
    assert f"The best {max_count} of 2,000 entries" in get_figure_note(figure)


def test_special_names_appear_verbatim_in_the_legend(special_names_leaderboard):
    (legend,) = plot_metrics_by_mask_size(special_names_leaderboard).legends
    assert get_label_texts(legend.get_texts())[:4] == SPECIAL_NAMES[:4]


@pytest.mark.filterwarnings("error")
def test_special_names_render_identically_from_two_threads_without_warnings(special_names_leaderboard):
    figures = [plot_metrics_by_mask_size(special_names_leaderboard) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        first_png, second_png = pool.map(render_figure, figures, ["png"] * 2)
    assert first_png == second_png


def test_rendering_leaves_rc_params_unchanged(leaderboard):
    # Earlier tests have plotted too, so start from the defaults.
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        expected = dict(matplotlib.rcParams)
        render_figure(plot_metrics_by_mask_size(leaderboard), "png")
        assert dict(matplotlib.rcParams) == expected


@pytest.mark.parametrize("plot", [plot_methods_by_metric, plot_metrics_by_mask_size])
def test_the_note_names_the_split(plot, leaderboard):
    note = get_figure_note(plot(leaderboard | {"share": "open"}))
    assert "from the open split" in note
    assert "All images" not in note
