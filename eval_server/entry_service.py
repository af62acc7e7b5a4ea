"""Which entries a caller may see, and the changes that a team may make to its own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from eval_server.auth.api_keys import Principal
from eval_server.errors import ConflictError, NotFoundError, PermissionDeniedError
from eval_server.leaderboard.splits import SnapshotGetter
from eval_server.storage.entries import Entry
from eval_server.storage.event_store import EventStore
from eval_server.storage.events import ChosenEvent, Event, ListedEvent, UnlistedEvent, WithdrawnEvent

type TeamAction = Literal["list", "unlist", "withdraw", "final"]

_EVENT_TYPE_BY_ACTION: Mapping[TeamAction, type[Event]] = frozendict(
    {"list": ListedEvent, "unlist": UnlistedEvent, "withdraw": WithdrawnEvent, "final": ChosenEvent}
)


class EntryService:
    """A `caller` of None is an anonymous visitor."""

    def __init__(self, store: EventStore, get_snapshot: SnapshotGetter) -> None:
        self._store = store
        self._get_snapshot = get_snapshot

    def get_visible_entry(self, caller: Principal | None, entry_id: str) -> Entry:
        """Return the entry with `entry_id` as `caller` may see it, or raise `NotFoundError`.

        Another team's unlisted entry is returned without the fields that identify its authors.
        """
        entry = self._store.find_entry(entry_id)
        if entry and _can_manage(caller, entry):
            return entry
        if entry is None or entry.is_hidden or entry.is_flagged or entry.visibility == "withdrawn":
            raise NotFoundError("There is no submission with that id, or only its own team can see it, with its key.")
        return entry if entry.is_listed else replace(entry, team="", description="", links=())

    def get_scored_entry(self, caller: Principal | None, entry_id: str) -> Entry:
        """Like `get_visible_entry` for `caller` and `entry_id`, but raise `ConflictError` unless it is scored."""
        entry = self.get_visible_entry(caller, entry_id)
        if (status := entry.get_status(self._get_snapshot().visible_split.key)) != "scored":
            raise ConflictError(f"{entry.name} has no scores to show: it is {status}.")
        return entry

    def list_team_entries(self, team: str) -> list[Entry]:
        """Return all submissions of `team`, newest first."""
        entries = reversed(self._store.list_entries())
        return [entry for entry in entries if entry.kind == "submission" and entry.team == team]

    def apply_team_action(self, caller: Principal, entry_id: str, action: TeamAction) -> Entry:
        """Apply `action` to the entry with `entry_id` on behalf of `caller`, and return the entry's new state."""
        if not _can_manage(caller, self.get_visible_entry(caller, entry_id)):
            raise PermissionDeniedError("Only its own team can change an entry.")
        # A team that sees the secret scores could otherwise change its final entry by withdrawing the current one.
        if self._get_snapshot().is_closed and not caller.is_organiser:
            raise PermissionDeniedError("The challenge has closed, so only the organiser can change an entry.")
        if action == "final" and not self.get_scored_entry(caller, entry_id).is_listed:
            raise ConflictError("A final entry must be on the leaderboard, so list it first.")
        return self._store.append_event(entry_id, _EVENT_TYPE_BY_ACTION[action]())


def _can_manage(caller: Principal | None, entry: Entry) -> bool:
    return caller is not None and (caller.is_organiser or (entry.kind == "submission" and entry.team == caller.team))
