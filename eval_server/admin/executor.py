"""Execution of admin actions, for the HTTP API and for `dpd300 admin` in a workspace with no running server."""

import base64
import logging
import time
from dataclasses import dataclass
from typing import Any, Self

from dpd300.dataset.installation import relabel_dataset
from dpd300.report.tables import encode_leaderboard_csv
from dpd300.text import format_count
from dpd300.workspace import Workspace
from eval_server.admin import actions
from eval_server.auth.api_keys import ApiKeyStore
from eval_server.errors import ConflictError, NotFoundError
from eval_server.leaderboard.challenge import Challenge
from eval_server.leaderboard.results import ResultService
from eval_server.presenter import Presenter
from eval_server.service import Service
from eval_server.storage.entries import Entry
from eval_server.storage.event_store import EventStore
from eval_server.storage.events import (
    ClearedEvent,
    Event,
    HiddenEvent,
    PublishedEvent,
    RequeuedEvent,
    UnhiddenEvent,
    UnpublishedEvent,
)
from eval_server.timestamps import format_time, parse_time
from eval_server.workers.scoring_queue import ScoringQueue

logger = logging.getLogger("dpd300")


@dataclass(frozen=True, kw_only=True)
class AdminExecutor:
    workspace: Workspace
    api_keys: ApiKeyStore
    store: EventStore
    results: ResultService
    queue: ScoringQueue
    presenter: Presenter

    @classmethod
    def from_service(cls, service: Service) -> Self:
        """Return an executor on the components of `service`."""
        return cls(
            workspace=service.workspace,
            api_keys=service.api_keys,
            store=service.store,
            results=service.results,
            queue=service.queue,
            presenter=service.organiser_presenter,
        )

    def execute_action[R](self, action: actions.AdminAction[R]) -> R:
        """Execute and log `action`, and return its response."""
        response: R = self._dispatch_action(action)
        logger.info("Organiser: %s %.200r", action.action_name, action.model_dump())
        return response

    def _dispatch_action(self, action: actions.AdminAction[Any]) -> Any:
        match action:
            case actions.InviteTeam():
                return self.api_keys.invite_team(action.team, is_organiser=action.is_organiser)
            case actions.ApproveTeam():
                self.api_keys.approve_team(action.team)
                return f"Approved {action.team}."
            case actions.RevokeTeam():
                return f"Revoked {format_count(self.api_keys.revoke_team(action.team), 'key')}."
            case actions.ListTeams():
                return self.api_keys.list_principals()
            case actions.ListEntries():
                return [self.presenter.build_admin_entry_response(entry) for entry in self.store.list_entries()]
            case actions.HideEntries():
                return self._append_events(self._get_entries(action.entry_ids), HiddenEvent)
            case actions.UnhideEntries():
                return self._append_events(self._get_entries(action.entry_ids), UnhiddenEvent)
            case actions.ClearFlags():
                return self._clear_flags(action)
            case actions.SetPreviews():
                return self._set_previews(action)
            case actions.RescoreEntries():
                return self._rescore_entries(action)
            case actions.RelabelDataset():
                return self._relabel_dataset(action)
            case actions.ExportLeaderboard():
                return self._export_leaderboard()
            case actions.UpdateChallenge():
                return self._update_challenge(action)
        raise NotImplementedError(f"{type(action).__name__} has no handler")

    def _clear_flags(self, action: actions.ClearFlags) -> str:
        entries = self._get_entries(action.entry_ids)
        if unflagged_ids := [entry.id for entry in entries if not entry.leak_evidence]:
            raise ConflictError(f"Not flagged: {', '.join(unflagged_ids)}")
        return self._append_events(entries, ClearedEvent)

    def _set_previews(self, action: actions.SetPreviews) -> str:
        entries = self._get_entries(action.entry_ids)
        if action.is_withdrawal:
            return self._append_events(entries, UnpublishedEvent)
        for entry in entries:
            if entry.kind != "baseline":
                raise ConflictError(f"{entry.id} is a team's upload. Only a baseline's outputs can be published.")
            if entry.leak_evidence:
                raise ConflictError(f"{entry.id} has been flagged, so its outputs may show the ground truth.")
        return self._append_events(entries, PublishedEvent)

    def _rescore_entries(self, action: actions.RescoreEntries) -> str:
        message = self._append_events(self._get_entries(action.entry_ids) or self.store.list_entries(), RequeuedEvent)
        self.queue.notify()
        return message

    def _relabel_dataset(self, action: actions.RelabelDataset) -> str:
        with self.results.edit_benchmark():
            changed_count = relabel_dataset(self.workspace, base64.b64decode(action.csv_base64), name=action.filename)
        return f"Changed {format_count(changed_count, 'category', 'categories')}, and recomputed the leaderboard."

    def _export_leaderboard(self) -> str:
        response = self.presenter.build_leaderboard_response(self.presenter.rank_entries(include_all=True))
        return encode_leaderboard_csv(response.to_leaderboard()).decode()

    def _update_challenge(self, action: actions.UpdateChallenge) -> str:
        if action.model_dump(exclude_none=True):
            with self.results.edit_benchmark() as snapshot:
                challenge = _merge_terms(snapshot.challenge, action)
                challenge.check_terms(snapshot.dataset.rows)
                has_submissions = any(entry.kind == "submission" for entry in self.store.list_entries())
                _check_change_allowed(snapshot.challenge, challenge, has_submissions=has_submissions)
                challenge.write(
                    self.workspace.get_private_directory(snapshot.dataset.manifest.fingerprint).challenge_path
                )
        snapshot = self.results.get_snapshot()
        return _format_terms(snapshot.challenge, len(snapshot.challenge.select_secret_indices(snapshot.dataset.rows)))

    def _get_entries(self, entry_ids: list[str]) -> list[Entry]:
        if unknown_ids := [entry_id for entry_id in entry_ids if not self.store.find_entry(entry_id)]:
            raise NotFoundError(f"No entry has the id {', '.join(unknown_ids)}; see `dpd300 admin list`.")
        return list(filter(None, map(self.store.find_entry, entry_ids)))

    def _append_events(self, entries: list[Entry], event_type: type[Event]) -> str:
        for entry in entries:
            self.store.append_event(entry.id, event_type())
        return f"{event_type.type_name.capitalize()}: {format_count(len(entries), 'entry', 'entries')}."


def _merge_terms(current: Challenge, action: actions.UpdateChallenge) -> Challenge:
    def merge_time(current_time: float | None, text: str | None) -> float | None:
        if not text:
            return current_time
        return None if text.lower() == "never" else parse_time(text)

    return Challenge(
        opening_time=merge_time(current.opening_time, action.opening_time),
        closing_time=merge_time(current.closing_time, action.closing_time),
        secret_fraction=current.secret_fraction if action.secret_fraction is None else action.secret_fraction,
        rules=current.rules if action.rules is None else action.rules,
        salt=current.salt,
    )


def _check_change_allowed(current: Challenge, updated: Challenge, *, has_submissions: bool) -> None:
    if has_submissions and updated.secret_fraction != current.secret_fraction:
        raise ConflictError("Teams have already seen scores, so --secret-share cannot change.")
    now = time.time()
    if current.secret_fraction and current.is_closed(now) and not updated.is_closed(now):
        raise ConflictError("The scores on the secret split have been revealed, so the challenge cannot reopen.")


def _format_terms(challenge: Challenge, secret_count: int) -> str:
    return (
        f"Opens: {format_time(challenge.opening_time) if challenge.opening_time else 'not set'}\n"
        f"Closes: {format_time(challenge.closing_time) if challenge.closing_time else 'not set'}\n"
        f"Secret: {format_count(secret_count, 'image')}\n"
        f"Rules: {format_count(len(challenge.rules.split()), 'word')}"
    )
