import numpy as np

from baselines.methods.patchmatch.blending import compute_seam_differences, solve_screened_poisson
from baselines.methods.patchmatch.features import CHANNEL_COUNT
from tests.baselines.methods.patchmatch.helpers import make_hole, make_origin_field


def test_seam_differences_compare_neighboring_matches_over_their_overlap():
    y, x = np.indices((40, 40))
    features = np.repeat((3 * y + 2 * x).astype(np.uint8)[..., None], CHANNEL_COUNT, axis=2)
    field = make_origin_field(make_hole(features.shape, np.s_[20:30, 20:30]), stride=3)
    # Every target copies the same patch of a linear ramp, so it differs from its neighbour by −stride × slope.
    expected = np.where(field.targets > field.targets.min(axis=0), (-9, -6), 0)
    np.testing.assert_array_equal(compute_seam_differences(features, field), np.stack([expected] * 3, axis=2))


def test_screened_poisson_solution_cancels_the_color_offset_of_a_region():
    color_offsets = np.zeros((30, 40, 3), np.float32)
    color_offsets[10:16, 12:25] = (10, -5, 0)
    differences = np.stack([np.diff(color_offsets, axis=axis, prepend=0) for axis in (0, 1)], axis=2)
    grid_coordinates = np.argwhere(np.ones((30, 40)))
    shifts = solve_screened_poisson(grid_coordinates, differences[*grid_coordinates.T], decay_length=100)
    assert np.abs(shifts + color_offsets[*grid_coordinates.T]).max() < 0.2
