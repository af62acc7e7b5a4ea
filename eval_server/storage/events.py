"""The stored events of an entry, and the effect of each.

An event is the file `NNNN-TYPE.json` in its entry's directory. Type names and JSON keys are part of storage format 1.
"""

import operator
import time
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from typing import Any, ClassVar, Self, override

from pydantic import ConfigDict, Field, field_validator

from dpd300.evaluation.reading_options import ReadingOptions
from dpd300.manifest import FORMAT_VERSION
from dpd300.protocol import EntryKind, Result
from eval_server.json_models import StoredModel, Verbatim
from eval_server.storage.entries import Entry, SubmissionMetadata, Visibility


class ReceivedEvent(StoredModel):
    """The first event, which creates the entry. `Entry` documents the fields."""

    model_config = ConfigDict(extra="forbid")
    type_name: ClassVar[str] = "received"

    name: str
    kind: EntryKind
    team: str
    description: str
    links: Sequence[str]
    visibility: Visibility
    resize: bool
    # Format 1 began without these four reading options, so each is stored only if it is set.
    paste: bool | None = Field(None, exclude_if=lambda value: value is None)
    crop: bool = Field(False, exclude_if=operator.not_)
    pattern: str | None = Field(None, exclude_if=operator.not_)
    allow_mismatch: bool = Field(False, exclude_if=operator.not_)
    origin: Mapping[str, Any]
    arrival_time: float = Field(alias="arrived")
    content_hash: str = Field(alias="content")
    format_version: int = Field(alias="format")

    @field_validator("format_version")
    @classmethod
    def _check_format_version(cls, version: int) -> int:
        if version > FORMAT_VERSION:
            raise ValueError(f"format {version} is from a newer dpd300")
        return version

    @classmethod
    def from_metadata(cls, metadata: SubmissionMetadata, *, content_hash: str, arrival_time: float) -> Self:
        """Describe an upload with `metadata` and `content_hash` that started at the Unix time `arrival_time`."""
        values = asdict(metadata)
        values |= values.pop("reading")
        return cls(**values, arrival_time=arrival_time, content_hash=content_hash, format_version=FORMAT_VERSION)

    def create_entry(self, entry_id: str) -> Entry:
        """Return the initial state of the entry `entry_id`."""
        values = {name: value for name, value in self if name != "format_version"}
        reading = ReadingOptions(**{option.name: values.pop(option.name) for option in fields(ReadingOptions)})
        return Entry(id=entry_id, reading=reading, **values)


class Event(StoredModel):
    """A change to an existing entry. Add each subclass to `EVENT_TYPES`."""

    type_name: ClassVar[str]
    timestamp: float = Field(default_factory=time.time, alias="at")

    @abstractmethod
    def apply_to(self, entry: Entry) -> Entry:
        """Return the state of `entry` after this event."""


class ScoredEvent(Event):
    """The upload was measured. `results`, by split key, replace all earlier results."""

    type_name = "scored"
    weights_sha256: str
    results: Mapping[str, Verbatim[Result]]

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, weights_sha256=self.weights_sha256, results=self.results, error=None)


class SummarizedEvent(Event):
    """`results` for further splits were computed from the stored measurements."""

    type_name = "summarised"
    results: Mapping[str, Verbatim[Result]]

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, results={**entry.results, **self.results})


class FailedEvent(Event):
    """The upload could not be scored, for the reason `error`."""

    type_name = "failed"
    error: str

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, error=self.error)


class RequeuedEvent(Event):
    """The organiser asked for the upload to be scored again."""

    type_name = "requeued"

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, weights_sha256="", error=None)


class FlaggedEvent(Event):
    """Leak detection found `evidence` that the upload copies the ground truth."""

    type_name = "flagged"
    evidence: str

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, leak_evidence=self.evidence)


class ClearedEvent(Event):
    """The organiser lifted the flag."""

    type_name = "cleared"

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, is_cleared=True)


class ListedEvent(Event):
    """The team put the entry on the leaderboard."""

    type_name = "listed"

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, visibility="listed")


class UnlistedEvent(Event):
    """The team restricted the entry to callers who know its id."""

    type_name = "unlisted"

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, visibility="unlisted")


class WithdrawnEvent(Event):
    """The team restricted the entry to itself and the organiser."""

    type_name = "withdrawn"

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, visibility="withdrawn")


class HiddenEvent(Event):
    """The organiser removed the entry from the leaderboard."""

    type_name = "hidden"

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, is_hidden=True)


class UnhiddenEvent(Event):
    """The organiser reverted a `HiddenEvent`."""

    type_name = "shown"

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, is_hidden=False)


class ChosenEvent(Event):
    """The team chose the entry as its final one in a challenge."""

    type_name = "chosen"

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, final_choice_time=self.timestamp)


class PublishedEvent(Event):
    """The organiser allowed previews of the outputs."""

    type_name = "published"

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, is_published=True)


class UnpublishedEvent(Event):
    """The organiser reverted a `PublishedEvent`."""

    type_name = "unpublished"

    @override
    def apply_to(self, entry: Entry) -> Entry:
        return replace(entry, is_published=False)


EVENT_TYPES: Mapping[str, type[Event]] = frozendict(
    (event_type.type_name, event_type)
    for event_type in (
        ScoredEvent,
        SummarizedEvent,
        FailedEvent,
        RequeuedEvent,
        FlaggedEvent,
        ClearedEvent,
        ListedEvent,
        UnlistedEvent,
        WithdrawnEvent,
        HiddenEvent,
        UnhiddenEvent,
        ChosenEvent,
        PublishedEvent,
        UnpublishedEvent,
    )
)
