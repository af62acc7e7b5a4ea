import asyncio

import pytest
from starlette.exceptions import HTTPException

from eval_server import limits
from eval_server.api.body_reader import LimitedBodyReader


@pytest.mark.parametrize(
    ("path", "size"),
    [
        ("/api/submissions", 5 * 2**30),
        ("/api/demo/inpaint", 65 * 2**20),
        ("/api/session", 2**20 + 1),
        ("/gradio_api/queue/join", 2**20 + 1),
    ],
)
def test_a_declared_size_above_the_limit_is_refused_without_reading_the_body(local_server, path, size):
    assert local_server.post_content_length(path, size) == 413


@pytest.mark.parametrize("path", ["/api/session", "/gradio_api/queue/join"])
def test_a_chunked_body_above_the_limit_is_refused(local_server, path):
    chunks = (b" " * 2**19 for _ in range(3))
    response = local_server.post(path, content=chunks, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.json()) == (413, {"detail": "The upload is larger than the limit of 1 MB."})


def test_a_route_with_a_higher_limit_reads_a_body_above_the_default(local_server):
    response = local_server.upload(bytes(2 * 2**20))
    assert response.status_code == 422
    assert "not a zip" in response.text


def test_a_stalled_body_times_out(monkeypatch):
    monkeypatch.setattr(limits, "BODY_IDLE_TIMEOUT_SECONDS", 0.01)
    reader = LimitedBodyReader({"headers": []}, asyncio.Event().wait)
    with pytest.raises(HTTPException, match=r"408: The upload stalled"):
        asyncio.run(reader())
