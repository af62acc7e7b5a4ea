"""The OAuth authorization code flow with Hugging Face, which a Space offers."""

import os
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlencode

import httpx

from eval_server.errors import OAuthProviderError

CALLBACK_PATH = "/sign-in/callback"
_TIMEOUT_SECONDS = 20


@dataclass(frozen=True)
class OAuthClient:
    provider_url: str
    client_id: str
    client_secret: str = field(repr=False)
    redirect_uri: str

    @classmethod
    def from_environment(cls) -> Self | None:
        """Read the variables that the Hub sets in a Space with `hf_oauth: true`. Returns None if one is missing."""
        names = "OPENID_PROVIDER_URL", "OAUTH_CLIENT_ID", "OAUTH_CLIENT_SECRET", "SPACE_HOST"
        values = [os.environ.get(name, "") for name in names]
        if not all(values):
            return None
        provider_url, client_id, client_secret, hosts = values
        # A Space with a custom domain lists two hosts.
        return cls(provider_url, client_id, client_secret, f"https://{hosts.partition(',')[0]}{CALLBACK_PATH}")

    def get_authorization_url(self, state: str) -> str:
        """Return the provider's sign-in page, which passes `state` back to the callback."""
        query = {"response_type": "code", "scope": "openid profile", "state": state, **self._client_parameters}
        return f"{self.provider_url}/oauth/authorize?{urlencode(query)}"

    def fetch_account_name(self, code: str) -> str:
        """Exchange the authorization `code` for the account's name. The access token is not stored."""
        grant = {"grant_type": "authorization_code", "code": code, **self._client_parameters}
        try:
            with httpx.Client(base_url=self.provider_url, timeout=_TIMEOUT_SECONDS) as provider:
                response = provider.post("/oauth/token", data=grant, auth=(self.client_id, self.client_secret))
                access_token = response.raise_for_status().json()["access_token"]
                response = provider.get("/oauth/userinfo", headers={"Authorization": f"Bearer {access_token}"})
                return str(response.raise_for_status().json()["preferred_username"])
        except httpx.HTTPError, KeyError, ValueError:
            raise OAuthProviderError(
                "Hugging Face did not confirm the sign-in; start again from the Submit page."
            ) from None

    @property
    def _client_parameters(self) -> dict[str, str]:
        return {"client_id": self.client_id, "redirect_uri": self.redirect_uri}
