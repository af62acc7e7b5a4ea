"""`mask` and `find_people`, with the pretrained SAM and DETR."""

import numpy as np
import pytest
from PIL import ExifTags, Image

import dpd300
from dpd300.models import sam
from tests.dpd300.segmentation.factories import make_two_intruder_scene
from tests.helpers.files import decode_with_pillow, encode_with_pillow

PERSON_POINT, BEAR_POINT = (90, 300), (560, 390)


@pytest.fixture(scope="module")
def scene():
    return make_two_intruder_scene()


@pytest.fixture(scope="module")
def person_boxes(scene):
    return dpd300.find_people(scene.photo)


@pytest.fixture
def rotated_photo_path(scene, tmp_path):
    """The photo stored at 512x768, with the EXIF orientation that restores it."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    path = tmp_path / "photo.png"
    path.write_bytes(encode_with_pillow(np.rot90(scene.photo), exif=exif))
    return path


def assert_masks_match(actual, expected):
    recall, iou = actual[expected].mean(), (actual & expected).sum() / (actual | expected).sum()
    assert recall > 0.98
    assert iou > 0.75


def test_a_point_selects_its_object(scene):
    assert_masks_match(dpd300.mask(scene.photo, [BEAR_POINT]), scene.bear_mask)


def test_two_points_select_both_objects(scene):
    assert_masks_match(dpd300.mask(scene.photo, [PERSON_POINT, BEAR_POINT]), scene.person_mask | scene.bear_mask)


def test_a_negative_point_excludes_only_its_side_of_an_object(scene):
    bear_x, y = BEAR_POINT
    negative_x = bear_x - 60
    mask = dpd300.mask(scene.photo, [PERSON_POINT, BEAR_POINT], subtract=[(negative_x, y)])
    assert mask[scene.person_mask].mean() > 0.98
    assert mask[:, bear_x:][scene.bear_mask[:, bear_x:]].mean() > 0.95
    assert not mask[y, negative_x]
    assert mask[:, :negative_x][scene.bear_mask[:, :negative_x]].mean() < 0.5


def test_a_photo_is_encoded_only_once(scene, monkeypatch):
    dpd300.mask(scene.photo, [BEAR_POINT])
    monkeypatch.setattr(sam, "compute_embedding", lambda photo: pytest.fail("the photo was encoded again"))
    assert_masks_match(dpd300.mask(scene.photo.copy(), [PERSON_POINT]), scene.person_mask)


def test_find_people_detects_the_person_and_not_the_bear(person_boxes):
    assert person_boxes == [pytest.approx((0, 92, 270, 512), abs=20)]


def test_a_detected_box_selects_the_person(scene, person_boxes):
    assert_masks_match(dpd300.mask(scene.photo, boxes=person_boxes), scene.person_mask)


def test_the_command_takes_coordinates_after_exif_rotation(scene, rotated_photo_path, cli, tmp_path):
    cli(tmp_path, "mask", rotated_photo_path, "--point", "{},{}".format(*BEAR_POINT), "--out", tmp_path / "mask.png")
    assert_masks_match(decode_with_pillow((tmp_path / "mask.png").read_bytes()) == 255, scene.bear_mask)


def test_the_command_rejects_a_point_outside_the_rotated_photo(rotated_photo_path, cli, tmp_path):
    message = cli(tmp_path, "mask", rotated_photo_path, "--point", "10,600", "--out", tmp_path / "mask.png", fails=True)
    assert "The point 10,600 is outside the 768x512 photo" in message
