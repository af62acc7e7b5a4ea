import pytest

import dpd300


def test_check_returns_the_image_count(output_directory, tiny_home):
    assert dpd300.check(output_directory, home=tiny_home) == 12


def test_check_reports_a_path_that_does_not_exist(cli, tiny_home, tmp_path):
    assert "absent does not exist" in cli(tiny_home, "check", tmp_path / "absent", fails=True)


def test_a_packed_zip_scores_the_same(output_arrays, expected_result, tiny_home, tmp_path):
    dpd300.pack(output_arrays, tmp_path / "packed.zip", home=tiny_home)
    assert dpd300.score(tmp_path / "packed.zip", home=tiny_home) == expected_result


def test_pack_writes_no_file_for_invalid_outputs(output_arrays, tiny_home, tmp_path):
    with pytest.raises(dpd300.SubmissionError, match=r"12\.png is 96x72"):
        dpd300.pack(output_arrays | {12: output_arrays[12][:, :96]}, tmp_path / "packed.zip", home=tiny_home)
    assert list(tmp_path.iterdir()) == []
