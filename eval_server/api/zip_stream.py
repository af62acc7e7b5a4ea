"""A zip archive that is sent while it is being written."""

import io
import zipfile
from collections.abc import Buffer, Iterable, Iterator
from typing import override


class _ChunkBuffer(io.RawIOBase):
    """A file that is not seekable, so that `zipfile` never rewrites bytes that have been sent."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    @override
    def write(self, data: Buffer, /) -> int:
        self._chunks.append(chunk := bytes(data))
        return len(chunk)

    def drain(self) -> bytes:
        content = b"".join(self._chunks)
        self._chunks.clear()
        return content


def stream_zip(files: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    """Yield the chunks of a zip of `files`, each a name and its content. Only one file is in memory at a time."""
    buffer = _ChunkBuffer()
    # Some readers reject a stored member whose size follows its data, so members are deflated at level 0.
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
        for name, content in files:
            archive.writestr(name, content)
            yield buffer.drain()
    yield buffer.drain()
