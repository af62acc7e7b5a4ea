import csv
import io
from collections import Counter

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

import dpd300
from dpd300.io.images import ImageError, decode_image
from dpd300.triplet import Triplet
from tests.dpd300.synthesis.factories import INTRUDER_DIRECTORY, SCENE_PATHS, find_changed_pixels, write_scenes
from tests.helpers.files import decode_with_pillow, encode_with_pillow, read_files

DUPLICATES = {
    "z-small.jpg": (SCENE_PATHS[0], lambda image: image.reduce(3)),
    "z-crop.jpg": (SCENE_PATHS[1], lambda image: image.crop((150, 100, 700, 500))),
    "z-mirror.jpg": (SCENE_PATHS[3], lambda image: ImageOps.mirror(image.crop((60, 0, 768, 480)))),
    "z-tilt.jpg": (SCENE_PATHS[4], lambda image: image.rotate(7).point(lambda level: level * 0.7)),
}


@pytest.fixture(scope="module")
def scene_directory(tmp_path_factory):
    """20 distinct scenes, one of them with EXIF metadata."""
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = "secret location"
    extra_files = {"phone.JPG": encode_with_pillow(Image.open(SCENE_PATHS[30]), "JPEG", exif=exif)}
    return write_scenes(tmp_path_factory.mktemp("scenes"), 19, extra_files)


@pytest.fixture(scope="module")
def release_directory(scene_directory, tmp_path_factory):
    directory = tmp_path_factory.mktemp("synth") / "release"
    dpd300.synth(scene_directory, INTRUDER_DIRECTORY, directory, seed=0)
    return directory


@pytest.fixture(scope="module")
def category_rows(release_directory):
    return list(csv.DictReader(io.StringIO((release_directory / "categories.csv").read_text("utf-8-sig"))))


@pytest.fixture(scope="module")
def triplets(release_directory, category_rows):
    def read_triplet(triplet_id):
        photo, mask, ground_truth = (
            decode_with_pillow((release_directory / subdirectory / f"{triplet_id}.png").read_bytes())
            for subdirectory in ("dataset", "mask", "groundtruth")
        )
        return Triplet(photo, mask > 0, ground_truth)

    return [read_triplet(row["id"]) for row in category_rows]


@pytest.fixture(scope="module")
def unfiltered_scene_directory(tmp_path_factory):
    """8 distinct scenes, `DUPLICATES`, an unreadable image and a text file."""
    extra_files = {"broken.png": b"text", "notes.txt": b""}
    for name, (original_path, transform) in DUPLICATES.items():
        extra_files[name] = encode_with_pillow(transform(Image.open(original_path).convert("RGB")), "JPEG", quality=60)
    return write_scenes(tmp_path_factory.mktemp("unfiltered"), 8, extra_files)


@pytest.fixture(scope="module")
def expected_skip_reasons():
    with pytest.raises(ImageError) as decode_error:
        decode_image(b"text")
    duplicate_reasons = {f"{name} shows the same scene as {path.name}" for name, (path, _) in DUPLICATES.items()}
    return {f"broken.png {decode_error.value}", *duplicate_reasons}


def test_the_command_with_its_default_seed_writes_identical_files(scene_directory, release_directory, tmp_path, cli):
    assert "Wrote 20 triplets" in cli(tmp_path, "synth", scene_directory, INTRUDER_DIRECTORY, "--out", tmp_path / "out")
    assert read_files(tmp_path / "out") == read_files(release_directory)


def test_another_seed_changes_every_mask(scene_directory, release_directory, tmp_path):
    dpd300.synth(scene_directory, INTRUDER_DIRECTORY, tmp_path / "out", seed=1)
    masks = set(read_files(tmp_path / "out/mask").values())
    assert len(masks - set(read_files(release_directory / "mask").values())) == 20


def test_only_the_owner_can_access_the_release(release_directory):
    assert release_directory.stat().st_mode & 0o077 == 0


def test_each_scene_is_used_once(scene_directory, category_rows):
    assert sorted(row["scene"] for row in category_rows) == sorted(path.name for path in scene_directory.iterdir())


def test_the_ground_truth_equals_the_scene(scene_directory, category_rows, triplets):
    for row, triplet in zip(category_rows, triplets, strict=True):
        np.testing.assert_array_equal(triplet.ground_truth, Image.open(scene_directory / row["scene"]).convert("RGB"))


def test_the_photo_equals_the_ground_truth_outside_the_mask(triplets):
    assert [find_changed_pixels(triplet)[~triplet.mask].sum() for triplet in triplets] == [0] * 20


def test_the_mask_has_a_margin_around_the_intruder(triplets):
    changed_fractions = [find_changed_pixels(triplet)[triplet.mask].mean() for triplet in triplets]
    assert 0.5 < min(changed_fractions) <= max(changed_fractions) < 0.98


def test_mask_sizes_are_spread_evenly_over_the_bins(triplets):
    assert Counter(min(4, int(10 * triplet.mask.mean())) for triplet in triplets) == dict.fromkeys(range(5), 4)


def test_the_category_is_that_of_the_cutout(category_rows):
    assert [row["category"] for row in category_rows] == [row["intruder"].partition("/")[0] for row in category_rows]


def test_photos_have_no_metadata(release_directory):
    contents = read_files(release_directory / "dataset").values()
    assert [Image.open(io.BytesIO(content)).info for content in contents] == [{}] * 20


def test_build_reads_a_label_for_every_triplet(release_directory, tmp_path):
    assert len(dpd300.build(release_directory, dry_run=True, home=tmp_path).labels) == 20


def test_duplicate_and_unreadable_scenes_are_skipped(unfiltered_scene_directory, expected_skip_reasons, tmp_path):
    report = dpd300.synth(unfiltered_scene_directory, INTRUDER_DIRECTORY, tmp_path / "out", max_side=64)
    assert (report.triplets, set(report.skipped)) == (8, expected_skip_reasons)


def test_a_count_above_the_usable_scenes_fails_with_the_reasons_and_writes_nothing(
    unfiltered_scene_directory, expected_skip_reasons, tmp_path, cli
):
    arguments = unfiltered_scene_directory, INTRUDER_DIRECTORY, "--out", tmp_path / "out", "--count", 9
    heading, *bullets = cli(tmp_path, "synth", *arguments, fails=True).strip().split("\n  - ")
    assert "8 usable scenes, expected at least 9" in heading
    assert set(bullets) == expected_skip_reasons
    assert list(tmp_path.iterdir()) == []


def test_count_and_max_side_limit_the_release(unfiltered_scene_directory, tmp_path):
    report = dpd300.synth(unfiltered_scene_directory, INTRUDER_DIRECTORY, tmp_path / "out", count=3, max_side=200)
    assert report.triplets == 3
    assert [max(Image.open(path).size) for path in (tmp_path / "out/dataset").iterdir()] == [200] * 3


@pytest.mark.parametrize(
    ("options", "message"),
    [({"count": 0}, "--count must be >= 1, got 0"), ({"max_side": 63}, "--max-side must be >= 64, got 63")],
)
def test_an_option_out_of_range_is_rejected(scene_directory, tmp_path, options, message):
    with pytest.raises(dpd300.BenchmarkError, match=message):
        dpd300.synth(scene_directory, INTRUDER_DIRECTORY, tmp_path / "out", **options)


def test_a_non_empty_output_directory_is_rejected(scene_directory, release_directory, tmp_path, cli):
    message = cli(tmp_path, "synth", scene_directory, INTRUDER_DIRECTORY, "--out", release_directory, fails=True)
    assert f"{release_directory} is not empty" in message
