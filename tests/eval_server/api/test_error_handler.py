import errno
import json

import pytest
from starlette.datastructures import UploadFile

from dpd300.errors import SubmissionError
from eval_server import errors
from eval_server.api.error_handler import handle_error
from eval_server.workers.process import JobInterruptedError
from tests.helpers.app import open_app


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (errors.OAuthStateError(), 400),
        (errors.AuthenticationError(), 401),
        (errors.PermissionDeniedError(), 403),
        (errors.NotFoundError(), 404),
        (errors.ConflictError(), 409),
        (errors.InvalidInputError(), 422),
        (SubmissionError(), 422),
        (errors.RateLimitError(), 429),
        (errors.OAuthProviderError(), 502),
        (JobInterruptedError(), 503),
        (errors.DiskFullError(), 507),
    ],
)
def test_each_domain_error_has_its_status(error, status):
    assert handle_error(None, error).status_code == status


def test_a_401_names_the_authentication_scheme():
    assert handle_error(None, errors.AuthenticationError()).headers["www-authenticate"] == "Bearer"


def test_a_server_error_is_logged_and_its_message_is_not_returned(caplog):
    response = handle_error(None, OSError(errno.EIO, "Input/output error", "/private/path"))
    assert response.status_code == 500
    assert "/private/path" not in json.loads(response.body)["detail"]
    assert "/private/path" in caplog.text


def test_a_disk_that_fills_while_an_upload_is_spooled_gives_507(home, monkeypatch):
    async def fail_to_write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(UploadFile, "write", fail_to_write)
    with open_app(home) as app:
        response = app.upload(b"content")
    assert response.status_code == 507
    assert "disk is full" in response.json()["detail"]
