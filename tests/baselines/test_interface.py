"""The input and output conventions, for every registered method."""

from types import SimpleNamespace

import numpy as np
import pytest

import baselines
from baselines import METHODS
from baselines.interface import wrap_method
from dpd300.errors import BenchmarkError
from tests.helpers.files import make_texture

# The photo's (width, height), and the regions of its hole.
CASES = {
    "at the borders": ((67, 64), [np.s_[:9, :11], np.s_[50:, 60:], np.s_[30:34, -1:]]),
    "one pixel": ((64, 64), [np.s_[31, 17]]),
    "several": ((70, 65), [np.s_[10:25, 10:30], np.s_[40:50, 35:60], np.s_[55, 5:30]]),
    "tiny": ((7, 6), [np.s_[2:4, 3:5]]),
    "two pixels": ((2, 1), [np.s_[0, 1]]),
}


def make_inputs(case_name):
    size, regions = CASES[case_name]
    photo, mask = make_texture(3, *size), np.zeros(size[::-1], bool)
    for region in regions:
        mask[region] = True
    photo[mask] = (255, 0, 255)
    return photo, mask


@pytest.fixture(scope="module", params=METHODS)
def method(request):
    return METHODS[request.param]


@pytest.fixture(scope="module")
def inpaint(method, get_seeded_weights):
    return baselines.load(method.name, seed=5, weights=get_seeded_weights(method.name) if method.weights else None)


@pytest.fixture(scope="module")
def calls(inpaint):
    """The arguments and the output of one call for each case."""
    inputs = {case_name: make_inputs(case_name) for case_name in CASES}
    return {
        case_name: SimpleNamespace(photo=photo, mask=mask, output=inpaint(photo, mask))
        for case_name, (photo, mask) in inputs.items()
    }


def test_output_has_the_dtype_and_shape_of_the_photo(calls):
    for case_name, call in calls.items():
        assert (call.output.dtype, call.output.shape) == (np.uint8, call.photo.shape), case_name


def test_known_pixels_are_unchanged(calls):
    for case_name, call in calls.items():
        np.testing.assert_array_equal(call.output[~call.mask], call.photo[~call.mask], case_name)


def test_every_hole_pixel_is_replaced_except_by_unedited(method, calls):
    for case_name, call in calls.items():
        is_unchanged = (call.output[call.mask] == call.photo[call.mask]).all(axis=1)
        assert (is_unchanged == (method.name == "unedited")).all(), case_name


def test_inputs_are_not_modified(calls):
    for case_name, call in calls.items():
        photo, mask = make_inputs(case_name)
        np.testing.assert_array_equal(call.photo, photo, case_name)
        np.testing.assert_array_equal(call.mask, mask, case_name)


def test_output_depends_only_on_the_pixels_that_the_method_may_read(method, inpaint, calls):
    photo, mask = make_inputs("several")
    if not method.reads_masked_pixels:
        photo[mask] = (0, 255, 0)
    np.testing.assert_array_equal(inpaint(photo, mask), calls["several"].output)


def test_empty_mask_returns_the_photo(inpaint):
    photo, mask = make_inputs("several")
    np.testing.assert_array_equal(inpaint(photo, np.zeros_like(mask)), photo)


def test_full_mask_is_rejected(inpaint):
    photo, mask = make_inputs("several")
    with pytest.raises(BenchmarkError, match="covers the whole photo"):
        inpaint(photo, np.ones_like(mask))


def test_output_of_another_size_is_rejected():
    inpaint = wrap_method(lambda image, mask: image[1:], reads_masked_pixels=True)
    with pytest.raises(BenchmarkError, match=r"The method's output.* is 70.64, expected 70.65"):
        inpaint(*make_inputs("several"))
