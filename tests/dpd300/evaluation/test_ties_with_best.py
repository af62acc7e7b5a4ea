import numpy as np
import pytest

from dpd300.evaluation.comparison import find_ties_with_best


@pytest.fixture
def scores_by_entry():
    """Below the best, one entry has a small, constant deficit and the other a larger, noisy one."""
    rng = np.random.default_rng(7)
    best_psnrs, noise = rng.normal(25, 5, 100), rng.normal(0, 3, 100)
    psnrs_by_entry = {
        "best": best_psnrs,
        "constant": best_psnrs - 0.05,
        "noisy": best_psnrs + noise - noise.mean() - 0.2,
    }
    return {name: {"psnr": psnrs, "lpips": -psnrs} for name, psnrs in psnrs_by_entry.items()}


@pytest.mark.parametrize("metric_key", ["psnr", "lpips"])
def test_a_noisy_deficit_ties_with_the_best_and_a_constant_one_does_not(scores_by_entry, metric_key):
    assert find_ties_with_best(scores_by_entry, metric_key, range(100)) == {"best", "noisy"}


def test_a_slice_under_10_images_has_no_ties(scores_by_entry):
    assert find_ties_with_best(scores_by_entry, "psnr", range(9)) == set()
