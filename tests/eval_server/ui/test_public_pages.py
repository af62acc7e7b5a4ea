"""The pages of a public server with a challenge."""

import pytest
from playwright.sync_api import expect

from tests.helpers.browser import select_option, select_tab, upload_zip
from tests.helpers.cli import invite_team, run_cli
from tests.helpers.files import make_submission_zip, make_zip, read_files
from tests.helpers.server import run_server, wait_until


@pytest.fixture(scope="module")
def server(new_home, tmp_path_factory):
    home, rules_path = new_home(), tmp_path_factory.mktemp("rules") / "rules.md"
    rules_path.write_text("No **outside** data. <script>throw 1</script>")
    run_cli(home, "admin", "challenge", "--closes", "2100-01-01T00:00Z", "--rules", rules_path)
    with run_server(home, "--public", "--contact", "<b>chair</b>@example.org") as server:
        yield server


def sign_in(page, key):
    page.locator("[name=key]").fill(key)
    page.get_by_role("button", name="Sign in").click()


@pytest.fixture
def signed_in_page(server, open_tab):
    page = open_tab(server, "Submit")
    sign_in(page, invite_team(server.home, "Browser"))
    expect(page.get_by_text("Signed in as")).to_be_visible()
    return page


def test_the_header_has_the_closing_time(server, open_tab):
    expect(open_tab(server, "Leaderboard").locator("#challenge")).to_contain_text("2100-01-01")


def test_the_rules_are_rendered_as_markdown_without_running_scripts(server, open_tab):
    expect(open_tab(server, "Rules").locator("strong")).to_have_text("outside")


def test_the_rules_name_the_contact(server, open_tab):
    expect(open_tab(server, "Rules").locator("#contact")).to_have_text("<b>chair</b>@example.org")


def test_a_small_slice_has_no_score_and_no_rank(public_server, open_tab, tiny_release):
    public_server.score(make_submission_zip(tiny_release, 103), "Small slice", invite_team(public_server.home, "Slice"))
    page = open_tab(public_server, "Leaderboard")
    select_option(page, "Rank by", "PSNR")
    select_option(page, "Slice", "non-human (n = 2)")
    expect(page.get_by_text("fewer than 5 images")).to_be_visible()
    row = page.locator("#leaderboard-table tr", has_text="Small slice")
    assert set(row.locator(".value").all_inner_texts()) == {row.locator("td").nth(1).inner_text()} == {"–"}


def test_a_visitor_does_not_see_the_photos(server, open_tab):
    expect(open_tab(server, "Data").get_by_text("The photos are for invited teams")).to_be_visible()


def test_an_unknown_key_is_rejected(server, open_tab):
    page = open_tab(server, "Submit")
    sign_in(page, "wrong")
    expect(page.get_by_text("unknown or has been revoked")).to_be_visible()


def test_a_team_sees_the_photos(signed_in_page):
    select_tab(signed_in_page, "Data")
    signed_in_page.wait_for_function("document.querySelector('figure img')?.naturalWidth > 0")


def test_a_team_uploads_its_final_entry_and_withdraws_it(server, signed_in_page, tiny_release):
    upload_zip(signed_in_page, make_zip(read_files(tiny_release / "dataset")), "from the page")
    expect(signed_in_page.locator("#team-entries")).to_contain_text("final entry")
    assert server.list_names() == ["from the page"]
    signed_in_page.get_by_role("button", name="Withdraw").click()
    wait_until(lambda: server.list_names() == [])


def test_signing_out_shows_the_sign_in_form(signed_in_page):
    signed_in_page.get_by_role("button", name="Sign out").click()
    expect(signed_in_page.locator("#sign-in")).to_be_visible()
    expect(signed_in_page.locator("#upload")).to_be_hidden()
