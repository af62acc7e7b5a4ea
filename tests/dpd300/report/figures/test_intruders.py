from dataclasses import replace

import pytest

from dpd300.report.figures.intruders import plot_intruder_distribution
from tests.dpd300.report.helpers import get_figure_note


@pytest.fixture
def figure(dataset):
    labels = [("human", "model", 3), ("human", "provided", 10), ("non-human", "model", 70), ("human", "provided", 9)]
    dataset.rows = [
        replace(dataset.rows[0], category=category, category_source=source, mask_percent=mask_percent)
        for category, source, mask_percent in labels
    ]
    return plot_intruder_distribution(dataset)


def test_bars_count_images_by_category_and_by_mask_bin(figure):
    assert [[list(bars.datavalues) for bars in axes.containers] for axes in figure.axes] == [
        [[3], [1]],
        [[2, 1, 0, 0, 0], [0, 0, 0, 0, 1]],
    ]


def test_the_note_counts_model_labels(figure):
    assert "Of 4 category labels, 2 are model-labelled" in get_figure_note(figure)
