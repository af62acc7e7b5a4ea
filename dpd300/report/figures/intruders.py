"""Figure 2: the distribution of intruder categories and mask sizes."""

import numpy as np
from matplotlib.figure import Figure

from dpd300.dataset.parquet import PublicDataset
from dpd300.protocol import CATEGORIES, MASK_BINS
from dpd300.report.figures.canvas import apply_panel_style, create_figure
from dpd300.report.formatting import format_mask_range, format_notes

_BAR_WIDTH = 0.8 / len(CATEGORIES)


def plot_intruder_distribution(dataset: PublicDataset) -> Figure:
    """Plot the image counts of `dataset` by category, and by category and mask size."""
    model_label_count = sum(row.category_source == "model" for row in dataset.rows)
    label_note = (
        f"Of {len(dataset.rows):,} category labels, {model_label_count:,} are model-labelled and the rest provided."
    )
    figure = create_figure("The intruders", [label_note, *format_notes(dataset.manifest.result_metadata, [])], 9, 3)
    category_axes, size_axes = figure.subplots(1, 2, width_ratios=(1, 2.5))
    apply_panel_style(category_axes, "Category")
    apply_panel_style(size_axes, "Mask size (% of the photo)")
    for index, category in enumerate(CATEGORIES):
        row_indices = set(dataset.slices.get(category, ()))
        bin_counts = [len(row_indices.intersection(dataset.slices.get(slice_name, ()))) for slice_name in MASK_BINS]
        bar_centers = np.arange(len(MASK_BINS)) + (index - (len(CATEGORIES) - 1) / 2) * _BAR_WIDTH
        category_axes.bar_label(category_axes.bar(index, len(row_indices)), fontsize=8.5)
        size_axes.bar_label(size_axes.bar(bar_centers, bin_counts, _BAR_WIDTH, label=category), fontsize=8.5)
    category_axes.set_xticks(range(len(CATEGORIES)), CATEGORIES)
    size_axes.set_xticks(range(len(MASK_BINS)), list(map(format_mask_range, MASK_BINS)))
    size_axes.legend(frameon=False, fontsize=8.5)
    for axes in category_axes, size_axes:
        axes.set_ylabel("Images")
        axes.locator_params("y", integer=True)
        axes.margins(y=0.12)
    return figure
