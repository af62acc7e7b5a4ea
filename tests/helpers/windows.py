"""File system calls that fail as they do on Windows. Open files are found through Linux's `/proc`."""

import errno
import fcntl
import os
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

_DESCRIPTORS = Path("/proc/self/fd")


def is_open(path):
    return os.path.realpath(path) in {os.path.realpath(link) for link in _DESCRIPTORS.iterdir()}


@contextmanager
def emulate_windows_files():
    """Make this process unable to flush a directory or a read-only descriptor, or to move or delete an open file."""
    if not _DESCRIPTORS.exists():
        pytest.skip("finding open files needs /proc")
    real_open, real_fsync, real_replace, real_unlink = os.open, os.fsync, os.replace, os.unlink

    def deny_if(condition, path):
        if condition:
            raise PermissionError(errno.EACCES, "Access is denied", str(path))

    def open_descriptor(path, flags, *arguments, **options):
        # `shutil.rmtree` opens directories with O_NONBLOCK, and only on platforms that can.
        deny_if(os.path.isdir(path) and not flags & os.O_NONBLOCK, path)  # noqa: PTH112
        return real_open(path, flags, *arguments, **options)

    def fsync(descriptor):
        if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, "Bad file descriptor")
        real_fsync(descriptor)

    def replace(source, target):
        deny_if(Path(target).is_dir() or is_open(source) or is_open(target), target)
        real_replace(source, target)

    def rename(source, target):
        if Path(target).exists():
            raise FileExistsError(errno.EEXIST, "Cannot create a file when that file already exists", str(target))
        replace(source, target)

    def unlink(path, *, dir_fd=None):
        # Only filelock's Unix implementation creates a probe file.
        deny_if(dir_fd is None and is_open(path) and "filelock-probe" not in str(path), path)
        real_unlink(path, dir_fd=dir_fd)

    with patch.multiple(os, open=open_descriptor, fsync=fsync, replace=replace, rename=rename, unlink=unlink):
        yield
