"""A challenge on 22 images, 10 of them secret. The team `chooser` picks a final entry, and `default` does not."""

import csv
from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np
import pytest

import dpd300
from dpd300.workspace import Workspace
from eval_server.leaderboard.splits import BenchmarkSnapshot
from tests.helpers.app import open_app
from tests.helpers.cli import invite_team, run_cli
from tests.helpers.files import copy_workspace, make_submission_files, make_submission_zip, write_files, write_release
from tests.helpers.scoring import score_like_server
from tests.helpers.server import run_server

CLOSING_TIME = "2100-01-01T00:00Z"
SHADES = (0, 128)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return write_release(tmp_path_factory.mktemp("release") / "challenge", count=22)


@pytest.fixture(scope="module")
def built_home(release, tmp_path_factory):
    home = tmp_path_factory.mktemp("built")
    dpd300.build(release, features="torchvision", home=home)
    return home


@pytest.fixture
def home(built_home, tmp_path):
    return copy_workspace(built_home, tmp_path / "home")


@pytest.fixture(scope="module")
def challenge(release, built_home, tmp_path_factory):
    """The stopped workspace of an open challenge, in which both teams have submitted both shades."""
    directory = tmp_path_factory.mktemp("challenge")
    home = copy_workspace(built_home, directory / "home")
    run_cli(
        home, "admin", "challenge", "--opens", "2099-01-01T00:00Z", "--closes", CLOSING_TIME, "--secret-share", 0.45
    )
    keys = {team: invite_team(home, team) for team in ("chooser", "default")}
    with run_server(home, "--public") as server:
        run_cli(home, "admin", "challenge", "--opens", "never")
        entries = {
            (team, shade): server.score(make_submission_zip(release, shade), f"{team} {shade}", key)
            for team, key in keys.items()
            for shade in SHADES
        }
        best_shade, worst_shade = sorted(
            SHADES, key=lambda shade: entries["default", shade]["result"]["slices"]["all"]["fid"]
        )
        chosen_entry = entries["chooser", worst_shade]
        server.apply_team_action(chosen_entry["id"], "final", keys["chooser"]).raise_for_status()

    outputs = write_files(directory / "outputs", make_submission_files(release, worst_shade))
    score_like_server(outputs, per_image=directory / "scores.csv", home=home)
    rows = csv.DictReader((directory / "scores.csv").read_text().splitlines())
    return SimpleNamespace(
        home=home,
        keys=keys,
        chosen_entry=chosen_entry,
        chosen_psnrs=np.array([float(row["psnr"]) for row in rows]),
        best_default_entry=entries["default", best_shade],
        secret_indices=BenchmarkSnapshot.load(Workspace.resolve(home)).splits["secret"].slices["all"],
    )


@pytest.fixture
def app(challenge, tmp_path):
    with open_app(copy_workspace(challenge.home, tmp_path / "home"), is_public=True) as app:
        yield app


@pytest.fixture
def closed_app(app):
    # This fills the response cache, which the close must invalidate.
    assert app.get("/api/leaderboard").json()["share"] == "open"
    app.post_admin_action("challenge", closes=datetime.now(UTC).isoformat()).raise_for_status()
    return app


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [
        (["--closes", "2100-01-01 12:00"], "time zone"),
        (["--opens", CLOSING_TIME, "--closes", CLOSING_TIME], "must close after it opens"),
        (["--secret-share", 0.5], "needs --closes"),
        (["--secret-share", 50, "--closes", CLOSING_TIME], "such as 0.5; got 50"),
        (["--secret-share", 0.1, "--closes", CLOSING_TIME], "each split needs 10"),
    ],
)
def test_invalid_terms_are_rejected_and_not_stored(home, options, expected_text):
    assert expected_text in run_cli(home, "admin", "challenge", *options, fails=True)
    assert not list(home.rglob("challenge.json"))


def test_terms_that_are_not_given_keep_their_values(home):
    run_cli(home, "admin", "challenge", "--closes", CLOSING_TIME)
    expected = "Opens: not set\nCloses: 2100-01-01 00:00 UTC\nSecret: 10 images\nRules: 0 words\n"
    assert run_cli(home, "admin", "challenge", "--secret-share", 0.45) == expected
    assert run_cli(home, "admin", "challenge") == expected


def test_an_upload_before_the_opening_is_refused(app, challenge, release):
    app.post_admin_action("challenge", opens="2099-01-01T00:00Z").raise_for_status()
    response = app.upload(make_submission_zip(release, 7), key=challenge.keys["default"])
    assert (response.status_code, response.json()["detail"]) == (403, "The challenge opens on 2099-01-01 00:00 UTC.")


def test_a_result_omits_the_secret_images_while_the_challenge_is_open(challenge):
    expected = np.delete(challenge.chosen_psnrs, challenge.secret_indices).mean()
    assert challenge.chosen_entry["result"]["slices"]["all"]["psnr"] == round(expected, 2)


def test_a_comparison_omits_the_secret_images_while_the_challenge_is_open(app, challenge):
    entry_id = challenge.chosen_entry["id"]
    assert app.get("/api/compare", params={"a": entry_id, "b": entry_id}).json()["slices"]["all"]["n"] == 12


def test_a_report_omits_the_secret_images_while_the_challenge_is_open(challenge, release, tmp_path):
    run_cli(challenge.home, "report", release / "dataset", "--no-stored", "--out", tmp_path / "report")
    rows = csv.DictReader((tmp_path / "report/scores.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row["n"] for row in rows if row["slice"] == "all"] == ["12"]
    assert not (tmp_path / "report/figure7.png").exists()


@pytest.mark.parametrize("split_name", ["open", "secret"])
def test_every_route_with_scores_names_the_split(request, challenge, split_name):
    app, entry_id = (
        request.getfixturevalue("app" if split_name == "open" else "closed_app"),
        challenge.chosen_entry["id"],
    )
    assert app.get(f"/api/submissions/{entry_id}").json()["result"]["share"] == split_name
    assert app.get("/api/compare", params={"a": entry_id, "b": entry_id}).json()["share"] == split_name
    for path in ("/api/leaderboard.csv", "/api/leaderboard.tex", f"/entries/{entry_id}", "/team"):
        text = app.get_with_key(path, challenge.keys["chooser"]).text
        assert f"{split_name} split" in text
        assert "all images" not in text
    assert f"{split_name} split" in app.post_admin_action("export").text


def test_the_commands_name_the_split(challenge, release, tmp_path):
    outputs = write_files(tmp_path / "outputs", make_submission_files(release))
    assert "from the open split" in run_cli(challenge.home, "admin", "list")
    with run_server(challenge.home, "--public") as server:
        options = "--to", server.url, "--name", "again", "--key", challenge.keys["default"]
        assert "open images only" in run_cli(challenge.home, "submit", outputs, *options)
        run_cli(tmp_path, "report", "--from", server.url, "--out", tmp_path / "report")
    assert "Scores on the open split" in (tmp_path / "report/index.html").read_text()


def test_the_secret_fraction_cannot_change_after_a_submission(app):
    response = app.post_admin_action("challenge", secret_share=0.5)
    assert response.status_code == 409
    assert "cannot change" in response.text


def test_a_team_sees_its_choice_or_else_its_best_entry_as_final(app, challenge):
    final_ids = [app.get_with_key("/api/team", key).json()["final"] for key in challenge.keys.values()]
    assert final_ids == [challenge.chosen_entry["id"], challenge.best_default_entry["id"]]


def test_the_final_entries_are_ranked_after_the_close(closed_app, challenge):
    assert set(closed_app.list_names()) == {challenge.chosen_entry["name"], challenge.best_default_entry["name"]}


def test_scores_are_from_the_secret_images_after_the_close(closed_app, challenge):
    leaderboard = closed_app.get_with_key("/api/leaderboard", closed_app.organiser_key).json()
    row = next(row for row in leaderboard["entries"] if row["id"] == challenge.chosen_entry["id"])
    assert leaderboard["share"] == "secret"
    assert row["slices"]["all"]["psnr"] == pytest.approx(challenge.chosen_psnrs[challenge.secret_indices].mean())


@pytest.mark.parametrize("is_organiser", [False, True])
def test_a_submission_after_the_close_is_refused(closed_app, challenge, release, is_organiser):
    key = closed_app.organiser_key if is_organiser else challenge.keys["default"]
    response = closed_app.upload(make_submission_zip(release, 7), key=key)
    assert response.status_code == 403
    assert "closed on" in response.text


def test_a_team_cannot_withdraw_after_the_close(closed_app, challenge):
    assert (
        closed_app.apply_team_action(challenge.chosen_entry["id"], "withdraw", challenge.keys["chooser"]).status_code
        == 403
    )


def test_a_challenge_cannot_reopen(closed_app):
    response = closed_app.post_admin_action("challenge", closes=CLOSING_TIME)
    assert response.status_code == 409
    assert "cannot reopen" in response.text
