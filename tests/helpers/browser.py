"""Steps on the pages, for Playwright."""

from contextlib import contextmanager

from playwright.sync_api import expect

from tests.helpers.server import TIMEOUT_SECONDS

_TIMEOUT_MILLISECONDS = TIMEOUT_SECONDS * 1000 / 5
expect.set_options(timeout=_TIMEOUT_MILLISECONDS)


@contextmanager
def open_browser_context(chromium):
    """Yield `open_tab(server, tab_name)`. On exit, no script may have failed or contacted another site."""
    context, errors = chromium.new_context(viewport={"width": 1200, "height": 1100}), []
    context.set_default_timeout(_TIMEOUT_MILLISECONDS)

    def open_tab(server, tab_name):
        def check_url(request):
            if not request.url.startswith((server.url, "blob:", "data:")):
                errors.append(request.url)

        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("request", check_url)
        page.goto(server.url)
        select_tab(page, tab_name)
        return page

    yield open_tab
    context.close()
    assert errors == []


def select_tab(page, tab_name):
    page.get_by_role("tab", name=tab_name).click()


def select_option(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def download_file(page, locator):
    with page.expect_download() as download:
        locator.click()
    return download.value.path().read_bytes()


def upload_zip(page, content, name):
    page.set_input_files(
        "#upload [name=file]", {"name": "outputs.zip", "mimeType": "application/zip", "buffer": content}
    )
    page.locator("#upload [name=name]").fill(name)
    page.get_by_role("button", name="Upload and score").click()
