import csv
import json

import numpy as np
import pytest

import dpd300
from dpd300.runtime import parallel
from dpd300_cli.output import print_result


@pytest.fixture(scope="module")
def ground_truth_slices(tiny_release, tiny_home):
    return dpd300.score(tiny_release / "groundtruth", home=tiny_home)["slices"]


def test_the_ground_truth_scores_perfectly(ground_truth_slices):
    expected = {"n": 12, "fid": 0, "kid": 0, "ssim": 1, "psnr": 100, "hole_psnr": 100, "hole_ssim": 1}
    assert ground_truth_slices["all"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("name", "image_count", "has_fid"), [("human", 10, True), ("non-human", 2, False)])
def test_a_slice_needs_ten_images_for_an_fid(name, image_count, has_fid, ground_truth_slices):
    assert (ground_truth_slices[name]["n"], ground_truth_slices[name]["fid"] is not None) == (image_count, has_fid)


def test_an_empty_slice_is_omitted(ground_truth_slices):
    assert "mask-40-100" not in ground_truth_slices


def test_the_result_is_independent_of_the_worker_count(output_directory, expected_result, tiny_home, monkeypatch):
    monkeypatch.setattr(parallel, "MAX_WORKERS", 1)
    assert dpd300.score(output_directory, home=tiny_home) == expected_result


def test_the_command_prints_what_score_returns(cli, output_directory, expected_result, tiny_home):
    assert json.loads(cli(tiny_home, "score", output_directory, "--json")) == expected_result


def test_the_commands_table_has_the_scores_and_the_fid_note(cli, output_directory, expected_result, tiny_home):
    table = cli(tiny_home, "score", output_directory, "--lpips")
    for expected in (f"{expected_result['slices']['all']['fid']:.2f}", "LPIPS", "Not the standard FID"):
        assert expected in table


def test_per_image_scores_average_to_the_result(cli, output_directory, expected_result, tiny_home, tmp_path):
    cli(tiny_home, "score", output_directory, "--per-image", tmp_path / "scores.csv")
    with (tmp_path / "scores.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == [str(number) for number in range(1, 13)]
    mean_hole_psnr = np.mean([float(row["hole_psnr"]) for row in rows])
    assert mean_hole_psnr == pytest.approx(expected_result["slices"]["all"]["hole_psnr"])


def test_the_printed_heading_names_a_challenges_split(expected_result, capsys):
    print_result(expected_result | {"share": "open"})
    assert capsys.readouterr().out.splitlines()[0].endswith("protocol 1, open images only")
