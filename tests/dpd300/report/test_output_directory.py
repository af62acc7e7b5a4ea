import pytest

from dpd300.errors import BenchmarkError
from dpd300.report.output_directory import FILE_LIST_NAME, replace_report


@pytest.fixture
def output_directory(tmp_path):
    """Contains a report of one file, and a user's table1.tex."""
    directory = tmp_path / "report"
    replace_report(directory, {"index.html": b"first"})
    (directory / "table1.tex").write_text("user data")
    return directory


def read_texts(directory):
    return {path.name: path.read_text() for path in directory.iterdir() if path.name != FILE_LIST_NAME}


def test_a_new_report_replaces_only_the_previous_report(output_directory):
    replace_report(output_directory, {"index.html": b"second"})
    assert read_texts(output_directory) == {"index.html": "second", "table1.tex": "user data"}


def test_a_conflict_with_a_user_file_fails_and_changes_nothing(output_directory):
    with pytest.raises(BenchmarkError, match=r"overwrite table1\.tex in"):
        replace_report(output_directory, {"index.html": b"second", "table1.tex": b"second"})
    assert read_texts(output_directory) == {"index.html": "first", "table1.tex": "user data"}


def test_a_listed_path_outside_the_directory_is_not_deleted(output_directory, tmp_path):
    (tmp_path / "outside").write_text("user data")
    (output_directory / FILE_LIST_NAME).write_text("index.html\n../outside")
    replace_report(output_directory, {"index.html": b"second"})
    assert (tmp_path / "outside").read_text() == "user data"


def test_a_file_as_output_directory_is_rejected(output_directory):
    with pytest.raises(BenchmarkError, match=r"cannot be written to .*table1\.tex"):
        replace_report(output_directory / "table1.tex", {})
