import math

import numpy as np
import pytest
import torch
from torch_fidelity.metric_kid import kernel_poly, mmd2
from torchmetrics.image.kid import poly_mmd

from dpd300.metrics.bootstrap import compute_mean_intervals
from dpd300.metrics.kid import compute_kid_pseudovalues
from tests.dpd300.metrics.factories import make_paired_features, simulate_methods


def compute_overall_pseudovalues(ground_truth, outputs):
    return compute_kid_pseudovalues(ground_truth, outputs, {"all": range(len(ground_truth))})["all"]


@pytest.mark.parametrize("slice_name", ["all", "subset"])
def test_kid_equals_the_u_statistic_of_torch_fidelity(slice_name):
    ground_truth, outputs = make_paired_features(600)
    slices = {"all": list(range(600)), "subset": list(range(5, 600, 7))}
    x, y = ground_truth[slices[slice_name]].astype(float), outputs[slices[slice_name]].astype(float)
    expected = mmd2(kernel_poly(x, x), kernel_poly(x, y), kernel_poly(y, y), mmd_est="u-statistic")
    pseudovalues = compute_kid_pseudovalues(ground_truth, outputs, slices)[slice_name]
    assert pseudovalues.mean() == pytest.approx(expected, rel=1e-9)


def test_kid_has_no_sample_size_bias_unlike_the_unpaired_estimator():
    ground_truth, outputs = make_paired_features(1200)
    subsets = {str(start): list(range(start, start + 12)) for start in range(0, 1200, 12)}
    overall_kid = compute_overall_pseudovalues(ground_truth, outputs).mean()
    subset_kids = [values.mean() for values in compute_kid_pseudovalues(ground_truth, outputs, subsets).values()]
    unpaired_kids = [
        float(poly_mmd(torch.tensor(ground_truth[rows]), torch.tensor(outputs[rows]))) for rows in subsets.values()
    ]
    standard_error = np.std(subset_kids) / math.sqrt(len(subset_kids))
    assert abs(np.mean(subset_kids) - overall_kid) < 3 * standard_error
    assert np.mean(unpaired_kids) < overall_kid - 20 * standard_error


def test_coverage_of_kid_intervals_is_about_95_percent():
    rng = np.random.default_rng(4)
    population_kid = compute_overall_pseudovalues(*simulate_methods(rng, 6000)[:2]).mean()
    pseudovalues = np.array([compute_overall_pseudovalues(*simulate_methods(rng, 150)[:2]) for _ in range(400)])
    lower, upper = compute_mean_intervals(pseudovalues).T
    assert 0.92 <= np.mean((lower <= population_kid) & (population_kid <= upper)) <= 0.99
