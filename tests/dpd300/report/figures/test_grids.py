import numpy as np
import pytest

from dpd300.dataset.parquet import DatasetRow
from dpd300.report.figures.grids import GridPlotter, select_example_rows, select_hardest_rows
from tests.dpd300.report.helpers import GREEN, compute_color_fraction, get_label_texts, make_grid_inputs

HUMAN_ROWS = [DatasetRow(f"h{percent}", "human", "provided", percent, 8, 8) for percent in range(9, 0, -1)]


@pytest.fixture
def failure_axes(dataset):
    leaderboard, outputs = make_grid_inputs(dataset)
    (axes,) = GridPlotter(leaderboard, dataset, outputs).plot_failures().axes
    return axes


def test_examples_span_categories_and_mask_sizes():
    dog_row = DatasetRow("dog", "non-human", "provided", 50, 8, 8)
    assert [row.id for row in select_example_rows([dog_row, *HUMAN_ROWS])] == ["h2", "h5", "h8", "dog"]


def test_a_single_category_fills_all_columns():
    assert [row.id for row in select_example_rows(HUMAN_ROWS)] == ["h1", "h3", "h4", "h6", "h7", "h9"]


def test_hardest_rows_are_ranked_by_the_best_score_over_methods():
    rows = [DatasetRow(row_id, "human", "provided", 5, 8, 8) for row_id in "abc"]
    scores_by_method = [{"hole_psnr": np.array(values)} for values in ([1.0, 12, 9], [30.0, 11, 10])]
    best_scores = select_hardest_rows(rows, scores_by_method)
    assert [(row.id, score) for row, score in best_scores.items()] == [("c", 10), ("b", 12), ("a", 30)]


def test_a_grid_omits_ground_truth_by_default_and_entries_without_outputs(failure_axes):
    assert get_label_texts(failure_axes.get_yticklabels()) == ["Photo", "Mask", "green"]


def test_the_failure_grid_has_a_column_for_each_hardest_row(failure_axes, dataset):
    column_ids = [heading.split()[0] for heading in get_label_texts(failure_axes.get_xticklabels())]
    assert column_ids == [row.id for row in dataset.rows[:6]]


def test_outputs_are_drawn_in_the_row_of_their_entry(failure_axes):
    is_green = [compute_color_fraction(strip.get_array(), GREEN) > 0.5 for strip in failure_axes.images]
    assert is_green == [False, False, True]
