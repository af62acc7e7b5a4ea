"""Seconds until each page is usable in Chromium, and the leaderboard's latency while a submission is being scored.

    python benchmarks/pages.py ZIP [--entries 2000] [--photo PHOTO]

Run it in a temporary workspace: it uploads ZIP through the page, and fills the leaderboard with copies of that entry.
"""

import argparse
import http.client
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx
import numpy as np
from playwright.sync_api import Page, sync_playwright
from server_client import run_server, upload_zip, wait_for_result
from timing import print_timing, time_call

from dpd300.workspace import Workspace
from eval_server.storage.event_store import FIRST_EVENT_FILENAME
from eval_server.storage.events import ReceivedEvent

READER_COUNT = 20


def fill_leaderboard(workspace: Workspace, entry_count: int) -> None:
    """Copy a scored entry until `workspace` has `entry_count`. Each copy has its own team, so all are ranked."""
    directory = workspace.get_private_directory(workspace.read_manifest().fingerprint).submissions_directory
    original = next(directory.glob("*/*-scored.json")).parent
    event = ReceivedEvent.read(original / FIRST_EVENT_FILENAME)
    for index in range(len(list(directory.iterdir())), entry_count):
        copy = shutil.copytree(original, directory / f"{index:020}", copy_function=os.link)
        event.model_copy(update={"name": f"entry {index}", "team": f"team {index}"}).write(copy / FIRST_EVENT_FILENAME)


def time_leaderboard_requests(url: httpx.URL, _reader_index: int) -> list[float]:
    """Time 30 consecutive requests to `url`. The readers share the server's cores, so they parse nothing."""
    connection, buffer = http.client.HTTPConnection(url.host, url.port), bytearray(2**20)

    def read_leaderboard() -> None:
        connection.request("GET", "/api/leaderboard")
        response = connection.getresponse()
        while response.readinto(buffer):
            pass
        assert response.status == 200

    return [time_call(read_leaderboard)[0] for _ in range(30)]


def time_click(page: Page, label: str, click_selector: str, ready_selector: str) -> None:
    """Print, under `label`, the time from a click on `click_selector` in `page` until `ready_selector` is visible."""
    start_time = time.perf_counter()
    page.click(click_selector)
    page.wait_for_selector(f"{ready_selector} >> visible=true")
    page.wait_for_function("[...document.images].every(image => image.complete || !image.checkVisibility())")
    print_timing(label, time.perf_counter() - start_time)


def time_page_load(page: Page, label: str, server: httpx.Client) -> None:
    """Print, under `label`, the time until `page` shows the leaderboard of `server`."""
    start_time = time.perf_counter()
    page.goto(str(server.base_url), wait_until="commit")
    page.wait_for_selector("#leaderboard-table")
    print_timing(label, time.perf_counter() - start_time)


def time_upload(page: Page, server: httpx.Client, zip_path: Path) -> None:
    """Time the upload of `zip_path` to `server` through the Submit tab in `page`."""
    page.set_default_timeout(3_600_000)
    page.goto(f"{server.base_url}/?tab=submit")
    page.wait_for_selector("#upload")
    page.set_input_files("#upload [name=file]", zip_path)
    page.fill("#upload [name=name]", f"at {time.time()}")
    label = f"Submit: {zip_path.stat().st_size / 2**20:,.0f} MB, until its scores show"
    time_click(page, label, "#upload button", "#upload-status .scores")


def time_tabs(page: Page) -> None:
    """Time each other tab of the loaded `page`, and finish on Try it."""
    for tab, ready_selector in (("Submit", "#upload"), ("Data", "figure img"), ("Plots", ".plot"), ("Rules", "li")):
        time_click(page, tab, f"role=tab[name='{tab}']", ready_selector)
    time_click(page, "Compare", "role=tab[name='Compare']", "#compare-button")
    page.wait_for_function("document.querySelector('input[aria-label=B]').value")
    time_click(page, "Compare: a verdict, before FID's", "#compare-button", "#verdict")
    print_timing("Compare: then FID's", time_call(lambda: page.wait_for_selector("text=p = ", timeout=600_000))[0])
    time_click(page, "Try it", "role=tab[name='Try it']", "[data-example] img")


def time_demo(page: Page, photo_path: Path) -> None:
    """Time two clicks and two removals on `photo_path` in the Try it tab of `page`."""
    page.wait_for_function("!document.querySelector('[inert]')")
    page.set_input_files("#photo-input", photo_path)
    page.wait_for_function("document.querySelector('#mask').width > 300")
    time_click(page, "Try it: loading SAM and encoding the photo", "[value=points]", "text='Click the intruder.'")
    box = page.locator("#mask").bounding_box()
    assert box is not None
    for ordinal, y_fraction in (("first", 0.7), ("second", 0.9)):
        start_time = time.perf_counter()
        with page.expect_response("**/api/demo/mask"):
            page.click("#mask", position={"x": 0.7 * box["width"], "y": y_fraction * box["height"]})
        page.wait_for_function("!document.querySelector('#demo-status').textContent")
        print_timing(f"Try it: the {ordinal} click on an encoded photo", time.perf_counter() - start_time)
    for ordinal in ("first", "second"):
        page.evaluate("document.querySelector('#results').replaceChildren()")
        time_click(page, f"Try it: the {ordinal} removal", "#run", "#results .after")


def time_while_scoring(page: Page, server: httpx.Client, zip_path: Path) -> None:
    """Time the API and a visit in `page` while `server` scores `zip_path`."""
    entry_id = upload_zip(server, zip_path)
    with ThreadPoolExecutor(READER_COUNT) as pool:
        durations = list(pool.map(partial(time_leaderboard_requests, server.base_url), range(READER_COUNT)))
    print_timing(f"/api/leaderboard, {READER_COUNT} readers, 95th percentile", float(np.quantile(durations, 0.95)))
    time_page_load(page, "Leaderboard, a new visitor while scoring", server)
    print(f"The upload was {server.get(f'/api/submissions/{entry_id}').json()['status']} at the end of those two.")
    wait_for_result(server, entry_id)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("zip_path", type=Path, metavar="ZIP")
    parser.add_argument("--entries", type=int, default=2)
    parser.add_argument("--photo", type=Path, help="to time the demo on")
    options, workspace = parser.parse_args(), Workspace.resolve()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with run_server(workspace.home) as server, browser.new_page() as page:
            time_upload(page, server, options.zip_path)
        fill_leaderboard(workspace, options.entries)
        with run_server(workspace.home) as server:
            with browser.new_page() as page:
                time_page_load(page, "Leaderboard, the first visit after a start", server)
            with browser.new_page() as page:
                time_page_load(page, "Leaderboard, a new visitor", server)
                time_tabs(page)
                if options.photo:
                    time_demo(page, options.photo)
            if options.entries > 2:
                time_while_scoring(browser.new_page(), server, options.zip_path)


if __name__ == "__main__":
    main()
