import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from dpd300.dataset.sample import make_sample_release
from eval_server.ui.examples import EXAMPLE_IDS
from tests.helpers.browser import download_file
from tests.helpers.files import decode_with_pillow, encode_with_pillow, make_texture

EXIF_ORIENTATION = 0x0112


@pytest.fixture(scope="module")
def example():
    return make_sample_release().triplets[EXAMPLE_IDS[0]]()


@pytest.fixture
def page(local_server, open_tab):
    page = open_tab(local_server, "Try it")
    expect(page.locator("[inert]")).to_have_count(0)
    return page


@pytest.fixture
def example_page(page, example):
    """The first example is open, with its mask cleared."""
    page.click("[data-example='0']")
    expect(page.locator("#mask")).to_have_attribute("width", str(example.mask.shape[1]))
    expect(page.locator("#demo-status")).to_have_text("")
    page.click("#clear")
    return page


def download_first_result(page):
    return decode_with_pillow(download_file(page, page.locator("#results a").first))


def compute_change_iou(output, photo, mask):
    is_changed = (output != photo).any(axis=2)
    return (is_changed & mask).sum() / (is_changed | mask).sum()


def test_brushing_a_rotated_photo_changes_only_the_stroke(page):
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = 6
    photo = encode_with_pillow(make_texture(0, 3000, 1500), "JPEG", exif=exif)
    page.set_input_files("#photo-input", {"name": "phone.jpg", "mimeType": "image/jpeg", "buffer": photo})
    expect(page.locator("#mask")).to_have_attribute("height", "2048")
    box = page.locator("#mask").bounding_box()
    assert box == page.locator("#photo").bounding_box()
    page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + 0.25 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 0.25 * box["height"], steps=5)
    page.mouse.up()
    for method in ("fm", "patchmatch"):
        page.check(f"[name=method][value={method}]")
    page.click("#run")
    expect(page.locator("#results figure b")).to_contain_text(["fm", "patchmatch"])
    upright_photo = np.rot90(Image.open(io.BytesIO(photo)), -1)
    rows, columns = np.nonzero((download_first_result(page) != upright_photo).any(axis=2))
    assert (rows.mean() / 3000, columns.mean() / 1500) == pytest.approx((0.25, 0.3), abs=0.01)
    assert np.ptp(rows) == pytest.approx(36 * 3000 / box["height"], abs=6)


def test_running_with_an_empty_mask_shows_an_error(example_page):
    example_page.click("#run")
    expect(example_page.locator("#demo-status .error-message")).to_contain_text("Nothing is marked")


def test_a_click_selects_the_intruder(example_page, example):
    example_page.check("[value=points]")
    expect(example_page.locator("#demo-status")).to_have_text("Click the intruder.")
    scale = example_page.locator("#mask").bounding_box()["width"] / example.mask.shape[1]
    y, x = np.argwhere(example.mask).mean(axis=0) * scale
    example_page.click("#mask", position={"x": x, "y": y})
    example_page.click("#run")
    assert compute_change_iou(download_first_result(example_page), example.photo, example.mask) > 0.7


def test_a_person_who_is_detected_in_a_large_photo_is_removed(page, example):
    photo, mask = (np.asarray(Image.fromarray(pixels).resize((2400, 1800))) for pixels in (example.photo, example.mask))
    page.set_input_files(
        "#photo-input", {"name": "large.png", "mimeType": "image/png", "buffer": encode_with_pillow(photo)}
    )
    page.click("#find-people")
    expect(page.locator("#demo-status")).to_contain_text("Choose the people")
    page.get_by_label("Person 1", exact=True).click()
    page.click("#run")
    assert compute_change_iou(download_first_result(page), photo, mask) > 0.7
