"""API keys. Each has a file that is named after the key's hash; the key itself is never stored."""

import hashlib
import secrets
import threading
from pathlib import Path
from typing import Literal

from pydantic import Field

from dpd300.workspace import Workspace
from eval_server import limits
from eval_server.errors import InvalidInputError, NotFoundError
from eval_server.json_models import StoredModel
from eval_server.storage.paths import get_keys_directory
from eval_server.validation import validate_line

type KeyState = Literal["active", "pending", "revoked"]

_HUB_TEAM_PREFIX = "@"
# No other team can have this name: Hugging Face accounts have no spaces, and invited teams lack the prefix.
_PUBLISHER_TEAM = f"{_HUB_TEAM_PREFIX} publisher"


class Principal(StoredModel):
    """The team and role that an API key authenticates, and the state of that key."""

    team: str
    """Empty for a caller of a local server who sends no key."""
    is_organiser: bool = Field(False, alias="organiser")
    state: KeyState = "active"


class ApiKeyStore:
    """The key files of one workspace. Team names are compared case-insensitively. Thread-safe."""

    def __init__(self, workspace: Workspace) -> None:
        self._directory = get_keys_directory(workspace)
        self._lock = threading.Lock()

    def find_principal(self, api_key: str) -> Principal | None:
        """Return the principal of `api_key`, in any state, or None if the key is unknown."""
        path = self._get_path(hash_api_key(api_key))
        return Principal.read(path) if path.exists() else None

    def list_principals(self) -> list[Principal]:
        """Return the distinct principals of all keys, sorted by team."""
        principals = set(self._read_key_files().values())
        return sorted(principals, key=lambda principal: (principal.team.casefold(), principal.state))

    def invite_team(self, team: str, *, is_organiser: bool = False) -> str:
        """Return a new key for `team`, with the organiser's role if `is_organiser`. Its other keys stay valid."""
        team = validate_line(team, "team name", limits.MAX_NAME_LENGTH)
        with self._lock:
            # Keep the existing spelling, because another would create a second team with its own quota.
            existing_name = next((principal.team for principal in self._read_team_key_files(team).values()), None)
            if existing_name is None and team.startswith(_HUB_TEAM_PREFIX):
                raise InvalidInputError(f"Names that start with {_HUB_TEAM_PREFIX} belong to Hugging Face accounts.")
            return self._issue_key(Principal(team=existing_name or team, is_organiser=is_organiser))

    def rotate_account_key(self, account: str, *, requires_approval: bool) -> tuple[str, Principal]:
        """Replace the keys of the Hugging Face `account` by a new one, and return it with its principal.

        The key is pending if the account has no active key, unless it is new and `requires_approval` is false.
        """
        team = _HUB_TEAM_PREFIX + account
        with self._lock:
            key_files = self._read_team_key_files(team)
            old_states = {path: principal.state for path, principal in key_files.items() if not principal.is_organiser}
            is_active = "active" in old_states.values() if old_states else not requires_approval
            principal = Principal(team=team, state="active" if is_active else "pending")
            api_key = self._issue_key(principal)
            for path in old_states:
                path.unlink()
            return api_key, principal

    def set_publisher_key(self, key_hash: str) -> None:
        """Make the key with `key_hash`, from `dpd300 publish`, an organiser's key, and delete the previous one."""
        path = self._get_path(key_hash)
        if not path.exists():
            for old_path in self._read_team_key_files(_PUBLISHER_TEAM):
                old_path.unlink()
            Principal(team=_PUBLISHER_TEAM, is_organiser=True).write(path)

    def approve_team(self, team: str) -> None:
        """Activate the pending keys of `team`, or raise `NotFoundError` if it has none."""
        self._update_key_states(team, ("pending",), "active")

    def revoke_team(self, team: str) -> int:
        """Revoke the keys of `team` and return their number, or raise `NotFoundError` if it has none."""
        return self._update_key_states(team, ("active", "pending"), "revoked")

    def _update_key_states(self, team: str, old_states: tuple[KeyState, ...], new_state: KeyState) -> int:
        with self._lock:
            key_files = self._read_team_key_files(team)
            matches = {path: principal for path, principal in key_files.items() if principal.state in old_states}
            if not matches:
                raise NotFoundError(
                    f"The team {team!r} has no {' or '.join(old_states)} key; see `dpd300 admin teams`."
                )
            for path, principal in matches.items():
                principal.model_copy(update={"state": new_state}).write(path)
            return len(matches)

    def _issue_key(self, principal: Principal) -> str:
        api_key = generate_api_key()
        principal.write(self._get_path(hash_api_key(api_key)))
        return api_key

    def _get_path(self, key_hash: str) -> Path:
        return self._directory / f"{key_hash}.json"

    def _read_key_files(self) -> dict[Path, Principal]:
        return {path: Principal.read(path) for path in self._directory.glob("[!.]*.json")}

    def _read_team_key_files(self, team: str) -> dict[Path, Principal]:
        key_files = self._read_key_files()
        return {
            path: principal for path, principal in key_files.items() if principal.team.casefold() == team.casefold()
        }


def generate_api_key() -> str:
    """Return a new key of 160 random bits."""
    return f"dpd_{secrets.token_hex(20)}"


def hash_api_key(api_key: str) -> str:
    """Return the SHA-256 of `api_key` in hexadecimal. Keys are random, so the hash needs no salt or stretching."""
    return hashlib.sha256(api_key.encode(errors="replace")).hexdigest()
