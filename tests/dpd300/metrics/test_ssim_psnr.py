import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from dpd300.metrics.ssim_psnr import compute_pixel_scores
from tests.dpd300.metrics.factories import add_noise
from tests.helpers.files import make_texture


@pytest.fixture
def black_image_and_mask():
    """The mask covers 1% of the image."""
    mask = np.zeros((20, 20), bool)
    mask[:2, :2] = True
    return np.zeros((20, 20, 3), np.uint8), mask


@pytest.mark.parametrize("size", [(11, 11), (12, 40), (255, 13), (256, 20), (257, 31), (261, 17), (530, 64)])
def test_ssim_and_psnr_equal_scikit_image(size):
    ground_truth = make_texture(1, *size)
    output, mask = add_noise(ground_truth), np.random.default_rng(2).random(ground_truth.shape[:2]) < 0.3
    settings = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False, "data_range": 255}
    ssim, ssim_map = structural_similarity(ground_truth, output, channel_axis=2, full=True, **settings)
    expected = {
        "ssim": ssim,
        "psnr": peak_signal_noise_ratio(ground_truth, output, data_range=255),
        "hole_psnr": peak_signal_noise_ratio(ground_truth[mask], output[mask], data_range=255),
        "hole_ssim": ssim_map[mask].mean(),
    }
    assert compute_pixel_scores(ground_truth, output, mask)._asdict() == pytest.approx(expected, abs=1e-10)


def test_maximum_error_in_1_percent_of_pixels_gives_20_db_and_0_db_in_the_hole(black_image_and_mask):
    ground_truth, mask = black_image_and_mask
    scores = compute_pixel_scores(ground_truth, np.where(mask[..., None], np.uint8(255), ground_truth), mask)
    assert (scores.psnr, scores.hole_psnr) == pytest.approx((20, 0))


def test_identical_images_score_the_upper_bounds(black_image_and_mask):
    image, mask = black_image_and_mask
    assert compute_pixel_scores(image, image, mask) == pytest.approx((1, 100, 100, 1))


def test_mismatched_shapes_are_rejected_before_the_kernels_index_them(black_image_and_mask):
    image, mask = black_image_and_mask
    with pytest.raises(ValueError, match=r"ground_truth \(20, 20, 3\), output \(19, 20, 3\) and mask \(20, 20\)"):
        compute_pixel_scores(image, image[1:], mask)
