import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from baselines.methods.patchmatch.field import PATCH_SIZE, find_source_patches
from tests.baselines.methods.patchmatch.helpers import make_noise


def test_source_patches_are_the_windows_with_no_hole_pixel():
    hole = make_noise(30, 41) < 5
    expected = ~sliding_window_view(hole, (PATCH_SIZE, PATCH_SIZE)).any(axis=(2, 3))
    np.testing.assert_array_equal(find_source_patches(hole), expected)
