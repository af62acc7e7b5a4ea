from playwright.sync_api import expect

from tests.helpers.browser import download_file, select_tab, upload_zip
from tests.helpers.files import make_enlarged_outputs, make_submission_files, make_zip


def test_the_example_zip_can_be_downloaded(local_server, open_tab):
    page = open_tab(local_server, "Submit")
    assert download_file(page, page.get_by_text("Download an example zip")).startswith(b"PK")


def test_an_invalid_upload_names_the_file_and_a_corrected_one_reaches_the_leaderboard(
    local_server, open_tab, tiny_release
):
    files, name = make_submission_files(tiny_release, 100), "<img src=x> {{7*7}} ${6*7} `x`"
    page = open_tab(local_server, "Submit")
    upload_zip(page, make_zip(files | {"4.png": b"text"}), name)
    expect(page.locator("#upload-status .error-message")).to_contain_text("4.png is not a")
    upload_zip(page, make_zip(files), name)
    expect(page.locator("#upload-status .scores")).to_be_visible()
    select_tab(page, "Leaderboard")
    expect(page.locator("#leaderboard-table .name", has_text="<img")).to_have_text(name)


def test_the_reading_options_are_sent_and_marked_on_the_leaderboard(local_server, open_tab, tiny_release):
    page = open_tab(local_server, "Submit")
    page.get_by_label("Pattern").fill("{id}_out.png")
    page.get_by_label("Resize: stretch").check()
    page.get_by_label("Allow mismatch").check()
    page.get_by_label("Paste: take").select_option("no")
    upload_zip(page, make_zip(make_enlarged_outputs(tiny_release, 102)), "With options")
    expect(page.locator("#upload-status .scores")).to_be_visible()
    select_tab(page, "Leaderboard")
    row = page.locator("#leaderboard-table tr", has_text="With options")
    expect(row.locator(".reading")).to_have_text(["resized", "mismatch allowed"])
