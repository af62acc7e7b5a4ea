"""Authentication of a request, and the permissions of its principal. The API and the pages both use this module."""

import secrets
from typing import Literal

from starlette.requests import HTTPConnection

from eval_server.auth.api_keys import ApiKeyStore, Principal, generate_api_key
from eval_server.errors import AuthenticationError, PermissionDeniedError
from eval_server.settings import Settings

type Permission = Literal["view_photos", "submit", "administer"]

API_KEY_COOKIE = "dpd300_key"
_LOCAL_USER = Principal(team="")
_LOCAL_ORGANISER = Principal(team="", is_organiser=True)


class Authorizer:
    def __init__(self, api_keys: ApiKeyStore, settings: Settings) -> None:
        self._api_keys = api_keys
        self._settings = settings
        self.local_organiser_key = generate_api_key()
        """For `dpd300 admin` in the same workspace. It is valid until this process exits."""

    def require_permission(self, connection: HTTPConnection, permission: Permission) -> Principal | None:
        """Return the principal of `connection`, or None if this server grants `permission` without authentication.

        Raises:
            AuthenticationError: If the API key is missing, unknown or revoked.
            PermissionDeniedError: If the principal lacks `permission`.
        """
        if permission == "view_photos" and (self._settings.has_open_photos or not self._settings.is_public):
            return None
        principal = self.authenticate_key(self._get_api_key(connection))
        if permission == "administer" and not principal.is_organiser:
            raise PermissionDeniedError("This needs an organiser's key, from `dpd300 admin invite NAME --organiser`.")
        return principal

    def find_principal(self, connection: HTTPConnection) -> Principal | None:
        """Return the principal of `connection`, or None if it may not submit."""
        try:
            return self.require_permission(connection, "submit")
        except AuthenticationError, PermissionDeniedError:
            return None

    def authenticate_key(self, api_key: str) -> Principal:
        """Return the principal of `api_key`, which must be active. Only a local server accepts an empty key."""
        if not api_key:
            if self._settings.is_public:
                raise AuthenticationError(
                    "This needs a team's key from the organiser, sent as `Authorization: Bearer KEY`."
                )
            return _LOCAL_USER
        if secrets.compare_digest(api_key.encode(errors="replace"), self.local_organiser_key.encode()):
            return _LOCAL_ORGANISER
        principal = self._api_keys.find_principal(api_key)
        if principal is None or principal.state == "revoked":
            raise AuthenticationError("That key is unknown or has been revoked; ask the organiser for a new one.")
        if principal.state == "pending":
            raise PermissionDeniedError(f"The team {principal.team} is waiting for the organiser's approval.")
        return principal

    def _get_api_key(self, connection: HTTPConnection) -> str:
        scheme, _, credentials = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return credentials.strip()
        # All ports of a host share its cookies, so a local server would reject the cookie of another local server.
        return connection.cookies.get(API_KEY_COOKIE, "").strip() if self._settings.is_public else ""
