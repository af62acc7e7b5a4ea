"""Entries on disk. Each is a directory with the upload and with numbered event files that are never modified."""

import secrets
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from dpd300.errors import BenchmarkError
from dpd300.io.atomic_write import sync_to_disk
from eval_server.json_models import StoredModel, format_validation_errors
from eval_server.storage.entries import Entry
from eval_server.storage.events import EVENT_TYPES, Event, ReceivedEvent

FIRST_EVENT_FILENAME = f"0001-{ReceivedEvent.type_name}.json"
_EVENT_PATTERN = "[0-9]*.json"


class UnreadableEventError(BenchmarkError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path} cannot be read ({reason}). Restore it, or move its directory out of the workspace.")


class EventStore:
    """All entries of one benchmark, in memory and on disk. Thread-safe."""

    def __init__(self, directory: Path, *, writable: bool = True) -> None:
        """Load the entries in `directory`.

        A `writable` store requires the workspace lock. Any other applies new events in memory only.
        """
        self.version = 0
        """Increases with every new event."""
        self._directory = directory
        self._writable = writable
        self._lock = threading.Lock()
        self._last_sequence_numbers: dict[str, int] = {}
        entries = []
        for entry_directory in directory.glob("*/"):
            if (entry_directory / FIRST_EVENT_FILENAME).exists():
                entries.append(self._load_entry(entry_directory))
            elif writable and not any(entry_directory.glob(_EVENT_PATTERN)):
                # The server stopped before it acknowledged this upload.
                shutil.rmtree(entry_directory)
        self._entries = {entry.id: entry for entry in sorted(entries, key=lambda entry: entry.arrival_time)}

    def list_entries(self) -> list[Entry]:
        """Return all entries, oldest first."""
        return list(self._entries.values())

    def find_entry(self, entry_id: str) -> Entry | None:
        """Return the entry with `entry_id`, or None."""
        return self._entries.get(entry_id)

    def get_upload_path(self, entry_id: str) -> Path:
        """Return the path of the zip of the entry with `entry_id`."""
        return self._directory / entry_id / "upload.zip"

    def get_free_bytes(self) -> int:
        """Return the free space on the store's file system."""
        # The directory itself does not exist before the first upload.
        return shutil.disk_usage(self._directory.parent).free

    @contextmanager
    def reserve_entry_id(self) -> Iterator[str]:
        """Yield a new id to write an upload under. Its directory is deleted on exit unless `add_entry` was called."""
        entry_id = secrets.token_hex(10)
        (self._directory / entry_id).mkdir(parents=True)
        try:
            yield entry_id
        finally:
            if entry_id not in self._entries:
                shutil.rmtree(self._directory / entry_id)

    def add_entry(self, entry_id: str, event: ReceivedEvent) -> Entry:
        """Create the entry for the reserved `entry_id` from `event`. On return, it survives a crash or power loss."""
        sync_to_disk(self.get_upload_path(entry_id))
        sync_to_disk(self._directory)
        with self._lock:
            return self._commit_event(event, event.create_entry(entry_id))

    def append_event(self, entry_id: str, event: Event) -> Entry:
        """Store `event` for the entry with `entry_id`, and return that entry's new state."""
        with self._lock:
            return self._commit_event(event, event.apply_to(self._entries[entry_id]))

    def _commit_event(self, event: ReceivedEvent | Event, updated_entry: Entry) -> Entry:
        sequence_number = self._last_sequence_numbers.get(updated_entry.id, 0) + 1
        if self._writable:
            event.write(self._directory / updated_entry.id / f"{sequence_number:04}-{event.type_name}.json")
        self._last_sequence_numbers[updated_entry.id] = sequence_number
        self._entries[updated_entry.id] = updated_entry
        self.version += 1
        return updated_entry

    def _load_entry(self, entry_directory: Path) -> Entry:
        paths = sorted(entry_directory.glob(_EVENT_PATTERN), key=_get_sequence_number)
        entry = _read_event(ReceivedEvent, paths[0]).create_entry(entry_directory.name)
        for path in paths[1:]:
            type_name = path.stem.partition("-")[2]
            if type_name not in EVENT_TYPES:
                raise UnreadableEventError(path, f"the event type {type_name!r} is from a newer dpd300")
            entry = _read_event(EVENT_TYPES[type_name], path).apply_to(entry)
        self._last_sequence_numbers[entry.id] = _get_sequence_number(paths[-1])
        return entry


def _get_sequence_number(event_path: Path) -> int:
    return int(event_path.name.partition("-")[0])


def _read_event[E: StoredModel](event_type: type[E], path: Path) -> E:
    try:
        return event_type.read(path)
    except ValidationError as error:
        raise UnreadableEventError(path, format_validation_errors(error.errors())) from error
