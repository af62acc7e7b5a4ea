"""The options of `dpd300 serve`. A Space stores them in `settings.json`."""

from collections.abc import Sequence

from pydantic import Field

from eval_server import limits
from eval_server.json_models import StoredModel


class Settings(StoredModel):
    is_public: bool = Field(False, alias="public")
    """Whether other machines can reach the server, in which case submitting and viewing photos need an API key."""
    has_open_photos: bool = Field(False, alias="open_photos")
    """Whether a public server shows the photos without an API key."""
    requires_approval: bool = Field(False, alias="approve_teams")
    """Whether a team that signs in with Hugging Face must wait for the organiser's approval."""
    daily_limit: int = limits.DEFAULT_DAILY_LIMIT
    """The maximum number of submissions per team in any 24 hours."""
    contact: str = ""
    """How teams reach the organiser, such as an email address or a URL."""
    with_lpips: bool = Field(False, alias="lpips")
    baseline_names: Sequence[str] | None = Field(None, alias="baselines")
    """The baselines to enter. None selects all that can run on this machine."""
