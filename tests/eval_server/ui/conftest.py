import pytest

from tests.helpers.browser import open_browser_context


@pytest.fixture
def open_tab(chromium):
    with open_browser_context(chromium) as open_tab:
        yield open_tab
