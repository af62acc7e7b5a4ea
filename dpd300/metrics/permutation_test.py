"""A paired permutation test of the difference between two methods' FIDs."""

import math

import numpy as np
from numpy.typing import NDArray

from dpd300.metrics.fid import Features, compute_nuclear_norm
from dpd300.runtime.parallel import get_worker_count, map_in_parallel

PERMUTATION_COUNT = 399
SEED = 0
MAX_BLOCK_SIZE = 400
"""FID's cost is cubic in the image count, so a larger slice is tested on the mean FID of blocks of up to this size."""
# Identical features give differences of about this fraction of their variance, through rounding alone.
_RELATIVE_TOLERANCE = 1e-6


class _GramBlock:
    """The inner products of one block of images, which give the FID of any permutation without the features."""

    def __init__(self, ground_truth_features: Features, features_a: Features, features_b: Features) -> None:
        self.image_count = len(ground_truth_features)
        mean = ground_truth_features.mean(axis=0, dtype=np.float64)
        centered_outputs = np.concatenate([features_a, features_b]) - mean
        self.cross_gram = centered_outputs @ (ground_truth_features - mean).T
        self.output_gram = centered_outputs @ centered_outputs.T

    def compute_fid_difference(self, is_swapped: NDArray[np.bool_]) -> float:
        """Return A's FID minus B's, with their outputs exchanged where `is_swapped`, of shape (image_count,)."""
        indices = np.arange(self.image_count)
        indices_a, indices_b = indices + self.image_count * is_swapped, indices + self.image_count * ~is_swapped
        return self._compute_partial_fid(indices_a) - self._compute_partial_fid(indices_b)

    def _compute_partial_fid(self, output_indices: NDArray[np.intp]) -> float:
        """Omit the trace of the ground truth's covariance, which cancels in a difference."""
        output_gram = self.output_gram[np.ix_(output_indices, output_indices)]
        cross_gram = self.cross_gram[output_indices]
        mean_term = output_gram.mean()
        scatter_trace = np.trace(output_gram) - self.image_count * mean_term
        cross_term = compute_nuclear_norm(cross_gram - cross_gram.mean(axis=0))
        return float(mean_term + (scatter_trace - 2 * cross_term) / (self.image_count - 1))


def run_fid_permutation_test(
    ground_truth_features: Features,
    features_a: Features,
    features_b: Features,
    *,
    permutation_count: int = PERMUTATION_COUNT,
) -> tuple[float, float]:
    """Test the null hypothesis that the two outputs of each image are exchangeable between methods A and B.

    Args:
        ground_truth_features: Shape (image_count, feature_count), with `image_count` >= 2.
        features_a: The features of method A's outputs, in the same shape and row order.
        features_b: Those of method B's.
        permutation_count: The number of seeded permutations. Each swaps every pair with probability 0.5.

    Returns:
        A's FID minus B's, averaged over blocks of up to `MAX_BLOCK_SIZE` images, and its two-sided p-value, from
        1 / (`permutation_count` + 1) to 1.
    """
    image_count = len(ground_truth_features)
    block_indices = np.array_split(np.arange(image_count), math.ceil(image_count / MAX_BLOCK_SIZE))
    blocks = [
        (_GramBlock(ground_truth_features[indices], features_a[indices], features_b[indices]), indices)
        for indices in block_indices
    ]

    def compute_statistic(is_swapped: NDArray[np.bool_]) -> float:
        return sum(block.compute_fid_difference(is_swapped[indices]) for block, indices in blocks) / len(blocks)

    observed = compute_statistic(np.zeros(image_count, bool))
    permutations = list(np.random.default_rng(SEED).random((permutation_count, image_count)) < 0.5)
    null_statistics = map_in_parallel(compute_statistic, permutations, stage="Testing FID", workers=get_worker_count())
    tolerance = _RELATIVE_TOLERANCE * float(ground_truth_features.var(axis=0).sum())
    extreme_count = int(np.count_nonzero(np.abs(list(null_statistics)) >= abs(observed) - tolerance))
    return observed, (1 + extreme_count) / (1 + permutation_count)
