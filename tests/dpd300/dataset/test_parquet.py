import datasets
import numpy as np
import pytest
from PIL import Image

import dpd300
from dpd300.workspace import Workspace
from tests.helpers.files import read_files

FIELDS = ["id", "image", "mask", "category", "category_source", "mask_percent", "width", "height", "benchmark"]


@pytest.fixture(params=[False, True], ids=["cached", "streaming"])
def splits(request, tiny_home, monkeypatch):
    monkeypatch.chdir(tiny_home)
    return datasets.load_dataset("dpd300", streaming=request.param)


def test_load_dataset_has_the_documented_schema(splits):
    assert list(splits) == ["test"]
    assert list(next(iter(splits["test"]))) == FIELDS
    assert splits["test"].features["category"].names == ["human", "non-human"]


def test_rows_are_in_natural_order(splits):
    assert [row["id"] for row in splits["test"]] == [str(number) for number in range(1, 13)]


def test_a_row_has_its_triplets_metadata(splits):
    row = next(iter(splits["test"]))
    assert [row[field] for field in FIELDS[3:]] == [1, "provided", pytest.approx(100 * 880 / 97 / 72), 97, 72, "tiny"]


def test_a_row_has_its_triplets_pixels(splits, tiny_release):
    row = list(splits["test"])[9]
    assert np.array_equal(row["image"], Image.open(tiny_release / "dataset/10.png"))
    assert np.array_equal(row["mask"], np.asarray(Image.open(tiny_release / "mask/10.png")) * 255)


def test_load_without_a_build_says_what_to_run(tmp_path):
    with pytest.raises(dpd300.BenchmarkError, match="Run `dpd300 build`"):
        dpd300.load(tmp_path)


def test_the_public_directory_contains_no_ground_truth(tiny_home):
    data_file = Workspace.resolve(tiny_home).read_manifest().data_file
    files = read_files(tiny_home / "dpd300")
    assert set(files) == {"README.md", data_file}
    # A photo and a mask for each of the 12 triplets.
    assert files[data_file].count(b"\x89PNG") == 24
