import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from baselines.methods.patchmatch.features import CHANNEL_COUNT
from baselines.methods.patchmatch.field import PATCH_SIZE, find_source_patches
from baselines.methods.patchmatch.search import refine_field
from tests.baselines.methods.patchmatch.helpers import make_hole, make_noise, make_origin_field

HOLE = make_hole((48, 64), np.s_[30:40, 46:56])
SOURCE_MASK = find_source_patches(HOLE)


@pytest.fixture(scope="module")
def features():
    """Noise in which the region around `HOLE` is a noisy copy of the region at the offset (−21, −35)."""
    features = make_noise(*HOLE.shape, CHANNEL_COUNT) // 2
    features[24:46, 40:62] = features[3:25, 5:27] + make_noise(22, 22, CHANNEL_COUNT, seed=1) // 64
    return features


@pytest.fixture(scope="module")
def refined_field(features):
    field, rng = make_origin_field(HOLE, stride=1), np.random.default_rng(0)
    for _ in range(20):
        refine_field(features, SOURCE_MASK, field, rng, search_radius=64, locality_penalty=0.0)
    return field


def test_every_offset_converges_to_the_copied_region(refined_field):
    assert np.unique(refined_field.offsets, axis=0).tolist() == [[-21, -35]]


def test_matches_and_distances_equal_those_of_brute_force(features, refined_field):
    patches = sliding_window_view(features.astype(int), (PATCH_SIZE, PATCH_SIZE), axis=(0, 1))
    matches = zip(refined_field.targets, refined_field.offsets, refined_field.distances, strict=True)
    for target, offset, distance in matches:
        costs = np.where(SOURCE_MASK, ((patches - patches[*target]) ** 2).sum(axis=(2, 3, 4)), np.inf)
        assert tuple(target + offset) == np.unravel_index(costs.argmin(), costs.shape)
        assert distance == costs.min() + 1
