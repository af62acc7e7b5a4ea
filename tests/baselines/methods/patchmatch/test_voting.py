import numpy as np

from baselines.methods.patchmatch.features import CHANNEL_COUNT
from baselines.methods.patchmatch.field import PATCH_SIZE
from baselines.methods.patchmatch.voting import vote_pixels
from tests.baselines.methods.patchmatch.helpers import make_hole, make_noise, make_origin_field


def test_vote_is_the_weighted_mean_of_the_source_pixels():
    features = make_noise(20, 20, CHANNEL_COUNT)
    hole = make_hole(features.shape, np.s_[12, 13])
    field = make_origin_field(hole, stride=1)
    field.distances[:] = np.arange(1, PATCH_SIZE**2 + 1)
    patch_coordinates = (12, 13) - field.targets
    weights = np.exp(-((patch_coordinates - (PATCH_SIZE - 1) / 2) ** 2).sum(axis=1) / 8)
    weights /= field.distances / field.distances.mean() + 0.01
    expected = features.copy()
    expected[hole] = np.average(features[*patch_coordinates.T], axis=0, weights=weights).round()
    vote_pixels(features, field, hole, sigma=2.0)
    np.testing.assert_array_equal(features, expected)
