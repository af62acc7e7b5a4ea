"""Seeded simulations of the intervals' coverage and false positive rate."""

import numpy as np
import pytest

from dpd300.metrics.bootstrap import compute_mean_intervals, contains_zero


@pytest.fixture
def mixed_series():
    """A random series, a constant one, and one that is constant except for one value."""
    return np.vstack([np.random.default_rng(3).random(30), np.full(30, 100.0), np.eye(30)[0]])


@pytest.mark.parametrize("image_count", [10, 40, 310])
def test_coverage_of_a_skewed_mean_is_95_percent(image_count):
    lower, upper = compute_mean_intervals(np.random.default_rng(1).gamma(4, 5, (2000, image_count))).T
    assert np.mean((lower <= 20) & (upper >= 20)) == pytest.approx(0.95, abs=0.017)


@pytest.mark.parametrize("image_count", [10, 40, 310])
def test_false_positive_rate_between_equal_methods_is_5_percent(image_count):
    differences = np.random.default_rng(2).standard_t(8, (2000, image_count))
    is_significant = [not contains_zero(interval) for interval in compute_mean_intervals(differences)]
    assert np.mean(is_significant) == pytest.approx(0.05, abs=0.017)


def test_an_interval_is_deterministic_and_independent_of_other_series(mixed_series):
    expected = compute_mean_intervals(mixed_series[:1])[0]
    np.testing.assert_allclose(compute_mean_intervals(mixed_series)[0], expected, rtol=1e-12)


def test_zero_variance_resamples_give_bounds_within_the_series_range(mixed_series):
    assert compute_mean_intervals(mixed_series)[1:].tolist() == [[100, 100], [0, 1]]
