"""The Fréchet distance between two sets of features."""

import numpy as np
from numpy.typing import NDArray

type Features = NDArray[np.floating]
"""One feature vector per image, of shape (image_count, feature_count)."""


def compute_frechet_distance(ground_truth_features: Features, output_features: Features) -> float:
    """Compute the Fréchet distance between Gaussians fitted to two feature sets. On Inception features, this is FID.

    With the covariances factored as XᵀX and YᵀY, the trace of √(XᵀX YᵀY) is the nuclear norm of XYᵀ. That matrix has
    at most one row per image, whereas the usual matrix square root always operates on 2048 × 2048.

    Args:
        ground_truth_features: Shape (image_count, feature_count), with `image_count` >= 2.
        output_features: Likewise, with the same `feature_count`.

    Returns:
        The distance, which is non-negative, and 0 for identical sets.
    """
    ground_truth_mean, ground_truth_factor = _compute_mean_and_covariance_factor(ground_truth_features)
    output_mean, output_factor = _compute_mean_and_covariance_factor(output_features)
    mean_term = np.square(ground_truth_mean - output_mean).sum()
    covariance_traces = np.vdot(ground_truth_factor, ground_truth_factor) + np.vdot(output_factor, output_factor)
    cross_term = compute_nuclear_norm(ground_truth_factor @ output_factor.T)
    return max(0.0, float(mean_term + covariance_traces - 2 * cross_term))


def compute_nuclear_norm(matrix: NDArray[np.float64]) -> float:
    """Return the sum of the singular values of the 2-D `matrix`.

    In float64, the eigenvalues of its Gram matrix give seven correct digits in a third of the time of an SVD.
    """
    return float(np.sqrt(np.linalg.eigvalsh(matrix @ matrix.T).clip(0)).sum())


def _compute_mean_and_covariance_factor(features: Features) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the mean, and X with at most `feature_count` rows such that XᵀX is the sample covariance."""
    mean = features.mean(axis=0, dtype=np.float64)
    factor = (features - mean) / np.sqrt(len(features) - 1)
    if len(factor) > factor.shape[1]:
        factor = np.linalg.qr(factor, mode="r")
    return mean, factor
