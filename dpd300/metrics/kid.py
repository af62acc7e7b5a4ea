"""The Kernel Inception Distance of Bińkowski et al. (2018), for outputs that are paired with their ground truth."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dpd300.metrics.fid import Features

_ROWS_PER_BLOCK = 256


def compute_kid_pseudovalues(
    ground_truth_features: Features, output_features: Features, slices: Mapping[str, Sequence[int]]
) -> dict[str, NDArray[np.float64]]:
    """Compute the jackknife pseudovalues of KID for each slice. Their mean is KID, and their variance gives its error.

    KID is the squared MMD under the kernel (x·y / feature_count + 1)³, as a U-statistic: no output is compared with
    itself or with its own ground truth. The usual estimator assumes independent sets and keeps the second kind of
    pair. Here those pairs are nearly identical, and would bias KID downwards by a term in 1/n.

    Args:
        ground_truth_features: Shape (image_count, feature_count).
        output_features: The same shape, in the same row order.
        slices: The row indices of each slice, at least 3 per slice.

    Returns:
        For each key of `slices`, one pseudovalue per index.
    """
    ground_truth, outputs = ground_truth_features.astype(np.float64), output_features.astype(np.float64)
    membership = np.zeros((len(ground_truth), len(slices)))
    for column, indices in enumerate(slices.values()):
        membership[indices, column] = 1
    row_sums = np.zeros_like(membership)
    for start in range(0, len(ground_truth), _ROWS_PER_BLOCK):
        # The matrix of terms is symmetric, so only its upper triangle is computed.
        rows, columns = slice(start, start + _ROWS_PER_BLOCK), slice(start, None)
        terms = _apply_kernel(ground_truth[rows], ground_truth[columns])
        terms += _apply_kernel(outputs[rows], outputs[columns])
        cross_terms = _apply_kernel(ground_truth[rows], outputs[columns])
        cross_terms += _apply_kernel(outputs[rows], ground_truth[columns])
        terms = np.triu(terms - cross_terms, 1)
        row_sums[rows] += terms @ membership[columns]
        row_sums[columns] += terms.T @ membership[rows]
    return {
        name: _compute_pseudovalues(row_sums[indices, column]) for column, (name, indices) in enumerate(slices.items())
    }


def _apply_kernel(row_features: NDArray[np.float64], column_features: NDArray[np.float64]) -> NDArray[np.float64]:
    base: NDArray[np.float64] = row_features @ column_features.T / row_features.shape[1] + 1
    return base * base * base


def _compute_pseudovalues(row_sums: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return n times the statistic, minus n − 1 times the leave-one-out statistic of each image."""
    image_count, total = len(row_sums), row_sums.sum()
    return np.asarray(total / (image_count - 1) - (total - 2 * row_sums) / (image_count - 2))
