import cv2
import numpy as np
import pytest
from PIL import Image, ImageFilter

from tests.dpd300.synthesis.factories import SCENE_PATHS, find_changed_pixels, make_cutout, make_triplet
from tests.helpers.files import make_texture

CUTOUT_BOX = (20, 20, 180, 180)


@pytest.fixture
def scene():
    return Image.open(SCENE_PATHS[0]).convert("RGB")


def erode_mask(mask, kernel_side):
    return cv2.erode(mask.astype(np.uint8), np.ones((kernel_side, kernel_side), np.uint8)) > 0


def compose_photo(scene, cutout):
    """Return the photo, and a mask of the intruder's interior."""
    triplet = make_triplet(np.asarray(scene), cutout)
    return triplet.photo, erode_mask(triplet.mask, 41)


@pytest.mark.parametrize("alpha", [255, 150])
def test_the_photo_is_independent_of_the_occluded_pixels(tmp_path, alpha):
    cutout, scene = make_cutout(tmp_path, CUTOUT_BOX, alpha=alpha, is_ellipse=True), make_texture(5, 400, 300)
    triplet = make_triplet(scene, cutout)
    is_occluded = erode_mask(find_changed_pixels(triplet), 21)
    assert is_occluded.sum() > 0.5 * triplet.mask.sum()
    modified_scene = np.where(is_occluded[..., None], 255 - scene, scene)
    np.testing.assert_array_equal(make_triplet(modified_scene, cutout).photo, triplet.photo)


def test_a_gray_intruder_takes_the_tint_of_the_scene(tmp_path, scene):
    orange_scene = (np.asarray(scene) * (1, 0.7, 0.4)).astype(np.uint8)
    photo, interior = compose_photo(orange_scene, make_cutout(tmp_path, CUTOUT_BOX, color=(150, 150, 150)))
    red, _, blue = photo[interior].mean(axis=0)
    assert red > blue + 25


def test_an_intruder_in_a_grayscale_scene_is_desaturated(tmp_path, scene):
    photo, interior = compose_photo(scene.convert("L").convert("RGB"), make_cutout(tmp_path, CUTOUT_BOX))
    assert np.ptp(photo[interior], axis=1).max() == 0


def test_an_intruder_in_a_blurred_scene_is_blurred(tmp_path, scene):
    cutout = make_cutout(tmp_path, CUTOUT_BOX)

    def measure_intruder_sharpness(background):
        photo, interior = compose_photo(background, cutout)
        return cv2.Laplacian(photo, cv2.CV_32F)[interior].std()

    blurred_scene = scene.filter(ImageFilter.GaussianBlur(4))
    assert measure_intruder_sharpness(blurred_scene) < measure_intruder_sharpness(scene) / 2
