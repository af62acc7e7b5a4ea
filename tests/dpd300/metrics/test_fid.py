import numpy as np
import pytest
import scipy.linalg
from pytorch_fid import fid_score

from dpd300.metrics.fid import compute_frechet_distance
from tests.dpd300.metrics.factories import make_paired_features


@pytest.mark.parametrize("image_count", [10, 40, 200])
def test_fid_equals_pytorch_fid(image_count, monkeypatch):
    # pytorch-fid passes `disp`, which SciPy has removed.
    sqrtm = scipy.linalg.sqrtm
    monkeypatch.setattr(fid_score.linalg, "sqrtm", lambda matrix, disp=True: (sqrtm(matrix), None))
    feature_sets = make_paired_features(image_count)
    statistics = [*(features.mean(axis=0, dtype=float), np.cov(features, rowvar=False)) for features in feature_sets]
    expected = fid_score.calculate_frechet_distance(*statistics)
    assert compute_frechet_distance(*feature_sets) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("image_count", [10, 40, 200])
def test_fid_of_identical_sets_is_zero_and_never_negative(image_count):
    ground_truth, _ = make_paired_features(image_count)
    assert 0 <= compute_frechet_distance(ground_truth, ground_truth) < 1e-9
