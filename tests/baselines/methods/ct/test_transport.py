import cv2
import numpy as np
import pytest

from baselines.methods import ct, fm
from baselines.methods.ct.fast_marching import compute_fill_order
from dpd300.errors import BenchmarkError
from tests.helpers.files import make_texture

ROWS, COLUMNS = np.mgrid[-50:50, -40:40]
GAP = abs(COLUMNS) < 10
EDGE_SLOPES = [0, 0.5, 1, -1]
DARK_LEVEL, BRIGHT_LEVEL = 30, 220


def apply_gaussian(values, sigma):
    size = 2 * round(2 * sigma) + 1
    return cv2.GaussianBlur(values, (size, size), sigma, borderType=cv2.BORDER_CONSTANT)


def inpaint_reference(image, mask, radius, smoothing, sharpness, straighten):
    """The paper's formulas in float64, recomputed over the entire image for each pixel."""
    hole, known = np.pad(mask, 1), np.pad(~mask, 1).astype(float)
    colors = np.pad(image, ((1, 1), (1, 1), (0, 0))) * known[..., None]
    coordinates = np.indices(hole.shape).transpose(1, 2, 0)
    for pixel_index in compute_fill_order(hole, known > 0):
        pixel = divmod(pixel_index, hole.shape[1])
        support = apply_gaussian(known, smoothing)
        smoothed = apply_gaussian(colors, smoothing) / support.clip(1e-30)[..., None]
        gradients = np.stack(np.gradient(smoothed, axis=(0, 1)))
        reliability = known * support.clip(0.5) ** (32 * straighten)
        products = np.einsum("iyxc,jyxc,c,yx->yxij", gradients, gradients, [0.299, 0.587, 0.114], reliability)
        tensor = apply_gaussian(products.reshape(*hole.shape, 4), 1.5 * smoothing)[pixel]
        tensor /= apply_gaussian(reliability, 1.5 * smoothing)[pixel]
        (min_eigenvalue, max_eigenvalue), eigenvectors = np.linalg.eigh(tensor.reshape(2, 2))
        mu = 1 + sharpness * np.exp(-1 / (max_eigenvalue - min_eigenvalue) ** 2)
        distances = np.linalg.norm(coordinates - pixel, axis=-1)
        neighborhood = (known > 0) & (distances <= radius)
        projections = (coordinates[neighborhood] - pixel) @ eigenvectors[:, 1]
        weights = np.exp(-((mu * projections) ** 2) / (2 * radius**2)) / distances[neighborhood]
        colors[pixel], known[pixel] = np.average(colors[neighborhood], axis=0, weights=weights), 1
    return colors[1:-1, 1:-1]


def compute_edge_errors(method, slope):
    """The absolute errors of `method` on a straight edge that crosses `GAP`."""
    image = np.where((slope * COLUMNS < ROWS)[..., None], np.uint8([BRIGHT_LEVEL] * 3), np.uint8([DARK_LEVEL] * 3))
    return abs(method.inpaint(image * ~GAP[..., None], GAP) - image.astype(int))


@pytest.mark.parametrize("contrast", [1, 0.15])
@pytest.mark.parametrize(
    "options",
    [
        {"radius": 5, "smoothing": 2, "sharpness": 25, "straighten": False},
        {"radius": 5, "smoothing": 2, "sharpness": 25, "straighten": True},
        {"radius": 9, "smoothing": 4, "sharpness": 10, "straighten": True},
        {"radius": 1, "smoothing": 0.6, "sharpness": 0, "straighten": False},
    ],
)
def test_output_matches_the_reference_implementation(options, contrast):
    image = (make_texture(1, 48, 36) * contrast).astype(np.uint8)
    mask = np.zeros(image.shape[:2], bool)
    mask[10:19, 20:28] = mask[:4, 22:26] = mask[20, 31] = True
    np.testing.assert_allclose(ct.inpaint(image, mask, **options), inpaint_reference(image, mask, **options), atol=0.55)


@pytest.mark.parametrize("slope", EDGE_SLOPES)
def test_straight_edge_stays_sharp_across_a_gap_where_fm_blurs_it(slope):
    far_from_edge = abs(ROWS - slope * COLUMNS) / np.hypot(1, slope) > 2
    contrast = BRIGHT_LEVEL - DARK_LEVEL
    assert compute_edge_errors(ct, slope)[far_from_edge].max() < contrast / 10
    assert compute_edge_errors(fm, slope)[far_from_edge].max() > contrast / 5


@pytest.mark.parametrize("slope", EDGE_SLOPES)
def test_total_error_on_a_straight_edge_is_under_a_third_of_fm_error(slope):
    assert compute_edge_errors(ct, slope).sum() < compute_edge_errors(fm, slope).sum() / 3


def test_output_stays_within_the_range_of_the_known_values():
    image = np.random.default_rng(0).integers(100, 151, size=(50, 60, 3), dtype=np.uint8)
    mask = np.random.default_rng(1).random(image.shape[:2]) < 0.9
    output = ct.inpaint(image * ~mask[..., None], mask, sharpness=1000)
    assert 100 <= output.min() <= output.max() <= 150


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"radius": 0}, "ct: radius must be >= 1, got 0"),
        ({"radius": np.inf}, "ct: radius must be finite, got inf"),
        ({"smoothing": 0.4}, "ct: smoothing must be >= 0.5, got 0.4"),
        ({"smoothing": np.nan}, "ct: smoothing must be finite, got nan"),
        ({"sharpness": -1}, "ct: sharpness must be >= 0, got -1"),
    ],
)
def test_out_of_range_option_is_rejected(options, expected_message):
    with pytest.raises(BenchmarkError) as error:
        ct.inpaint(make_texture(0, 8, 8), np.eye(8, dtype=bool), **options)
    assert str(error.value) == expected_message
