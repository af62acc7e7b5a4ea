import errno
import os
import threading

import pytest

from dpd300.workspace import Workspace, WorkspaceBusyError


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.mark.parametrize("timeout", [0, 0.1])
def test_a_held_lock_raises_after_the_timeout(timeout, workspace):
    with workspace.acquire_lock(), pytest.raises(WorkspaceBusyError), workspace.acquire_lock(timeout=timeout):
        pass


def test_a_lock_that_is_released_within_the_timeout_is_acquired(workspace):
    events = []

    def record_acquisition():
        with workspace.acquire_lock(timeout=30):
            events.append("acquired")

    with workspace.acquire_lock():
        (thread := threading.Thread(target=record_acquisition)).start()
        thread.join(0.2)
        events.append("released")
    thread.join()
    assert events == ["released", "acquired"]


def test_a_workspace_that_another_uid_owns_can_be_locked(workspace, monkeypatch):
    def deny_chmod(*_, **__):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    for name in ("chmod", "fchmod"):
        monkeypatch.setattr(os, name, deny_chmod)
    with workspace.acquire_lock():
        assert (workspace.private_root / ".gitignore").read_text() == "*\n"


@pytest.mark.parametrize("directory", ["dpd300", "dpd300/data", ".dpd300/0123", ".dpd300/0123/features/4567"])
def test_the_lock_deletes_the_temporary_files_of_a_killed_build(directory, workspace):
    path = workspace.home / directory / ".0123456789abcdef.partial.parquet"
    path.parent.mkdir(parents=True)
    path.touch()
    with workspace.acquire_lock():
        assert not path.exists()
