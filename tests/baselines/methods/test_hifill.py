"""HiFill's preprocessing and postprocessing, with a fake graph."""

import numpy as np
import pytest

import baselines
from dpd300.errors import BenchmarkError
from tests.baselines.seeded_weights import FAKE_HIFILL_BGR, encode_fake_hifill_graph

FAKE_HIFILL_RGB = np.array(FAKE_HIFILL_BGR[::-1])
TILE_SIZE = 96


def load_with_fake_graph(directory, attention):
    (directory / "hifill.pb").write_bytes(encode_fake_hifill_graph(attention))
    return baselines.load("hifill", weights=directory)


def get_tile(image, row, column):
    return image[row * TILE_SIZE : (row + 1) * TILE_SIZE, column * TILE_SIZE : (column + 1) * TILE_SIZE]


@pytest.fixture(scope="module")
def uniform_photo_hole(tmp_path_factory):
    """The output in the hole of a photo whose pixels are all 120."""
    inpaint, mask = load_with_fake_graph(tmp_path_factory.mktemp("hifill"), np.eye(1024)), np.zeros((300, 400), bool)
    mask[100:200, 150:300] = True
    return inpaint(np.full((300, 400, 3), 120, np.uint8), mask)[100:200, 150:300]


def test_hole_gets_the_color_of_the_graph(uniform_photo_hole):
    assert abs(uniform_photo_hole[3:-3, 3:-3] - FAKE_HIFILL_RGB).max() <= 1


def test_boundary_blends_with_the_photo_instead_of_the_zeroed_hole(uniform_photo_hole):
    assert uniform_photo_hole[..., 0].min() >= 119


def test_residuals_are_copied_from_the_tiles_that_attention_selects(tmp_path):
    """Stripes of period 2 cancel in the means of 6×6 blocks, so they are entirely residual."""
    stripes = np.tile([20, -20], (TILE_SIZE, TILE_SIZE // 2))
    photo = np.full((3072, 3072, 3), 120, np.uint8)
    get_tile(photo, 2, 5)[..., 0] = 120 + stripes
    get_tile(photo, 30, 0)[..., 1] = 120 + stripes.T
    mask = np.zeros((3072, 3072), bool)
    mask[9 * TILE_SIZE : 12 * TILE_SIZE, 19 * TILE_SIZE : 22 * TILE_SIZE] = True
    attention = np.zeros((32, 32, 32, 32))
    attention[10, 20, 2, 5], attention[10, 20, 30, 0] = 0.75, 0.25

    output = load_with_fake_graph(tmp_path, attention)(photo, mask)

    expected = FAKE_HIFILL_RGB + np.dstack([0.75 * stripes, 0.25 * stripes.T, 0 * stripes])
    assert abs(get_tile(output, 10, 20) - expected).max() <= 1
    assert abs(get_tile(output, 11, 20)[:50] - FAKE_HIFILL_RGB).max() <= 1


def test_invalid_graph_file_is_named(tmp_path):
    (tmp_path / "hifill.pb").write_text("<html>Not found</html>")
    with pytest.raises(BenchmarkError, match=r"hifill\.pb cannot be read as HiFill's frozen graph"):
        baselines.load("hifill", weights=tmp_path)
