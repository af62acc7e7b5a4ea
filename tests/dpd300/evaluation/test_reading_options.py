import csv
import json

import numpy as np
import pytest
from PIL import Image

import dpd300
from dpd300.evaluation.measurements import Measurements, load_image_scores
from dpd300.protocol import READING_NOTES, get_reading_flags
from dpd300_cli import main
from tests.helpers.files import write_files

NO_FLAGS = dict.fromkeys(["resized", "pasted", "cropped", "mismatch_allowed"], False)


def resize_with_pillow(pixels, size):
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS))


@pytest.fixture(scope="module")
def darkened_arrays(output_arrays):
    """The outputs with their black holes intact, and every other pixel changed."""
    return {id_: np.uint8(output * 0.9) for id_, output in output_arrays.items()}


def test_a_plain_result_has_no_flag_set(expected_result):
    assert expected_result.items() >= NO_FLAGS.items()


def test_paste_restores_the_known_pixels(darkened_arrays, expected_result, tiny_home):
    assert dpd300.score(darkened_arrays, paste=True, home=tiny_home) == expected_result | {"pasted": True}


def test_resize_implies_paste(darkened_arrays, expected_result, tiny_home):
    result = dpd300.score(darkened_arrays, resize=True, home=tiny_home)
    assert result == expected_result | {"resized": True, "pasted": True}


def test_resize_pastes_outputs_of_another_size(output_files, expected_result, tiny_home):
    black_outputs = {name: np.zeros((64, 64, 3), np.uint8) for name in output_files}
    result = dpd300.score(black_outputs, resize=True, allow_mismatch=True, home=tiny_home)
    assert result == expected_result | {"resized": True, "pasted": True, "mismatch_allowed": True}


def test_resize_without_paste_scores_the_stretched_outputs(output_arrays, tiny_home):
    squares = {id_: resize_with_pillow(output, (64, 64)) for id_, output in output_arrays.items()}
    stretched = {id_: resize_with_pillow(square, output_arrays[id_].shape[1::-1]) for id_, square in squares.items()}
    result = dpd300.score(squares, resize=True, paste=False, home=tiny_home)
    assert result == dpd300.score(stretched, home=tiny_home) | {"resized": True}


@pytest.mark.parametrize(
    ("arguments", "expected_flags"),
    [
        (["--resize"], ["resized", "pasted"]),
        (["--no-paste", "--resize"], ["resized"]),
        (["--paste", "--crop", "--allow-mismatch"], ["pasted", "cropped", "mismatch_allowed"]),
    ],
)
def test_the_command_prints_and_exports_the_flags(
    arguments, expected_flags, cli, output_directory, tiny_home, tmp_path
):
    table = cli(tiny_home, "score", output_directory, *arguments, "--per-image", tmp_path / "scores.csv")
    assert [key for key, note in READING_NOTES.items() if note in table] == expected_flags
    record = next(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines()))
    assert [key for key in NO_FLAGS if record[key] == "True"] == expected_flags


def test_a_comparison_records_the_flags(cli, output_directory, tiny_home):
    comparison = json.loads(cli(tiny_home, "compare", output_directory, output_directory, "--paste", "--json"))
    assert comparison["reading"] == dict.fromkeys("ab", NO_FLAGS | {"pasted": True})


def test_pack_takes_a_pattern(cli, output_files, expected_result, tiny_home, tmp_path):
    files = {name.replace(".png", "/result.png"): png for name, png in output_files.items()} | {"1/mask.png": b""}
    directory = write_files(tmp_path / "outputs", files)
    cli(tiny_home, "pack", directory, "--pattern", "{id}/result.png", "--out", tmp_path / "packed.zip")
    assert dpd300.score(tmp_path / "packed.zip", home=tiny_home) == expected_result


def test_a_pattern_without_an_id_is_a_usage_error(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["check", "outputs", "--pattern", "*_out.png"])
    assert "--pattern: pattern must be a string with {id}" in capsys.readouterr().err


def test_a_string_is_not_taken_for_a_true_flag(output_arrays, tiny_home):
    with pytest.raises(dpd300.BenchmarkError, match="paste must be True or False, got 'no'"):
        dpd300.check(output_arrays, paste="no", home=tiny_home)


def test_measurements_keep_their_flags_apart_from_their_scores(tmp_path):
    flags = NO_FLAGS | {"resized": True, "cropped": True}
    Measurements({"psnr": np.ones(2)}, np.zeros((2, 4), np.float32), flags).save(tmp_path / "measurements.npz")
    assert Measurements.load(tmp_path / "measurements.npz").reading == flags
    assert list(load_image_scores(tmp_path / "measurements.npz")) == ["psnr"]


@pytest.mark.parametrize("resized", [False, True])
def test_in_format_1_resized_implies_pasted(resized, tmp_path):
    np.savez(tmp_path / "measurements.npz", features=np.zeros((2, 4), np.float32), resized=resized, psnr=np.ones(2))
    expected = NO_FLAGS | {"resized": resized, "pasted": resized}
    assert Measurements.load(tmp_path / "measurements.npz").reading == expected
    assert get_reading_flags({"resized": resized}) == expected
