"""The request of each admin action. Each is the JSON body of `POST /api/admin/{action_name}`."""

from typing import Any, ClassVar

from pydantic import ConfigDict, Field

from eval_server.auth.api_keys import Principal
from eval_server.json_models import JsonModel
from eval_server.schemas import AdminEntryResponse


class AdminAction[R](JsonModel):
    """A request whose response has the type `R`. Add each subclass to `ACTION_TYPES` and to `AdminExecutor`."""

    model_config = ConfigDict(extra="forbid")
    action_name: ClassVar[str]
    response_type: ClassVar[Any] = str
    """`R` at run time. A `str` is a message for the terminal, unless the action says otherwise."""


class InviteTeam(AdminAction[str]):
    """Create an API key for a team. The response is the key."""

    action_name = "invite"
    team: str
    is_organiser: bool = Field(False, alias="organiser")


class ApproveTeam(AdminAction[str]):
    """Activate the pending key of a team that signed in with Hugging Face."""

    action_name = "approve"
    team: str


class RevokeTeam(AdminAction[str]):
    """Revoke all API keys of a team."""

    action_name = "revoke"
    team: str


class ListTeams(AdminAction[list[Principal]]):
    """List the teams, and the state of their keys."""

    action_name = "teams"
    response_type = list[Principal]


class ListEntries(AdminAction[list[AdminEntryResponse]]):
    """List all entries, oldest first."""

    action_name = "entries"
    response_type = list[AdminEntryResponse]


class HideEntries(AdminAction[str]):
    """Remove entries from the leaderboard."""

    action_name = "hide"
    entry_ids: list[str] = Field(alias="ids")


class UnhideEntries(AdminAction[str]):
    """Restore hidden entries to the leaderboard."""

    action_name = "show"
    entry_ids: list[str] = Field(alias="ids")


class ClearFlags(AdminAction[str]):
    """Lift the flag from entries that did not copy the ground truth."""

    action_name = "clear"
    entry_ids: list[str] = Field(alias="ids")


class SetPreviews(AdminAction[str]):
    """Show the outputs of baselines that were made elsewhere to everyone who may see the photos."""

    action_name = "previews"
    entry_ids: list[str] = Field(alias="ids")
    is_withdrawal: bool = Field(False, alias="off")
    """Stop showing them."""


class RescoreEntries(AdminAction[str]):
    """Queue entries for scoring again."""

    action_name = "rescore"
    entry_ids: list[str] = Field(alias="ids")
    """An empty list selects all entries."""


class RelabelDataset(AdminAction[str]):
    """Correct categories, and recompute the results of all entries."""

    action_name = "relabel"
    csv_base64: str
    """A CSV file with the columns id and category, in Base64."""
    filename: str = Field(alias="name")
    """Names the file in error messages."""


class ExportLeaderboard(AdminAction[str]):
    """The response is every entry on the leaderboard, as CSV."""

    action_name = "export"


class UpdateChallenge(AdminAction[str]):
    """Change the terms of the challenge. A field that is null keeps its value."""

    action_name = "challenge"
    opening_time: str | None = Field(None, alias="opens")
    """ISO 8601 with a time zone, or `never` to remove the time."""
    closing_time: str | None = Field(None, alias="closes")
    """ISO 8601 with a time zone, or `never` to remove the time."""
    secret_fraction: float | None = Field(None, alias="secret_share")
    rules: str | None = None
    """Markdown."""


ACTION_TYPES: tuple[type[AdminAction[Any]], ...] = (
    InviteTeam,
    ApproveTeam,
    RevokeTeam,
    ListTeams,
    ListEntries,
    HideEntries,
    UnhideEntries,
    ClearFlags,
    SetPreviews,
    RescoreEntries,
    RelabelDataset,
    ExportLeaderboard,
    UpdateChallenge,
)
