import errno
import shutil
from contextlib import ExitStack

import pytest

from eval_server import json_models, limits
from eval_server.errors import DiskFullError, InvalidInputError, RateLimitError
from tests.eval_server.workers.crashing_jobs import VALIDATION_MARKER


def test_an_upload_that_crashes_the_decoder_is_rejected_and_the_next_is_accepted(service, submit):
    with pytest.raises(InvalidInputError, match="Decoding the upload crashed"):
        submit(0, VALIDATION_MARKER)
    entry_id = submit(0)
    assert [entry.id for entry in service.store.list_entries()] == [entry_id]


def test_an_upload_larger_than_the_free_space_gets_no_slot(service, home):
    with (
        pytest.raises(DiskFullError, match="disk is full"),
        service.uploads.reserve_slot(shutil.disk_usage(home).total),
    ):
        pass


def test_a_failed_write_leaves_no_file(submit, home, monkeypatch):
    def fail_to_write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(json_models, "write_atomically", fail_to_write)
    with pytest.raises(OSError, match="No space"):
        submit(0)
    assert list(next(home.glob(".dpd300/*/submissions")).iterdir()) == []


def test_a_full_queue_gives_no_slot(service, submit, monkeypatch):
    monkeypatch.setattr(limits, "MAX_QUEUE_LENGTH", 1)
    submit(0)
    with pytest.raises(RateLimitError, match="waiting to be scored"), service.uploads.reserve_slot(1):
        pass


def test_concurrent_uploads_are_limited_until_one_ends(service):
    with ExitStack() as stack:
        for _ in range(15):
            stack.enter_context(service.uploads.reserve_slot(1))
        with service.uploads.reserve_slot(1), pytest.raises(RateLimitError, match="16 uploads are in progress"):
            stack.enter_context(service.uploads.reserve_slot(1))
        stack.enter_context(service.uploads.reserve_slot(1))
