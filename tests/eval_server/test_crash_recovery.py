"""The server is killed with SIGKILL at seeded times while a team uploads."""

import os
import random
import signal
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import partial

import httpx

from tests.helpers.cli import invite_team
from tests.helpers.files import make_submission_files, make_zip
from tests.helpers.server import run_server, wait_until

KILL_COUNT = int(os.environ.get("DPD300_TEST_KILLS", "6"))


def test_no_acknowledged_upload_is_lost_duplicated_or_left_unscored(home, tiny_release):
    key, generator = invite_team(home, "Team"), random.Random(0)
    options, acknowledged_ids = ("--public", "--daily-limit", "9999"), []

    def upload_next(server):
        """If an upload gets no response, the next call sends the same one again."""
        index = len(acknowledged_ids)
        files = make_submission_files(tiny_release, index % 256)
        files["1.png"] = make_submission_files(tiny_release, index // 256)["1.png"]
        acknowledged_ids.append(server.upload(make_zip(files), f"upload {index}", key).raise_for_status().json()["id"])

    for _ in range(KILL_COUNT):
        with run_server(home, *options, baselines=["fm"]) as server:
            # `os.kill` does not signal the worker processes, which must then exit by themselves.
            kill_server = partial(generator.choice([os.kill, os.killpg]), server.process.pid, signal.SIGKILL)
            threading.Timer(generator.uniform(0, 6), kill_server).start()
            with suppress(httpx.TransportError):
                while True:
                    upload_next(server)
                    time.sleep(0.7)
            server.process.wait()
    with run_server(home, *options, baselines=["fm"]) as server:
        upload_next(server)
        assert {server.wait_for_result(entry_id)["status"] for entry_id in acknowledged_ids} == {"scored"}
        wait_until(lambda: "fm" in server.list_names())
        expected_names = ["fm", *(f"upload {index}" for index in range(len(acknowledged_ids)))]
        assert Counter(server.list_names(all=True)) == Counter(expected_names)
    assert len(list(home.glob(".dpd300/*/submissions/*"))) == len(acknowledged_ids) + 1
    print(f"{KILL_COUNT} kills, {len(acknowledged_ids)} uploads")
