import numpy as np

from baselines.methods.patchmatch.interpolation import interpolate_along_axes, interpolate_membrane
from tests.baselines.methods.patchmatch.helpers import make_hole, zero_hole


def test_membrane_between_parallel_boundaries_approximates_a_linear_ramp():
    ramp = np.broadcast_to(np.linspace(0, 100, 64, dtype=np.float32)[:, None], (32, 64, 3))
    hole = make_hole(ramp.shape, np.s_[:, 16:48])
    assert np.abs(interpolate_membrane(zero_hole(ramp, hole), ~hole) - ramp).max() < 3


def test_axis_interpolation_restores_a_plane():
    y, x = np.indices((30, 40))
    plane = (3 * y + 2 * x).astype(np.uint8)[..., None]
    hole = make_hole(plane.shape, np.s_[5:20, 8:30])
    np.testing.assert_allclose(interpolate_along_axes(zero_hole(plane, hole), hole), plane[hole], atol=1e-3)


def test_axis_interpolation_fills_pixels_with_no_known_pixel_in_their_row_or_column():
    hole = ~make_hole((5, 7), np.s_[1, 2])
    values = interpolate_along_axes(zero_hole(np.full((5, 7, 1), 90, np.uint8), hole), hole)
    np.testing.assert_allclose(values, np.full((34, 1), 90), rtol=1e-5)
