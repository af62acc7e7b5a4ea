"""A directory or a zip archive as a flat list of files. Nothing is extracted to disk."""

import io
import os
import stat
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from dpd300.errors import BenchmarkError
from dpd300.io.images import IMAGE_EXTENSIONS, ImageError

MAX_FILES = 100_000
MAX_FILE_BYTES = 400 * 2**20
_MAX_CENTRAL_DIRECTORY_BYTES = 160 * MAX_FILES
_ZIP_ENCRYPTED_FLAG = 1


@dataclass(frozen=True)
class InputFile:
    """A file in a directory or zip, which is read on demand."""

    path: PurePosixPath
    """Relative to the directory or zip."""
    reader: Callable[[int], bytes]
    """Returns the content, given the maximum size in bytes."""

    def read(self, max_bytes: int = MAX_FILE_BYTES) -> bytes:
        """Return the content. Raises `ImageError` if it is unreadable or larger than `max_bytes`."""
        return self.reader(max_bytes)

    @property
    def is_image(self) -> bool:
        """Whether the extension is that of a supported image format."""
        return self.path.suffix[1:].lower() in IMAGE_EXTENSIONS


class _ZipStream(io.BufferedReader):
    """Limits the size of the central directory, which `zipfile` parses in full before the files can be counted."""

    is_central_directory_parsed = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.is_central_directory_parsed and (size or 0) > _MAX_CENTRAL_DIRECTORY_BYTES:
            raise OverflowError
        return super().read(size)


@contextmanager
def open_files(path: Path, *, display_name: str = "") -> Iterator[list[InputFile]]:
    """Yield the files of a directory or zip at any depth, sorted by path, without dotfiles and `__MACOSX`.

    Args:
        path: The directory or zip. A zip's files can be read only inside the `with` block.
        display_name: The name to use in error messages. Defaults to `path`.

    Raises:
        BenchmarkError: `path` does not exist, is not a valid zip, or has more than `MAX_FILES` files.
    """
    display_name = display_name or str(path)
    if path.is_dir():
        yield _collect_files(_iter_directory_files(path), display_name)
    elif not path.exists():
        raise BenchmarkError(f"{display_name} does not exist; pass a directory or a zip")
    else:
        with _ZipStream(path.open("rb", buffering=0)) as stream:
            try:
                archive = zipfile.ZipFile(stream)
                stream.is_central_directory_parsed = True
            except OverflowError:
                raise _make_file_count_error(display_name) from None
            except zipfile.BadZipFile, NotImplementedError, OSError, ValueError:
                raise BenchmarkError(f"{display_name} is not a zip, or is truncated; zip the directory again") from None
            yield _collect_files(_iter_zip_files(archive), display_name)


def read_file(path: Path, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """Return the content of the file at `path`. Raises `ImageError` if it is unreadable or larger than `max_bytes`."""
    try:
        _check_size(path.stat().st_size, max_bytes)
        return path.read_bytes()
    except OSError as error:
        raise ImageError(f"cannot be read ({error.strerror})") from None


def _collect_files(files: Iterator[InputFile], display_name: str) -> list[InputFile]:
    all_files = list(islice(files, MAX_FILES + 1))
    if len(all_files) > MAX_FILES:
        raise _make_file_count_error(display_name)
    visible_files = (file for file in all_files if not any(map(_is_ignored, file.path.parts)))
    return sorted(visible_files, key=lambda file: file.path)


def _make_file_count_error(display_name: str) -> BenchmarkError:
    return BenchmarkError(f"{display_name} exceeds the limit of {MAX_FILES:,} files; keep only the images")


def _is_ignored(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name != "..")


def _to_posix_path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


def _iter_directory_files(root: Path) -> Iterator[InputFile]:
    # Symbolic links are followed, and may form a cycle.
    visited = set()
    for directory, subdirectories, filenames in os.walk(root, followlinks=True):
        visited.add(Path(directory).resolve())
        subdirectories[:] = [
            name for name in subdirectories if not _is_ignored(name) and Path(directory, name).resolve() not in visited
        ]
        for filename in filenames:
            path = Path(directory, filename)
            yield InputFile(_to_posix_path(str(path.relative_to(root))), partial(read_file, path))


def _iter_zip_files(archive: zipfile.ZipFile) -> Iterator[InputFile]:
    for member in archive.infolist():
        if not member.filename.endswith(("/", "\\")):
            yield InputFile(_to_posix_path(member.filename), partial(_read_member, archive, member))


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, max_bytes: int) -> bytes:
    _check_size(member.file_size, max_bytes)
    if stat.S_ISLNK(member.external_attr >> 16):
        raise ImageError("is a link; zip the file that it points to")
    if member.flag_bits & _ZIP_ENCRYPTED_FLAG:
        raise ImageError("is encrypted; zip the directory again without a password")
    # `zipfile` supports more methods, but only these two use bounded memory when the declared size is wrong.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ImageError(
            "is compressed with Deflate64 or another unsupported method; unzip it, and zip it with `dpd300 pack`"
        )
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)
    except Exception as error:  # A damaged zip raises BadZipFile, zlib.error, EOFError, OSError, ValueError...
        raise ImageError(f"is damaged inside the zip ({error}); zip the directory again") from error


def _check_size(byte_count: int, max_bytes: int) -> None:
    if byte_count > max_bytes:
        raise ImageError(
            f"unpacks to {byte_count >> 20:,} MB, which exceeds its limit of {max_bytes >> 20} MB; save a smaller file"
        )
