import numpy as np
import pytest

from dpd300.metrics import permutation_test
from dpd300.metrics.fid import compute_frechet_distance
from dpd300.metrics.permutation_test import run_fid_permutation_test
from dpd300.runtime.parallel import redirect_progress
from tests.dpd300.metrics.factories import simulate_methods


@pytest.fixture
def unequal_methods():
    """Features of 60 images: the ground truth, a better method's outputs and a worse one's."""
    return simulate_methods(np.random.default_rng(6), 60, noise_sigmas=(0.1, 0.6))


def compute_fid_difference(ground_truth, features_a, features_b):
    return compute_frechet_distance(ground_truth, features_a) - compute_frechet_distance(ground_truth, features_b)


def test_false_positive_rate_between_equal_methods_is_5_percent():
    rng = np.random.default_rng(5)
    with redirect_progress(lambda *_: None):
        p_values = [run_fid_permutation_test(*simulate_methods(rng, 20), permutation_count=39)[1] for _ in range(500)]
    assert np.mean(np.array(p_values) <= 0.05) == pytest.approx(0.05, abs=0.025)


def test_the_statistic_is_the_difference_of_the_fids(unequal_methods):
    statistic, _ = run_fid_permutation_test(*unequal_methods)
    assert statistic == pytest.approx(compute_fid_difference(*unequal_methods), abs=1e-5)


def test_a_large_difference_gets_the_minimum_p_value(unequal_methods):
    _, p_value = run_fid_permutation_test(*unequal_methods)
    assert p_value == 1 / 400


def test_identical_methods_get_a_p_value_of_1(unequal_methods):
    ground_truth, features, _ = unequal_methods
    assert run_fid_permutation_test(ground_truth, features, features) == (0, 1)


def test_a_large_slice_is_tested_on_the_mean_over_blocks(unequal_methods, monkeypatch):
    monkeypatch.setattr(permutation_test, "MAX_BLOCK_SIZE", 30)
    block_differences = [
        compute_fid_difference(*(features[rows] for features in unequal_methods)) for rows in np.split(np.arange(60), 2)
    ]
    statistic, _ = run_fid_permutation_test(*unequal_methods)
    assert statistic == pytest.approx(np.mean(block_differences), abs=1e-5)
