"""Who may see and change an entry."""

from itertools import count
from types import SimpleNamespace

import pytest

from tests.helpers.cli import invite_team, run_cli
from tests.helpers.files import make_submission_zip

_team_numbers = count()


@pytest.fixture
def unlisted(public_server, tiny_release):
    """An unlisted entry of a new team."""
    name = f"blind {next(_team_numbers)}"
    key = invite_team(public_server.home, name)
    fields = {"unlisted": "true", "links": "https://example.org/us", "description": "Ours"}
    entry = public_server.score(make_submission_zip(tiny_release), name, key, **fields)
    return SimpleNamespace(id=entry["id"], name=name, key=key, result=entry["result"])


def test_an_unlisted_entry_shows_its_scores_but_not_its_authors(public_server, unlisted):
    assert unlisted.name not in public_server.list_names(all=True)
    entry = public_server.get(f"/api/submissions/{unlisted.id}").json()
    assert [entry[key] for key in ("team", "description", "links", "result")] == ["", "", [], unlisted.result]


def test_only_its_team_can_list_an_entry(public_server, unlisted):
    keys = None, invite_team(public_server.home, "Rival"), unlisted.key
    assert [public_server.apply_team_action(unlisted.id, "list", key).status_code for key in keys] == [401, 403, 200]
    assert unlisted.name in public_server.list_names()


def test_a_withdrawn_entry_is_private_and_still_counts_against_the_quota(public_server, unlisted):
    for action in ("list", "withdraw"):
        public_server.apply_team_action(unlisted.id, action, unlisted.key).raise_for_status()
    assert unlisted.name not in public_server.list_names(all=True)
    assert public_server.get(f"/api/submissions/{unlisted.id}").status_code == 404
    assert public_server.get_with_key("/api/team", unlisted.key).json()["left_today"] == 4


def test_an_unlisted_entry_cannot_be_final(public_server, unlisted):
    assert public_server.apply_team_action(unlisted.id, "final", unlisted.key).status_code == 409


def test_the_organiser_can_hide_and_restore_an_entry(public_server, unlisted):
    public_server.apply_team_action(unlisted.id, "list", unlisted.key).raise_for_status()
    assert run_cli(public_server.home, "admin", "hide", unlisted.id) == "Hidden: 1 entry.\n"
    assert unlisted.name not in public_server.list_names(all=True)
    run_cli(public_server.home, "admin", "show", unlisted.id)
    assert unlisted.name in public_server.list_names()
