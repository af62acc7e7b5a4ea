"""Detection of a repeated upload. The server applies it to its entries, and `dpd300 submit` before it uploads."""

from collections.abc import Iterable
from typing import Protocol

from dpd300.protocol import EntryKind
from eval_server.storage.entries import SubmissionMetadata


class UploadRecord(Protocol):
    """The fields that a stored entry and its API response have in common."""

    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> EntryKind: ...
    @property
    def team(self) -> str: ...
    @property
    def content_hash(self) -> str: ...
    @property
    def has_failed(self) -> bool: ...


def find_duplicate[T: UploadRecord](records: Iterable[T], metadata: SubmissionMetadata, content_hash: str) -> T | None:
    """Return the first of `records` that has `content_hash`, has the same author as `metadata` and has not failed."""
    author = _get_author(metadata)
    for record in records:
        if record.content_hash == content_hash and _get_author(record) == author and not record.has_failed:
            return record
    return None


def _get_author(upload: UploadRecord | SubmissionMetadata) -> tuple[str, str, str]:
    """Without a team, only the entry's name identifies its author."""
    return upload.kind, upload.team, "" if upload.team else upload.name
