"""Bootstrap confidence intervals for a mean over images."""

import numpy as np
from numpy.typing import NDArray

from dpd300.protocol import CONFIDENCE

RESAMPLE_COUNT = 2000
SEED = 0
_RESAMPLES_PER_BATCH = 250


def compute_mean_intervals(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Compute the symmetric studentised bootstrap interval of each series' mean, at the level `CONFIDENCE`.

    The percentile bootstrap is too narrow for small, skewed slices. All series use the same seeded resamples, so an
    interval does not depend on the other rows of `values`.

    Args:
        values: Finite per-image values, of shape (series_count, image_count).

    Returns:
        The lower and upper bounds, of shape (series_count, 2), clipped to the range of each series.
    """
    image_count = values.shape[1]
    means = values.mean(axis=1, keepdims=True)
    centered = values - means
    rng = np.random.default_rng(SEED)
    squared_t_statistics = []
    for _ in range(RESAMPLE_COUNT // _RESAMPLES_PER_BATCH):
        resamples = rng.integers(image_count, size=(_RESAMPLES_PER_BATCH, image_count))
        weights = np.stack([np.bincount(indices, minlength=image_count) for indices in resamples], axis=1) / image_count
        squared_means = np.square(centered @ weights)
        variances = np.square(centered) @ weights - squared_means
        # A constant resample has zero variance. The floor makes its statistic very large but finite.
        squared_t_statistics.append(squared_means / np.maximum(variances, 1e-12 * squared_means + np.finfo(float).tiny))
    half_widths = np.sqrt(np.quantile(np.hstack(squared_t_statistics), CONFIDENCE, axis=1)) * centered.std(axis=1)
    bounds = means + np.outer(half_widths, (-1, 1))
    return np.asarray(bounds.clip(values.min(axis=1, keepdims=True), values.max(axis=1, keepdims=True)))


def contains_zero(interval: NDArray[np.float64]) -> bool:
    """Return whether the closed `interval`, a (lower, upper) pair, contains 0."""
    return bool(interval[0] <= 0 <= interval[1])
