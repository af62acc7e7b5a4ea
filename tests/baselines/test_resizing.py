"""The size of each network's input, and how its output returns to the photo's size."""

from types import SimpleNamespace

import numpy as np
import pytest

from tests.baselines.seeded_weights import import_method

PHOTO_LEVEL, OUTPUT_LEVEL = 200, 77


def run_with_fake_network(name, mask):
    """Run a method on a uniform photo with a zeroed hole. Return its output and the fake network's inputs."""
    call = SimpleNamespace()

    def fill_uniformly(image, network_mask, *noise_maps):
        call.network_image, call.network_mask = image, network_mask
        return np.full_like(image, OUTPUT_LEVEL)

    photo = np.where(mask[..., None], np.uint8(0), np.uint8([PHOTO_LEVEL] * 3))
    call.output = import_method(name).inpaint(fill_uniformly, photo, mask)
    assert call.output.shape == photo.shape
    return call


def make_central_mask(width, height):
    mask = np.zeros((height, width), bool)
    mask[height // 3 : height // 2 + 1, width // 3 : width // 2 + 1] = True
    return mask


@pytest.mark.parametrize(
    ("name", "photo_size", "expected_size"),
    [
        ("lama", (342, 228), (344, 232)),
        ("lama", (1920, 1080), (1920, 1080)),
        ("lama", (4000, 3000), (1664, 1248)),
        ("lama", (3, 2), (16, 16)),
        ("crfill", (342, 228), (344, 232)),
        ("deepfill_v2", (342, 228), (336, 224)),
        ("deepfill_v2", (3000, 4000), (888, 1184)),
        ("rn", (342, 228), (344, 228)),
        ("rn", (400_000, 2), (129_600, 16)),
        ("migan", (4000, 3000), (512, 512)),
        ("migan", (2000, 2), (512, 512)),
        ("tfill_coarse", (342, 228), (768, 512)),
        ("tfill_refined", (4000, 3000), (672, 512)),
        ("tfill_refined", (4096, 64), (8192, 128)),
    ],
)
def test_network_input_size(name, photo_size, expected_size):
    call = run_with_fake_network(name, make_central_mask(*photo_size))
    assert call.network_image.shape[1::-1] == call.network_mask.shape[::-1] == expected_size


def test_deepfill_pads_an_axis_on_which_cropping_would_remove_hole_pixels():
    mask = make_central_mask(342, 228)
    mask[5, -1] = True
    call = run_with_fake_network("deepfill_v2", mask)
    assert call.network_image.shape == (224, 344, 3)
    assert (call.output[mask] == OUTPUT_LEVEL).all()


def test_padding_repeats_the_edge_pixel():
    mask = np.zeros((16, 21), bool)
    mask[0, -1] = True
    assert run_with_fake_network("lama", mask).network_mask[0, 19:].tolist() == [False, True, True, False, False]


def make_large_mask():
    mask = make_central_mask(2400, 1800)
    mask[:, 2001] = True
    return mask


# The centre of column 2001 of 2400, at the widths 1662 (before padding), 512 and 672.
@pytest.mark.parametrize(("name", "expected_column"), [("lama", 1386), ("migan", 426), ("tfill_coarse", 560)])
def test_downscaling_preserves_a_hole_that_is_one_pixel_wide(name, expected_column):
    network_mask = run_with_fake_network(name, make_large_mask()).network_mask
    assert np.flatnonzero(network_mask.all(axis=0)).tolist() == [expected_column]


@pytest.mark.parametrize("name", ["lama", "migan", "tfill_coarse"])
def test_downscaling_does_not_darken_the_boundary_of_the_hole(name):
    assert (run_with_fake_network(name, make_large_mask()).network_image == PHOTO_LEVEL).all()
