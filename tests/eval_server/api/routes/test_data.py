import io
import zipfile

import numpy as np
import pytest

from eval_server.storage.entries import Entry
from eval_server.storage.events import ClearedEvent, FlaggedEvent, PublishedEvent
from tests.helpers.cli import invite_team, run_cli
from tests.helpers.files import decode_with_pillow, make_submission_files, make_submission_zip, make_zip, read_files


@pytest.fixture(scope="module")
def photo(tiny_release):
    return decode_with_pillow((tiny_release / "dataset/1.png").read_bytes())


def test_the_export_of_a_category_has_only_its_photos_and_masks(local_server, photo):
    archive = zipfile.ZipFile(io.BytesIO(local_server.get("/data/photos-and-masks.zip?category=non-human").content))
    assert sorted(archive.namelist()) == [
        "categories.csv",
        "images/1.png",
        "images/2.png",
        "masks/1.png",
        "masks/2.png",
    ]
    assert np.array_equal(decode_with_pillow(archive.read("images/1.png")), photo)


def test_a_photo_has_the_pixels_of_the_release(local_server, photo):
    assert np.array_equal(decode_with_pillow(local_server.get("/data/images/1.png").content), photo)


def test_the_parquet_file_is_served_unchanged(local_server):
    assert local_server.get("/data/parquet").content == next((local_server.home / "dpd300/data").iterdir()).read_bytes()


def test_a_teams_upload_is_not_served_as_a_baseline(local_server, tiny_release):
    entry = local_server.score(make_submission_zip(tiny_release, 94), "not a baseline")
    for url in (f"/data/baselines/{entry['id']}.zip", f"/data/baselines/{entry['id']}/1.jpg"):
        assert local_server.get(url).status_code == 404


def test_the_example_zip_gets_the_scores_of_its_baseline(local_server):
    baseline = next(row for row in local_server.list_entries() if row["name"] == "fm")
    example = local_server.get(f"/data/baselines/{baseline['id']}.zip").content
    assert local_server.score(example, "example")["result"]["slices"] == baseline["slices"]


@pytest.fixture(scope="module")
def enter_baseline(public_server, organiser_key):
    """A function that enters `files` as a baseline. It returns the id, and a function that gives a preview's status."""
    team_key = invite_team(public_server.home, "Viewer")

    def enter_files(name, files):
        entry_id = public_server.score(make_zip(files), name, organiser_key, baseline="true")["id"]

        def get_preview_status():
            status = public_server.get_with_key(f"/data/baselines/{entry_id}/1.jpg", team_key).status_code
            assert (entry_id in public_server.get_with_key("/data/photos/1", team_key).text) == (status == 200)
            return status

        return entry_id, get_preview_status

    return enter_files


def test_a_baseline_from_elsewhere_has_previews_only_while_it_is_published(public_server, enter_baseline, tiny_release):
    entry_id, get_preview_status = enter_baseline("made elsewhere", make_submission_files(tiny_release, 95))
    statuses = [get_preview_status()]
    for options in ([], ["--off"]):
        run_cli(public_server.home, "admin", "previews", entry_id, *options)
        statuses.append(get_preview_status())
    assert statuses == [404, 200, 404]


def test_cleared_ground_truth_has_no_previews_and_cannot_be_published(public_server, enter_baseline, tiny_release):
    entry_id, get_preview_status = enter_baseline("upper bound", read_files(tiny_release / "groundtruth"))
    run_cli(public_server.home, "admin", "clear", entry_id)
    assert "upper bound" in public_server.list_names()
    assert "has been flagged" in run_cli(public_server.home, "admin", "previews", entry_id, fails=True)
    assert get_preview_status() == 404


def test_a_flag_ends_previews_that_were_published_before_it():
    entry = Entry(id="1", name="baseline", kind="baseline", arrival_time=0, content_hash="")
    for event in (PublishedEvent(), FlaggedEvent(evidence="a copy"), ClearedEvent()):
        entry = event.apply_to(entry)
    assert not entry.has_previews


def test_the_organiser_cannot_publish_a_teams_outputs(local_server, tiny_release):
    entry_id = local_server.score(make_submission_zip(tiny_release, 94), "not a baseline")["id"]
    assert "a team's upload" in run_cli(local_server.home, "admin", "previews", entry_id, fails=True)
