import json

import numpy as np
import pytest

from dpd300.protocol import READING_NOTES
from tests.helpers.cli import invite_team
from tests.helpers.files import (
    decode_with_pillow,
    encode_with_pillow,
    make_enlarged_outputs,
    make_submission_files,
    make_submission_zip,
    make_zip,
    write_files,
)
from tests.helpers.scoring import score_like_server


def test_an_upload_gets_the_result_that_python_gives(local_server, tiny_release, tmp_path):
    files = make_submission_files(tiny_release, 90)
    renamed_files = {f"out\\result_{name.upper()}": content for name, content in files.items()}
    entry = local_server.score(make_zip(renamed_files), "  Mine\n1 ")
    expected = score_like_server(write_files(tmp_path, files), home=local_server.home)
    assert [entry[key] for key in ("name", "status", "error")] == ["Mine 1", "scored", None]
    # Unlike ==, this distinguishes 12 from 12.0.
    assert json.dumps(entry["result"]) == json.dumps(expected)


def pad_outputs(files):
    padding = (0, 8), (0, 8), (0, 0)
    return {name: encode_with_pillow(np.pad(decode_with_pillow(content), padding)) for name, content in files.items()}


@pytest.mark.parametrize(
    ("options", "expected_tags"),
    [
        ({"pattern": "{id}_out.png", "resize": True}, ["resized", "pasted"]),
        ({"pattern": "{id}_out.png", "resize": True, "paste": False}, ["resized"]),
        ({"paste": True}, ["pasted"]),
        ({"crop": True}, ["cropped"]),
        ({"allow_mismatch": True}, ["mismatch_allowed"]),
    ],
)
def test_a_reading_option_is_applied_and_marked(local_server, tiny_release, tmp_path, options, expected_tags):
    files = (make_enlarged_outputs if "resize" in options else make_submission_files)(tiny_release, 91)
    files = pad_outputs(files) if "crop" in options else files
    entry = local_server.score(make_zip(files), " ".join(expected_tags), **options)
    assert entry["result"] == score_like_server(write_files(tmp_path, files), **options, home=local_server.home)
    row = next(row for row in local_server.list_entries() if row["id"] == entry["id"])
    page = local_server.get(f"/entries/{entry['id']}").text
    assert [key for key in READING_NOTES if row[key]] == expected_tags
    assert [key for key, note in READING_NOTES.items() if note in page] == expected_tags


def test_links_can_be_sent_in_one_field_or_in_several(local_server, tiny_release):
    links = ["https://example.org/a https://example.org/b", "https://example.org/c"]
    entry = local_server.score(make_submission_zip(tiny_release, 93), "three links", links=links)
    assert entry["links"] == ["https://example.org/a", "https://example.org/b", "https://example.org/c"]


def assert_rejected(server, send_request, *expected_texts):
    """The response is a 422 with `expected_texts` and without a server path, and no file is stored."""
    paths_before = sorted((server.home / ".dpd300").rglob("*"))
    response = send_request()
    assert response.status_code == 422
    for text in expected_texts:
        assert text in response.json()["detail"]
    assert str(server.home) not in response.text
    assert sorted((server.home / ".dpd300").rglob("*")) == paths_before


def test_an_invalid_zip_is_rejected_with_each_file_name(local_server, tiny_release):
    files = make_submission_files(tiny_release)
    del files["7.png"]
    files["3.png"] = files["3.png"][:99]
    assert_rejected(local_server, lambda: local_server.upload(make_zip(files)), "missing: 7.png", "3.png is truncated")


def test_a_file_that_is_not_a_zip_is_rejected(local_server):
    assert_rejected(local_server, lambda: local_server.upload(b"text"), "not a zip")


@pytest.mark.parametrize(
    ("fields", "expected_text"),
    [
        ({"name": ""}, "name: Field required"),
        ({"name": " "}, "The name must have 1 to 80 characters"),
        ({"name": "x" * 81}, "1 to 80 characters, but has 81"),
        ({"name": "\x1b[2J"}, "control character"),
        ({"links": "javascript:alert(1)"}, "https://"),
        ({"unlsited": "true"}, "There is no field 'unlsited'"),
        ({"pattern": "out.png"}, "{id}"),
        ({"unlisted": "maybe"}, "unlisted: Input should be a valid boolean"),
    ],
)
def test_an_invalid_field_is_rejected(local_server, tiny_release, fields, expected_text):
    assert_rejected(
        local_server, lambda: local_server.upload(make_submission_zip(tiny_release), **fields), expected_text
    )


@pytest.mark.parametrize("body", [{"json": {"name": "x"}}, {"data": {"name": "x", "file": "outputs.zip"}}])
def test_a_request_without_a_file_is_told_how_to_send_one(local_server, body):
    assert_rejected(local_server, lambda: local_server.post("/api/submissions", **body), "`file`", "-F file=@PATH")


def test_an_unknown_id_gives_404(local_server):
    assert local_server.get("/api/submissions/absent").status_code == 404


def test_only_an_organiser_can_enter_a_baseline(public_server):
    assert (
        public_server.upload(b"", key=invite_team(public_server.home, "Ambitious"), baseline="true").status_code == 403
    )
