import pytest
from PIL import Image

import dpd300
from tests.helpers.files import make_zip, read_files, write_release


@pytest.fixture
def release(tmp_path):
    return write_release(tmp_path / "release")


@pytest.fixture
def release_with_three_invalid_triplets(release):
    (release / "mask/3.png").unlink()
    Image.new("L", (101, 72)).save(release / "mask/5.png")
    Image.new("RGB", (50, 72)).save(release / "groundtruth/6.png")
    return release


def test_an_incomplete_triplet_is_excluded_and_reported(cli, release, tmp_path):
    (release / "mask/3.png").unlink()
    output = cli(tmp_path, "build", release, "--dry-run")
    assert "11 triplets" in output
    assert "3: no image in mask/" in output


def test_a_larger_ground_truth_of_the_same_aspect_ratio_is_accepted(release, tmp_path):
    Image.open(release / "groundtruth/4.png").resize((125, 90)).save(release / "groundtruth/4.png")
    report = dpd300.build(release, dry_run=True, home=tmp_path)
    assert (report.triplets, report.left_out) == (12, [])


def test_too_many_invalid_triplets_fail_the_build(cli, release_with_three_invalid_triplets, tmp_path):
    message = cli(tmp_path, "build", release_with_three_invalid_triplets, fails=True)
    for expected in (
        "3 of 12",
        "--allow-gaps",
        "no image in mask/",
        "mask/5.png is empty",
        "groundtruth/6.png is 50x72",
    ):
        assert expected in message


def test_allow_gaps_builds_the_valid_triplets_and_the_card_lists_the_others(
    cli, release_with_three_invalid_triplets, tmp_path
):
    cli(tmp_path, "build", release_with_three_invalid_triplets, "--allow-gaps", "--features", "torchvision")
    assert list(dpd300.load(tmp_path)["id"]) == ["1", "2", "4", "7", "8", "9", "10", "11", "12"]
    assert "mask/5.png is empty" in (tmp_path / "dpd300/README.md").read_text()


def test_a_zip_has_the_same_fingerprint_as_its_directory(release, tmp_path):
    files = {f"Release/{name.title()}": content for name, content in read_files(release).items()}
    (zip_path := tmp_path / "archive.zip").write_bytes(make_zip(files))
    expected = dpd300.build(release, dry_run=True, home=tmp_path).fingerprint
    assert dpd300.build(zip_path, dry_run=True, home=tmp_path).fingerprint == expected
