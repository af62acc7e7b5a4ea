"""The JSON responses of the HTTP API, which the server builds and the client parses."""

from collections.abc import Sequence
from typing import Any

from pydantic import ConfigDict, Field, with_config

from dpd300.protocol import Benchmark, EntryKind, Leaderboard, LeaderboardEntry, Protocol, Result, SplitName
from eval_server import limits
from eval_server.json_models import JsonModel, Verbatim
from eval_server.storage.entries import EntryStatus, Visibility

WITHHELD_NOTE = (
    f"A slice has no scores if they would reveal those of fewer than {limits.MIN_DISCLOSED_IMAGES} images, alone or by "
    "subtraction from other slices."
)


class ResponseModel(JsonModel):
    # A newer server may add keys, which `dpd300 submit --json` should print too.
    model_config = ConfigDict(extra="allow")


class ErrorResponse(ResponseModel):
    detail: str
    """The cause, and how to fix it."""


class HealthResponse(ResponseModel):
    is_healthy: bool = Field(alias="ok")
    problems: list[str]
    pending_count: int = Field(alias="waiting")
    """The number of entries that need scoring."""
    pending_baselines: list[str] = Field(alias="baselines_due")


class SessionResponse(ResponseModel):
    team: str


class UploadResponse(ResponseModel):
    id: str
    is_duplicate: bool = Field(alias="repeated")
    """Whether the id is that of an earlier entry with the same pixels."""


class Progress(ResponseModel):
    done_count: int = Field(alias="done")
    image_count: int = Field(alias="total")


class EntryResponse(ResponseModel):
    id: str
    name: str
    status: EntryStatus
    result: Verbatim[Result] | None
    """Null unless the status is `scored`."""
    error: str | None
    """Null unless the status is `failed` or `flagged`."""
    progress: Progress | None
    """Null unless the status is `scoring`."""
    queue_position: int | None = Field(alias="ahead")
    """The number of entries ahead of this one, while it is in the queue."""
    is_blocked: bool = Field(alias="held_up")
    """Whether an error on the server is keeping it in the queue."""
    split_name: SplitName = Field(alias="share")
    """The images that the result is computed on."""
    kind: EntryKind
    team: str
    description: str
    links: Sequence[str]
    arrival_time: float = Field(alias="arrived")
    """The Unix time at which the upload started."""
    visibility: Visibility
    is_hidden: bool = Field(alias="hidden")
    """Whether the organiser has removed it from the leaderboard."""

    @property
    def has_failed(self) -> bool:
        return self.status == "failed"

    @property
    def has_withheld_slice(self) -> bool:
        """Whether a slice of the result has only its image count."""
        slices = self.result["slices"].values() if self.result else ()
        return any(all(value is None for key, value in scores.items() if key != "n") for scores in slices)


class TeamEntryResponse(EntryResponse):
    content_hash: str = Field(alias="content")
    """The SHA-256 of the decoded outputs."""


class AdminEntryResponse(EntryResponse):
    leak_evidence: str | None = Field(alias="evidence")
    """Why it was flagged."""


class TeamResponse(ResponseModel):
    team: str
    remaining_submissions: int | None = Field(alias="left_today")
    """Null if there is no limit."""
    final_entry_id: str | None = Field(alias="final")
    """The entry that is ranked once the challenge has closed."""
    entries: list[TeamEntryResponse]
    """Newest first."""


def _mark_required_keys(schema: dict[str, Any]) -> None:
    """This server always sends the reading flags that an older one omits."""
    schema["required"] = [key for key in schema["properties"] if key != "intervals"]


# A dict, because a leaderboard has thousands of rows and `dpd300.report` takes them in this form.
@with_config(ConfigDict(json_schema_extra=_mark_required_keys))
class LeaderboardRow(LeaderboardEntry):
    """An entry and its scores. The key `intervals` is present only on request."""

    team: str
    description: str
    links: Sequence[str]
    arrived: float


class LeaderboardResponse(ResponseModel):
    benchmark: Benchmark
    protocol: Protocol
    split_name: SplitName = Field(alias="share")
    """The images that the scores are computed on."""
    entries: Verbatim[list[LeaderboardRow]]
    """Best first."""

    def to_leaderboard(self) -> Leaderboard:
        """Return the input of the tables and plots in `dpd300.report`."""
        return {
            "benchmark": self.benchmark,
            "protocol": self.protocol,
            "share": self.split_name,
            "entries": list(self.entries),
        }
