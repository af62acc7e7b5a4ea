import tarfile
from contextlib import closing
from random import Random

import pyarrow.parquet as pq
import pytest

from dpd300.dataset.data_file import verify_data_file
from dpd300.dataset.parquet import PublicDataset
from dpd300.errors import DamagedDataError
from dpd300.workspace import Workspace
from tests.helpers.files import ROOT


@pytest.fixture(scope="module")
def released_home(tmp_path_factory):
    """A workspace of release 0.1.0, whose data file has no checksum."""
    home = tmp_path_factory.mktemp("format-1")
    with tarfile.open(ROOT / "tests/fixtures/format-1/workspace.tar.xz") as archive:
        archive.extractall(home, filter="data")
    return home


@pytest.fixture(params=["tiny_home", "released_home"])
def dataset(request):
    with closing(PublicDataset(Workspace.resolve(request.getfixturevalue(request.param)))) as dataset:
        yield dataset


def write_damaged_copy(dataset, offset, path):
    content = bytearray(dataset.path.read_bytes())
    content[offset] ^= 4
    path.unlink(missing_ok=True)
    path.write_bytes(content)
    return path


def test_a_flipped_bit_is_detected_unless_every_row_is_unchanged(dataset, tmp_path):
    dataset.verify()
    expected_rows, size, rng = pq.read_table(dataset.path).to_pylist(), dataset.path.stat().st_size, Random(0)
    footer_offsets = range(size - pq.read_metadata(dataset.path).serialized_size, size)
    detected_count = 0
    for offset in [*rng.sample(range(size), 40), *rng.sample(footer_offsets, 60)]:
        path = write_damaged_copy(dataset, offset, tmp_path / "copy.parquet")
        try:
            verify_data_file(path, dataset.manifest)
        except DamagedDataError:
            detected_count += 1
        else:
            assert pq.read_table(path).to_pylist() == expected_rows
    assert detected_count >= 40


@pytest.mark.parametrize("kept_fraction", [0, 0.5, 0.999])
def test_a_truncated_download_is_reported_by_its_display_name(kept_fraction, dataset, tmp_path):
    content = dataset.path.read_bytes()
    (path := tmp_path / "download").write_bytes(content[: int(kept_fraction * len(content))])
    with pytest.raises(DamagedDataError, match=r"^The download is missing or damaged"):
        verify_data_file(path, dataset.manifest, display_name="The download")


@pytest.mark.parametrize("column", ["mask_percent", "width", "category"])
def test_a_changed_value_is_detected(column, dataset, tmp_path):
    chunks = pq.read_metadata(dataset.path).row_group(1).to_dict()["columns"]
    (chunk,) = [chunk for chunk in chunks if chunk["path_in_schema"] == column]
    last_offset = chunk["data_page_offset"] + chunk["total_compressed_size"] - 1
    with pytest.raises(DamagedDataError):
        verify_data_file(write_damaged_copy(dataset, last_offset, tmp_path / "copy"), dataset.manifest)


def test_the_file_of_another_benchmark_with_the_same_labels_is_rejected(tiny_home):
    dataset = PublicDataset(Workspace.resolve(tiny_home))
    with pytest.raises(DamagedDataError, match="checksum"):
        verify_data_file(dataset.path, dataset.manifest.model_copy(update={"fingerprint": "0" * 16}))


def test_reading_a_damaged_photo_raises_without_a_full_verification(home):
    dataset = PublicDataset(Workspace.resolve(home))
    offset = dataset.path.read_bytes().index(dataset.read_photo_png(dataset.rows[3])) + 500
    write_damaged_copy(dataset, offset, home / "copy").replace(dataset.path)
    damaged_dataset = PublicDataset(Workspace.resolve(home))
    assert damaged_dataset.read_photo_png(dataset.rows[2]) == dataset.read_photo_png(dataset.rows[2])
    with pytest.raises(DamagedDataError, match="build or download it again"):
        damaged_dataset.read_photo_png(dataset.rows[3])
