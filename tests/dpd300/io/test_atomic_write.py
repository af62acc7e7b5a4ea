import errno
import os
import subprocess
import sys

import pytest

from dpd300.io.atomic_write import create_directory_atomically, replace_atomically, write_atomically
from tests.helpers.files import read_files
from tests.helpers.windows import emulate_windows_files

WRITE_SCRIPT = """
import os, pathlib, sys
from dpd300.io import atomic_write
with getattr(atomic_write, sys.argv[1])(pathlib.Path(sys.argv[2])) as path:
    (path / "file" if path.is_dir() else path).write_text("content")
    if sys.argv[3] == "die":
        os._exit(0)
"""


def test_a_file_is_replaced_and_flushed_on_windows(tmp_path):
    with emulate_windows_files():
        write_atomically(tmp_path / "file", b"old")
        write_atomically(tmp_path / "file", b"new")
    assert read_files(tmp_path) == {"file": b"new"}


def test_an_empty_directory_is_replaced_on_windows(tmp_path):
    (tmp_path / "out").mkdir()
    with emulate_windows_files(), create_directory_atomically(tmp_path / "out") as directory:
        (directory / "file").write_bytes(b"new")
    assert read_files(tmp_path) == {"out/file": b"new"}


def test_a_full_disk_names_the_target_and_keeps_the_old_content(tmp_path, monkeypatch):
    def fail_to_flush(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_atomically(tmp_path / "file", b"old")
    monkeypatch.setattr(os, "fsync", fail_to_flush)
    with pytest.raises(OSError, match="No space") as caught:
        write_atomically(tmp_path / "file", b"new")
    assert (caught.value.filename, read_files(tmp_path)) == (str(tmp_path / "file"), {"file": b"old"})


def test_an_error_names_the_target_instead_of_the_temporary_file(tmp_path):
    (tmp_path / "out").mkdir()
    with pytest.raises(IsADirectoryError) as caught:
        write_atomically(tmp_path / "out", b"")
    assert "partial" not in str(caught.value)


@pytest.mark.parametrize("function_name", ["replace_atomically", "create_directory_atomically"])
def test_a_rerun_deletes_the_temporary_path_of_a_killed_process(function_name, tmp_path):
    names = []
    for ending in ("die", "finish"):
        subprocess.run([sys.executable, "-c", WRITE_SCRIPT, function_name, tmp_path / "out", ending], check=True)
        names.append([path.name for path in tmp_path.iterdir()])
    assert ".partial" in names[0][0]
    assert names[1] == ["out"]


def test_the_temporary_file_of_a_concurrent_writer_is_kept(tmp_path):
    with replace_atomically(tmp_path / "file") as temporary_path:
        temporary_path.write_bytes(b"last")
        write_atomically(tmp_path / "file", b"first")
    assert read_files(tmp_path) == {"file": b"last"}
