"""Inputs for the `ebii` tests, and a brute-force reference implementation of its search."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from baselines.methods.ebii.canvas import MARGIN
from tests.helpers.files import make_texture

ROWS, COLUMNS = np.mgrid[:44, :57]
MASK = (np.hypot(ROWS - 22, COLUMNS - 30) < 8) | ((ROWS < 5) & (COLUMNS > 49)) | ((ROWS == 38) & (COLUMNS == 6))
NOISE_IMAGE = np.random.default_rng(0).integers(256, size=(*MASK.shape, 3), dtype=np.uint8)
IMAGES = {
    "smooth": make_texture(1, 57, 44),
    "noise": NOISE_IMAGE,
    "saturated": np.where(NOISE_IMAGE[..., :1] > 127, np.uint8([0, 0, 255]), np.uint8([0, 255, 0])),
    "ties": np.where(NOISE_IMAGE[..., :1] > 250, np.uint8([9, 9, 9]), np.uint8([90, 90, 90])),
}


def as_grid(canvas, values):
    """A view of a flat canvas array whose last axis is split into rows and columns."""
    return values.reshape(*values.shape[:-1], -1, canvas.width)


def get_patch_slices(row, column):
    return np.s_[..., row - 4 : row + 5, column - 4 : column + 5]


def find_source_centers(mask):
    """A boolean grid with the canvas's shape, true at the centre of each 9×9 patch that has no hole pixel."""
    return np.pad(~sliding_window_view(mask, (9, 9)).any(axis=(2, 3)), MARGIN + 4)


def search_brute_force(canvas, candidate_mask, target_index):
    """The index of the best candidate, from every candidate's full integer cost."""
    target_row, target_column = divmod(target_index, canvas.width)
    target_patch = get_patch_slices(target_row, target_column)
    colors = as_grid(canvas, canvas.colors).astype(int)
    rows, columns = np.nonzero(candidate_mask)
    candidates = sliding_window_view(colors, (9, 9), axis=(1, 2))[:, rows - 4, columns - 4]
    squared_differences = (candidates - colors[target_patch][:, None]) ** 2
    costs = (squared_differences * as_grid(canvas, canvas.known)[target_patch]).sum(axis=(0, 2, 3))
    best_index = np.lexsort(((rows - target_row) ** 2 + (columns - target_column) ** 2, costs))[0]
    return rows[best_index] * canvas.width + columns[best_index]
