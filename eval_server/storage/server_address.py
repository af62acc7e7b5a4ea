"""The content of `server.json`, through which `dpd300 admin` reaches the server of its workspace."""

from pydantic import Field

from eval_server.json_models import StoredModel


class ServerAddress(StoredModel):
    url: str
    api_key: str = Field(alias="key")
    """An organiser's key that is valid until the server process exits."""
