import pytest

import dpd300
from tests.helpers.files import decode_with_pillow, make_submission_files, write_files


@pytest.fixture(scope="package")
def output_files(tiny_release):
    """A valid submission for the tiny workspace, as PNGs by file name. Every hole is filled with black."""
    return make_submission_files(tiny_release)


@pytest.fixture(scope="package")
def output_arrays(output_files):
    return {int(name.removesuffix(".png")): decode_with_pillow(png) for name, png in output_files.items()}


@pytest.fixture(scope="package")
def output_directory(output_files, tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("outputs"), output_files)


@pytest.fixture(scope="package")
def expected_result(output_directory, tiny_home):
    return dpd300.score(output_directory, home=tiny_home)
