"""Edge cases of the methods whose kernels check no array bounds."""

import numpy as np
import pytest

import baselines
from baselines.methods import ct, ebii, patchmatch
from dpd300.errors import BenchmarkError
from tests.helpers.files import make_texture

METHODS = {"ct": ct.inpaint, "ebii": ebii.inpaint, "patchmatch": patchmatch.inpaint}

pytestmark = pytest.mark.parametrize("method_name", METHODS)


@pytest.mark.parametrize(("height", "width"), [(1, 2), (2, 1), (1, 40), (3, 3), (30, 45)])
@pytest.mark.parametrize("corner_index", [0, -1])
def test_single_known_pixel_gives_a_constant_image(method_name, height, width, corner_index):
    image, mask = make_texture(4, width, height), np.ones((height, width), bool)
    mask[corner_index, corner_index] = False
    expected = np.broadcast_to(image[corner_index, corner_index], image.shape)
    np.testing.assert_array_equal(METHODS[method_name](image, mask), expected)


def test_read_only_strided_arrays_give_the_same_output_as_contiguous_ones(method_name):
    inpaint = METHODS[method_name]
    image = np.asfortranarray(make_texture(5))[::-1, ::2]
    mask = np.asfortranarray(make_texture(6)[..., 0] > 190)[::-1, ::2]
    image.flags.writeable = mask.flags.writeable = False
    np.testing.assert_array_equal(inpaint(image, mask), inpaint(image.copy(), mask.copy()))


def test_output_is_independent_of_the_values_in_the_hole(method_name):
    inpaint = METHODS[method_name]
    image, mask = make_texture(5), make_texture(6)[..., 0] > 190
    np.testing.assert_array_equal(inpaint(image, mask), inpaint(image * ~mask[..., None], mask))


def test_empty_mask_returns_the_image_unchanged(method_name):
    output = METHODS[method_name](make_texture(7, 9, 8), np.zeros((8, 9), bool))
    np.testing.assert_array_equal(output, make_texture(7, 9, 8))


def test_mask_with_no_known_pixel_is_rejected(method_name):
    inpaint = baselines.load(method_name)
    with pytest.raises(BenchmarkError, match="mask covers the whole photo"):
        inpaint(make_texture(7, 9, 8), np.ones((8, 9), bool))
