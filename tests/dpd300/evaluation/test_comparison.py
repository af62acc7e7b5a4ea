import json

import pytest

import dpd300
from tests.helpers.files import make_submission_files, write_files


@pytest.fixture(scope="module")
def gray_directory(tiny_release, tmp_path_factory):
    """Outputs with grey holes, which are closer to the ground truth than the black ones in `output_directory`."""
    return write_files(tmp_path_factory.mktemp("gray"), make_submission_files(tiny_release, 128))


@pytest.fixture(scope="module")
def comparison(output_directory, gray_directory, tiny_home):
    return dpd300.compare(output_directory, gray_directory, home=tiny_home)


def test_the_verdict_names_the_better_method(comparison):
    psnr = comparison["slices"]["all"]["metrics"]["psnr"]
    assert psnr["verdict"] == "b"
    assert psnr["interval"][0] < psnr["a"] - psnr["b"] < psnr["interval"][1] < 0


def test_a_small_slice_has_no_verdict(comparison):
    assert comparison["slices"]["non-human"]["metrics"]["psnr"]["verdict"] == "too few"


def test_the_command_prints_what_compare_returns(cli, comparison, output_directory, gray_directory, tiny_home):
    assert json.loads(cli(tiny_home, "compare", output_directory, gray_directory, "--json")) == comparison


def test_a_method_does_not_differ_from_itself(cli, output_directory, tiny_home):
    output = cli(tiny_home, "compare", output_directory, output_directory)
    assert "Over all 12 images: cannot be told apart (FID, KID, SSIM" in output
