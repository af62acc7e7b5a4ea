import numpy as np
import pytest
from scipy.ndimage import binary_dilation
from skimage.morphology import disk

from dpd300.errors import BenchmarkError
from dpd300.triplet import Triplet, dilate_mask


@pytest.mark.parametrize("radius", [0, 1, 2, 5, 13])
def test_dilation_equals_scipys_with_a_disc(radius):
    mask = np.random.default_rng(radius).random((70, 90)) < 0.001
    assert np.array_equal(dilate_mask(mask, radius), binary_dilation(mask, disk(radius)))


def test_an_empty_mask_stays_empty():
    assert not dilate_mask(np.zeros((20, 30), bool), 10**9).any()


def test_a_negative_radius_is_rejected():
    with pytest.raises(BenchmarkError, match="must be >= 0, got -1"):
        dilate_mask(np.eye(5, dtype=bool), -1)


@pytest.mark.parametrize(("mask_shape", "ground_truth_shape"), [((6, 4), (4, 6, 3)), ((4, 6), (6, 4, 3))])
def test_a_triplet_with_different_shapes_is_rejected(mask_shape, ground_truth_shape):
    with pytest.raises(BenchmarkError, match=r"have the shapes \(4, 6, 3\)"):
        Triplet(np.zeros((4, 6, 3), np.uint8), np.zeros(mask_shape, bool), np.zeros(ground_truth_shape, np.uint8))
