from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from baselines.methods import fm
from baselines.methods.patchmatch import inpaint, search, voting
from baselines.methods.patchmatch.field import PATCH_SIZE
from tests.baselines.methods.patchmatch.helpers import make_hole, make_noise, zero_hole

SEEDS = [0, 1, -1, 2**64, -(2**200)]


def compute_texture_energy(image, region):
    return np.abs(cv2.Laplacian(image, cv2.CV_32F))[region].mean()


def inpaint_noise(seed):
    image = make_noise(80, 80, 3)
    return inpaint(image, make_hole(image.shape, np.s_[20:55, 25:60]), seed=seed).tobytes()


def make_read_only_strided_case():
    image = make_noise(100, 50, 3)[::2, ::-1].swapaxes(0, 1)
    hole = make_hole(image.shape, np.s_[10:30, 15:28]).T
    image.flags.writeable = hole.flags.writeable = False
    return image, hole


@pytest.fixture(scope="module")
def random_cases():
    """100 tuples of image, hole and output, with random sizes and holes."""
    rng, cases = np.random.default_rng(0), []
    for _ in range(100):
        image = make_noise(*rng.integers(2, 90, 2), 3)
        smooth_noise = cv2.resize(rng.random(rng.integers(1, 9, 2)), image.shape[1::-1])
        hole = (smooth_noise > rng.random()) | (rng.random(smooth_noise.shape) < rng.choice([0, 0.02]))
        hole[0, 0] = False
        cases.append((image, hole, inpaint(image, hole)))
    return cases


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("pattern", ["horizontal stripes", "vertical stripes", "checkerboard", "tiles"])
def test_periodic_texture_is_restored_exactly(pattern, seed):
    y, x = np.indices((96, 128))
    palette_indices = {
        "horizontal stripes": y // 5 % 2,
        "vertical stripes": x // 5 % 2,
        "checkerboard": (y // 8 + x // 8) % 2,
        "tiles": y // 4 % 4 * 4 + x // 4 % 4,
    }[pattern]
    image = make_noise(16, 3)[palette_indices]
    hole = make_hole(image.shape, np.s_[35:57, 51:75])
    np.testing.assert_array_equal(inpaint(zero_hole(image, hole), hole, seed=seed), image)


def test_horizontal_edge_is_continued_across_a_wide_hole():
    image = make_noise(120, 200, 3) // 16
    image[:57] += 200
    hole = make_hole(image.shape, np.s_[25:100, 50:150])
    np.testing.assert_array_equal(inpaint(zero_hole(image, hole), hole) > 128, image > 128)


def test_ramp_is_continued_smoothly_through_colors_that_no_source_patch_has():
    image = np.broadcast_to(np.arange(60, 180, dtype=np.uint8)[:, None], (60, 120, 3))
    hole = make_hole(image.shape, np.s_[:, 52:68])
    output = inpaint(zero_hole(image, hole), hole).astype(int)
    assert np.abs(output - image).max() <= 6
    assert np.abs(np.diff(output, axis=1)).max() <= 4


@pytest.mark.parametrize("size", [160, 2040], ids=["search at every level", "no search at the finest level"])
def test_texture_energy_is_preserved_where_fm_loses_it(size):
    image = 96 + make_noise(size, size, 3) // 4
    hole = make_hole(image.shape, np.s_[size // 4 : -size // 4, size // 4 : -size // 4])
    known_energy = compute_texture_energy(image, ~hole)
    assert 0.7 < compute_texture_energy(inpaint(zero_hole(image, hole), hole), hole) / known_energy < 1.1
    assert compute_texture_energy(fm.inpaint(zero_hole(image, hole), hole), hole) / known_energy < 0.3


def test_texture_is_not_replaced_by_a_smooth_region_of_the_same_color():
    image = np.full((160, 240, 3), 128, np.uint8)
    image[:, :130] = 96 + make_noise(160, 130, 1) // 4
    hole = make_hole(image.shape, np.s_[45:115, 40:110])
    output = inpaint(zero_hole(image, hole), hole)
    assert 0.7 < compute_texture_energy(output, hole) / compute_texture_energy(image, hole) < 1.1


@pytest.mark.parametrize(
    "hole",
    [
        pytest.param(make_hole((1, 2), np.s_[0, 0]), id="1x2"),
        pytest.param(make_hole((5, 300), np.s_[:, 100:200]), id="height below the patch size"),
        pytest.param(make_hole((PATCH_SIZE, 90), np.s_[:, 40:50]), id="height equal to the patch size"),
        pytest.param(make_hole((41, 53), np.s_[20, 20]), id="one pixel"),
        pytest.param(make_hole((41, 53), np.s_[:9, :9], np.s_[-1, -1], np.s_[20:, 30:35]), id="several at the border"),
        pytest.param(~make_hole((41, 53), np.s_[40, 7]), id="one known pixel"),
        pytest.param(~make_hole((141, 153), np.s_[:9, -9:]), id="one known corner"),
        pytest.param(make_noise(60, 60) < 128, id="scattered"),
    ],
)
def test_constant_image_is_restored_exactly(hole):
    image = np.full((*hole.shape, 3), (255, 130, 7), np.uint8)
    np.testing.assert_array_equal(inpaint(zero_hole(image, hole), hole), image)


def test_known_pixels_are_unchanged(random_cases):
    for image, hole, output in random_cases:
        np.testing.assert_array_equal(output[~hole], image[~hole])


def test_output_is_independent_of_the_values_in_the_hole(random_cases):
    for image, hole, output in random_cases:
        np.testing.assert_array_equal(inpaint(zero_hole(image, hole), hole), output)


def test_different_seeds_give_different_outputs():
    assert len(set(map(inpaint_noise, SEEDS))) == len(SEEDS)


def test_concurrent_calls_give_the_same_outputs_as_sequential_ones():
    expected = list(map(inpaint_noise, SEEDS))
    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(inpaint_noise, SEEDS * 2)) == expected * 2


def test_read_only_strided_arrays_give_the_same_output_as_contiguous_ones():
    image, hole = make_read_only_strided_case()
    np.testing.assert_array_equal(inpaint(image, hole), inpaint(image.copy(), hole.copy()))


def test_read_only_strided_arrays_compile_no_additional_kernels():
    image, hole = make_read_only_strided_case()
    inpaint(image, hole)
    inpaint(image.copy(), hole.copy())
    assert len(search._scan_field.signatures) == len(voting._average_votes.signatures) == 1
