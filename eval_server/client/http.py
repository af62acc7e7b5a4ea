"""HTTP requests to a leaderboard. The client sends no credential other than the API key that it is given."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
from pydantic import TypeAdapter, ValidationError
from tqdm import tqdm

from dpd300.errors import BenchmarkError
from eval_server.json_models import JsonModel, format_validation_errors
from eval_server.schemas import ErrorResponse, UploadResponse

# A server can take minutes to validate a large upload or to recompute its leaderboard.
_TIMEOUT = httpx.Timeout(1800, connect=20)
_UNAVAILABLE_STATUSES = (502, 503, 504)


class ServerUnreachableError(BenchmarkError):
    """The connection failed, or the server is temporarily unavailable."""


class ApiClient:
    """Each method raises `BenchmarkError`, with the server's message, for a response that is not a success."""

    def __init__(self, url: str, api_key: str | None = None, *, use_proxy: bool = True) -> None:
        """Send requests to the server at `url` with `api_key`. `use_proxy` applies the environment's proxy settings."""
        if not url.lower().startswith(("http://", "https://")):
            raise BenchmarkError(f"{url} is not a server's URL; start it with https:// or http://")
        if api_key and not (api_key.isascii() and api_key.strip().isprintable()):
            raise BenchmarkError("The key contains characters that are not printable ASCII; copy it again")
        self.url = url.partition("#")[0].partition("?")[0].rstrip("/")
        self._headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        self._http_client = httpx.Client(timeout=_TIMEOUT, trust_env=use_proxy)

    def get_json[R](self, path: str, response_type: type[R]) -> R:
        """GET `path`, and parse the response as `response_type`."""
        with self._send_request("GET", path) as response:
            return self._parse_response(response, response_type)

    def post_json[R](self, path: str, body: JsonModel, response_type: type[R]) -> R:
        """POST `body` to `path`, and parse the response as `response_type`."""
        # Defaults are omitted, so that an older server does not reject a field that the user did not set.
        with self._send_request("POST", path, json=body.model_dump(exclude_defaults=True)) as response:
            return self._parse_response(response, response_type)

    def download_file(self, path: str, target_path: Path) -> None:
        """GET `path` into the file `target_path`, with a progress bar."""
        with self._send_request("GET", path) as response, target_path.open("wb") as file:
            size = int(response.headers.get("content-length", 0))
            with tqdm.wrapattr(file, "write", size, desc="Downloading", leave=False, delay=0.5) as tracked_file:
                for chunk in response.iter_bytes():
                    tracked_file.write(chunk)

    def upload_zip(self, zip_path: Path, fields: Mapping[str, str]) -> UploadResponse:
        """POST the submission at `zip_path` with the form `fields`, with a progress bar."""
        size = zip_path.stat().st_size
        with (
            zip_path.open("rb") as file,
            tqdm.wrapattr(file, "read", size, desc="Uploading", leave=False) as tracked_file,
            self._send_request(
                "POST", "/api/submissions", data=fields, files={"file": ("upload.zip", tracked_file)}
            ) as response,
        ):
            return self._parse_response(response, UploadResponse)

    @contextmanager
    def _send_request(
        self, method: str, path: str, *, json: Any = None, data: Mapping[str, str] | None = None, files: Any = None
    ) -> Iterator[httpx.Response]:
        try:
            with self._http_client.stream(
                method, self.url + path, headers=self._headers, json=json, data=data, files=files
            ) as response:
                if not response.is_success:
                    raise self._make_error(response)
                yield response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ServerUnreachableError(f"{self.url} could not be reached ({error or type(error).__name__})") from None

    def _parse_response[R](self, response: httpx.Response, response_type: type[R]) -> R:
        try:
            return TypeAdapter(response_type).validate_json(response.read(), strict=True)
        except ValidationError as error:
            raise BenchmarkError(
                f"{self.url} is not a dpd300 leaderboard: {response.url.path} returned an invalid response "
                f"({format_validation_errors(error.errors()[:1])})"
            ) from None

    def _make_error(self, response: httpx.Response) -> BenchmarkError:
        if response.is_redirect:
            return BenchmarkError(f"{self.url} redirects to {response.headers.get('location')}; use that server's URL")
        try:
            message = ErrorResponse.model_validate_json(response.read()).detail
        except ValidationError:
            message = f"{self.url} responded with {response.status_code} {response.reason_phrase}"
        if response.status_code == 401:
            message += " Give it with --key or DPD300_KEY."
        return (ServerUnreachableError if response.status_code in _UNAVAILABLE_STATUSES else BenchmarkError)(message)
