"""The state of an entry, as derived from its events."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from dpd300.evaluation.reading_options import ReadingOptions
from dpd300.protocol import EntryKind, Result
from eval_server import limits
from eval_server.validation import parse_links, validate_line

type EntryStatus = Literal["queued", "scoring", "scored", "failed", "flagged"]
type Visibility = Literal["listed", "unlisted", "withdrawn"]


@dataclass(frozen=True, kw_only=True)
class SubmissionMetadata:
    """The fields that accompany an upload."""

    name: str
    kind: EntryKind = "submission"
    team: str = ""
    """Empty for a baseline, and for an upload to a local server without an API key."""
    description: str = ""
    links: Sequence[str] = ()
    visibility: Visibility = "listed"
    reading: ReadingOptions = field(default_factory=ReadingOptions)
    origin: Mapping[str, Any] = field(default_factory=dict)
    """The method, seed and weights of a baseline that the server ran. Empty for every upload."""


def parse_metadata(
    *,
    name: str,
    description: str,
    links: str = "",
    kind: EntryKind,
    team: str = "",
    visibility: Visibility = "listed",
    reading: ReadingOptions,
) -> SubmissionMetadata:
    """Validate and normalize the `name`, `description` and whitespace-separated `links` that a user typed.

    `kind`, `team`, `visibility` and `reading` are stored unchanged. Raises `InvalidInputError`.
    """
    return SubmissionMetadata(
        name=validate_line(name, "name", limits.MAX_NAME_LENGTH),
        description=validate_line(description, "description", limits.MAX_DESCRIPTION_LENGTH, required=False),
        links=parse_links(links),
        kind=kind,
        team=team,
        visibility=visibility,
        reading=reading,
    )


@dataclass(frozen=True, kw_only=True)
class Entry(SubmissionMetadata):
    id: str
    arrival_time: float
    """The Unix time at which the upload started."""
    content_hash: str
    """The SHA-256 of the decoded outputs, from `Submission.check`."""
    is_hidden: bool = False
    """Whether the organiser has removed it from the leaderboard."""
    error: str | None = None
    """Why scoring failed."""
    leak_evidence: str | None = None
    """Why it was flagged as a copy of the ground truth. Only organisers may see this."""
    is_cleared: bool = False
    """Whether the organiser has lifted the flag."""
    is_published: bool = False
    """Whether the organiser has allowed previews of its outputs."""
    weights_sha256: str = ""
    """The hash of the Inception weights that its measurements were made with. Empty while it needs scoring."""
    results: Mapping[str, Result] = field(default_factory=dict)
    """By `EvaluationSplit.key`. It includes the secret split's, so it must not be returned to a caller."""
    final_choice_time: float = 0
    """The Unix time at which its team last chose it as the final entry of a challenge, or 0."""

    @property
    def is_listed(self) -> bool:
        return self.visibility == "listed" and not self.is_hidden

    @property
    def is_flagged(self) -> bool:
        return bool(self.leak_evidence) and not self.is_cleared

    @property
    def has_previews(self) -> bool:
        """Whether its outputs may be shown. Clearing a flag restores the scores, but not this."""
        return bool(self.origin) or (self.is_published and not self.leak_evidence)

    @property
    def has_failed(self) -> bool:
        return self.error is not None

    def get_status(self, split_key: str) -> EntryStatus:
        """Return the stored status on the split with `split_key`. Only the queue knows the status `scoring`."""
        if self.has_failed:
            return "failed"
        if split_key not in self.results:
            return "queued"
        return "flagged" if self.is_flagged else "scored"

    def has_metric(self, metric: str) -> bool:
        """Return whether any stored result contains the key `metric`."""
        return any(metric in result["slices"]["all"] for result in self.results.values())
