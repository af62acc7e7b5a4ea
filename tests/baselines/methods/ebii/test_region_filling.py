import numpy as np
import pytest

from baselines.methods.ebii import inpaint, region_filling
from baselines.methods.ebii.canvas import MARGIN, PATCH_RADIUS, create_canvas
from baselines.methods.ebii.priority import compute_priority
from baselines.methods.ebii.region_filling import BOUNDED_SEARCH_RADIUS, MAX_EXHAUSTIVE_SEARCH_PIXELS
from dpd300.errors import BenchmarkError
from tests.baselines.methods.ebii.helpers import (
    COLUMNS,
    IMAGES,
    MASK,
    NOISE_IMAGE,
    ROWS,
    as_grid,
    find_source_centers,
    get_patch_slices,
    search_brute_force,
)
from tests.helpers.files import make_texture

PRIORITIES = ["gradient", "tensor"]
PALETTE = np.uint8([[250, 40, 13], [7, 90, 201]])


def inpaint_reference(image, mask, use_tensor):
    """The paper's loop, with every priority recomputed at each iteration."""
    canvas = create_canvas(image, mask)
    output = np.pad(image.transpose(2, 0, 1), ((0, 0), (MARGIN, MARGIN), (MARGIN, MARGIN)))
    hole, confidence = as_grid(canvas, canvas.hole), as_grid(canvas, canvas.confidence)
    while hole.any():
        target_index = max(np.flatnonzero(hole), key=lambda index: compute_priority(canvas, index, use_tensor))
        source_index = search_brute_force(canvas, find_source_centers(mask), target_index)
        target_patch = get_patch_slices(*divmod(target_index, canvas.width))
        source_patch = get_patch_slices(*divmod(source_index, canvas.width))
        for planes in (output, as_grid(canvas, canvas.colors)):
            np.copyto(planes[target_patch], planes[source_patch], where=hole[target_patch])
        # Summed in row-major order, as in the kernel, so that rounding cannot reorder equal priorities.
        confidence[target_patch][hole[target_patch]] = confidence[target_patch].cumsum()[-1] / 81
        as_grid(canvas, canvas.known)[target_patch] |= hole[target_patch]
        hole[target_patch] = False
    return output[:, MARGIN:-MARGIN, MARGIN:-MARGIN].transpose(1, 2, 0)


def make_distant_match_case():
    """An image and a mask whose only exact match is outside the bounded search window."""
    image = make_texture(2, 4 * BOUNDED_SEARCH_RADIUS, 20)
    image[:, -20:] = image[:, :20]
    mask = np.zeros(image.shape[:2], bool)
    mask[8:12, 8:12] = True
    return image, mask


def collect_colors(pixels):
    return set(map(bytes, pixels.reshape(-1, 3)))


@pytest.fixture(params=[0.02, 0.5, 0.98])
def scattered_mask(request):
    return np.random.default_rng(3).random(MASK.shape) < request.param


@pytest.mark.parametrize("image_name", ["smooth", "ties"])
@pytest.mark.parametrize("priority", PRIORITIES)
def test_output_matches_the_reference_implementation(image_name, priority):
    expected = inpaint_reference(IMAGES[image_name], MASK, use_tensor=priority == "tensor")
    np.testing.assert_array_equal(inpaint(IMAGES[image_name], MASK, priority=priority), expected)


@pytest.mark.parametrize("priority", PRIORITIES)
@pytest.mark.parametrize("max_exhaustive_pixels", [0, MAX_EXHAUSTIVE_SEARCH_PIXELS], ids=["bounded", "exhaustive"])
@pytest.mark.parametrize(
    "pattern",
    [COLUMNS // 3, ROWS // 2, (ROWS + COLUMNS) // 4, ROWS // 4 + COLUMNS // 4, ROWS + COLUMNS],
    ids=["vertical stripes", "horizontal stripes", "diagonal stripes", "checkerboard", "fine checkerboard"],
)
def test_periodic_pattern_is_restored_exactly(pattern, max_exhaustive_pixels, priority, monkeypatch):
    monkeypatch.setattr(region_filling, "MAX_EXHAUSTIVE_SEARCH_PIXELS", max_exhaustive_pixels)
    image = PALETTE[pattern % 2]
    np.testing.assert_array_equal(inpaint(image * ~MASK[..., None], MASK, priority=priority), image)


def test_image_at_the_pixel_limit_is_searched_exhaustively(monkeypatch):
    image, mask = make_distant_match_case()
    monkeypatch.setattr(region_filling, "MAX_EXHAUSTIVE_SEARCH_PIXELS", mask.size)
    np.testing.assert_array_equal(inpaint(image, mask), image)


def test_image_above_the_pixel_limit_is_searched_only_within_the_bounded_window(monkeypatch):
    image, mask = make_distant_match_case()
    monkeypatch.setattr(region_filling, "MAX_EXHAUSTIVE_SEARCH_PIXELS", mask.size - 1)
    # The nearest source patches are centred on column 16.
    window = np.s_[:, : 16 + BOUNDED_SEARCH_RADIUS + PATCH_RADIUS + 1]
    window_colors = collect_colors(image[window][~mask[window]])
    assert not collect_colors(image[mask]) <= window_colors
    assert collect_colors(inpaint(image, mask)[mask]) <= window_colors


def test_pattern_is_restored_in_an_image_shorter_than_a_patch():
    image, mask = PALETTE[COLUMNS[:7] % 2], MASK[:7]
    np.testing.assert_array_equal(inpaint(image * ~mask[..., None], mask), image)


def test_scattered_mask_leaves_known_pixels_unchanged(scattered_mask):
    output = inpaint(NOISE_IMAGE, scattered_mask)
    np.testing.assert_array_equal(output[~scattered_mask], NOISE_IMAGE[~scattered_mask])


def test_scattered_mask_is_filled_with_known_colors_only(scattered_mask):
    output = inpaint(NOISE_IMAGE, scattered_mask)
    assert collect_colors(output[scattered_mask]) <= collect_colors(NOISE_IMAGE[~scattered_mask])


def test_unknown_priority_is_rejected():
    with pytest.raises(BenchmarkError, match=r"^ebii: priority must be 'gradient' or 'tensor', got 'edges'$"):
        inpaint(NOISE_IMAGE, MASK, priority="edges")
