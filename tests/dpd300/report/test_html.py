"""The report's page in Chromium, at a phone's width and in dark mode."""

import pytest

from tests.dpd300.report.helpers import SPECIAL_NAMES

VIEWPORT_WIDTH = 375


@pytest.fixture(scope="module")
def requested_urls():
    return []


@pytest.fixture(scope="module")
def page(chromium, special_names_report_directory, requested_urls):
    page = chromium.new_page(viewport={"width": VIEWPORT_WIDTH, "height": 700}, color_scheme="dark")
    page.on("request", lambda request: requested_urls.append(request.url))
    page.goto((special_names_report_directory / "index.html").as_uri())
    return page


def test_entry_names_are_escaped(page):
    assert page.locator("#table1 tbody th").all_inner_texts()[:7] == SPECIAL_NAMES[:7]


def test_the_benchmark_name_is_escaped(page):
    assert page.title() == r"De-photobombing report: </title><i>$\frac$ 数据"


def test_the_best_score_is_bold(page):
    assert page.locator("#table1 tbody tr").first.locator("b").first.inner_text() == "10.00"


def test_a_score_has_its_interval(page):
    intervals = page.locator("#table1 tbody tr").first.locator("small").all_inner_texts()
    assert intervals == ["[-2.00, 3.00]", "[19.00, 22.00]"]


def test_figures_load_without_further_requests(page, requested_urls):
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
    assert requested_urls == [page.url]


def test_the_page_does_not_overflow_the_viewport(page):
    assert page.evaluate("document.documentElement.scrollWidth") == VIEWPORT_WIDTH


def test_text_is_white_in_dark_mode(page):
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(255, 255, 255)"
