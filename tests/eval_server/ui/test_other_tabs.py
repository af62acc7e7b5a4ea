"""The Data, Compare and Plots tabs, and the style of the pages."""

import pytest
from playwright.sync_api import expect

from tests.helpers.files import decode_with_pillow


def test_the_gallery_is_filtered_by_category(local_server, open_tab):
    page = open_tab(local_server, "Data")
    expect(page.locator("figure img")).to_have_count(12)
    page.get_by_label("non-human", exact=True).check()
    expect(page.locator("figure img")).to_have_count(2)


def test_a_photo_opens_beside_its_mask_and_the_baselines(local_server, open_tab):
    page = open_tab(local_server, "Data")
    with page.context.expect_page() as new_page:
        page.locator("figure a").first.click()
    expect(new_page.value.locator("figcaption b")).to_have_text(["Photo", "Mask", "fm", "unedited"])


def test_the_best_two_entries_are_compared_with_a_test_of_fid(local_server, open_tab):
    page = open_tab(local_server, "Compare")
    expect(page.get_by_label("B", exact=True)).not_to_have_value("")
    page.click("#compare-button")
    expect(page.get_by_text("p = ").first).to_be_visible()
    expect(page.locator("#verdict")).to_contain_text("Over all 12 ")
    expect(page.locator("h2 bdi")).to_have_text(local_server.list_names(all=True)[:2])


def test_both_plots_and_the_published_scores_are_shown(local_server, open_tab):
    page = open_tab(local_server, "Plots")
    page.wait_for_function("[...document.querySelectorAll('.plot')].filter(plot => plot.naturalWidth).length === 2")
    expect(page.locator("#published-scores")).to_contain_text("36.48")


@pytest.mark.parametrize("path", ["/", "/data/photos/1"])
def test_a_phone_in_dark_mode_gets_a_dark_page_that_fits(local_server, chromium, path):
    with chromium.new_page(viewport={"width": 390, "height": 800}, color_scheme="dark") as page:
        page.goto(local_server.url + path)
        page.wait_for_selector("#leaderboard-table, figure")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert decode_with_pillow(page.screenshot())[:, 3, :3].max() < 60
