"""Atomic and durable file writes."""

import errno
import os
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

DISK_FULL_ERRNOS = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EFBIG})
_PARTIAL_PATTERN = f".{'[0-9a-f]' * 16}.partial*"
_PROCESS_START_TIME = time.time()


@contextmanager
def replace_atomically(path: Path, *, sync: bool = True) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` if the block raises no exception.

    Missing parent directories are created. With `sync`, the file and the rename are flushed to disk. The temporary
    file of an earlier process that was killed while it wrote `path` is deleted.
    """
    with _reserve_temporary_path(path) as temporary_path:
        yield temporary_path
        if sync:
            sync_to_disk(temporary_path)
        temporary_path.replace(path)
        if sync:
            sync_to_disk(path.parent)


@contextmanager
def create_directory_atomically(path: Path, *, mode: int = 0o777) -> Iterator[Path]:
    """Yield a new directory with `mode`, and rename it to `path` if the block raises no exception.

    `path` must be absent or an empty directory. Missing parent directories are created.
    """
    path = path.resolve()
    with _reserve_temporary_path(path) as temporary_path:
        temporary_path.mkdir(mode)
        yield temporary_path
        # Windows cannot rename onto a directory, even an empty one.
        with suppress(FileNotFoundError):
            path.rmdir()
        temporary_path.rename(path)


def write_atomically(path: Path, content: bytes, *, sync: bool = True) -> None:
    """Replace the file at `path` with `content`. With `sync`, it is flushed to disk."""
    with replace_atomically(path, sync=sync) as temporary_path:
        temporary_path.write_bytes(content)


def sync_to_disk(path: Path) -> None:
    """Call `fsync` on the file at `path`, or on the directory at `path` where the platform supports that."""
    if path.is_dir():
        try:
            _sync_descriptor(os.open(path, os.O_RDONLY))
        except OSError as error:
            # Windows cannot open a directory, and some network file systems cannot flush one.
            if error.errno not in (errno.EACCES, errno.EBADF, errno.EINVAL, errno.ENOTSUP):
                raise
    else:
        # Windows flushes only a descriptor that is open for writing.
        _sync_descriptor(os.open(path, os.O_RDWR))


def delete_partial_files(directory: Path) -> None:
    """Delete the temporary files of this module from `directory`, which no other process may be writing to."""
    for path in directory.glob(_PARTIAL_PATTERN):
        _delete_path(path)


@contextmanager
def add_path_to_write_errors(path: Path) -> Iterator[None]:
    """Set `path` as the `filename` of an `OSError` for a full disk, which `write` and `fsync` raise without one."""
    try:
        yield
    except OSError as error:
        if error.errno in DISK_FULL_ERRNOS and error.filename is None:
            error.filename = str(path)
        raise


@contextmanager
def _reserve_temporary_path(path: Path) -> Iterator[Path]:
    """Yield an unused, hidden sibling of `path`, and delete it on exit. Errors name `path` instead of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{zlib.crc32(os.fsencode(path.name)):08x}"
    temporary_path = path.with_name(f"{prefix}{secrets.token_hex(4)}.partial{path.suffix}")
    try:
        with add_path_to_write_errors(path):
            yield temporary_path
    except OSError as error:
        if str(temporary_path) in (str(error.filename), str(error.filename2)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        _delete_path(temporary_path)
    for partial_path in _list_partial_files(path.parent.absolute()):
        with suppress(FileNotFoundError):
            # One that was modified since this process started may belong to a concurrent writer.
            if partial_path.name.startswith(prefix) and partial_path.stat().st_mtime < _PROCESS_START_TIME:
                _delete_path(partial_path)


@lru_cache(maxsize=64)
def _list_partial_files(directory: Path) -> tuple[Path, ...]:
    """Cached, because listing `directory` for each of its files would take quadratic time."""
    return tuple(directory.glob(_PARTIAL_PATTERN))


def _delete_path(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


def _sync_descriptor(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
