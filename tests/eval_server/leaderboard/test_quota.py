"""One team, under two spellings, sends an invalid upload and then eight valid ones in parallel."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.helpers.cli import invite_team
from tests.helpers.files import (
    decode_with_pillow,
    encode_with_pillow,
    make_submission_files,
    make_submission_zip,
    make_zip,
)


@pytest.fixture(scope="module")
def uploads(public_server, tiny_release):
    keys = [invite_team(public_server.home, team) for team in ("Parallel", "parallel")]
    assert public_server.upload(b"invalid", key=keys[0]).status_code == 422
    zips = [make_submission_zip(tiny_release, shade) for shade in range(8)]

    def upload_shade(shade):
        return public_server.upload(zips[shade], f"parallel {shade}", keys[shade % 2])

    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(upload_shade, range(8)))
    entries = {
        shade: public_server.wait_for_result(response.json()["id"])
        for shade, response in enumerate(responses)
        if response.status_code == 202
    }
    best_shade = min(entries, key=lambda shade: entries[shade]["result"]["slices"]["all"]["fid"])
    return SimpleNamespace(key=keys[0], responses=responses, best_shade=best_shade, best_entry=entries[best_shade])


def test_exactly_the_daily_limit_is_accepted(uploads):
    assert sorted(response.status_code for response in uploads.responses) == [202] * 5 + [429] * 3


def test_the_same_pixels_in_another_format_are_a_duplicate_and_need_no_quota(public_server, tiny_release, uploads):
    files = {
        f"again/{name}": encode_with_pillow(decode_with_pillow(content), "BMP")
        for name, content in make_submission_files(tiny_release, uploads.best_shade).items()
    }
    response = public_server.upload(make_zip(files), "again", uploads.key)
    assert response.json() == {"id": uploads.best_entry["id"], "repeated": True}


def test_the_leaderboard_has_the_teams_best_entry_unless_all_are_requested(public_server, uploads):
    assert [name for name in public_server.list_names() if name.startswith("parallel")] == [uploads.best_entry["name"]]
    assert sum(name.startswith("parallel") for name in public_server.list_names(all=True)) == 5
