import pytest

import dpd300
from dpd300.dataset.installation import relabel_dataset
from dpd300.dataset.parquet import PublicDataset
from dpd300.errors import DamagedDataError
from dpd300.io.atomic_write import write_atomically
from dpd300.workspace import Workspace
from tests.helpers.windows import emulate_windows_files


@pytest.fixture
def workspace(home):
    return Workspace.resolve(home)


def relabel(workspace, row):
    return relabel_dataset(workspace, f"id,category\n{row}".encode(), name="labels.csv")


def list_data_files(workspace):
    return set(workspace.public_directory.glob("data/*"))


def damage_data_file(workspace):
    path = PublicDataset(workspace).path
    content = path.read_bytes()
    write_atomically(path, content[:5000] + bytes(8) + content[5008:])


def test_an_open_dataset_keeps_its_file_across_relabels(workspace):
    dataset = PublicDataset(workspace)
    expected = dataset.path.read_bytes()
    for id_ in (10, 11, 12):
        relabel(workspace, f"{id_},non-human")
    assert dataset.path.read_bytes() == expected


def test_relabels_do_not_accumulate_data_files(workspace):
    for id_ in (9, 10, 11, 12):
        relabel(workspace, f"{id_},non-human")
    assert len(list_data_files(workspace)) == 2


def test_superseded_data_files_are_deleted_when_the_lock_is_released(workspace):
    with workspace.acquire_lock():
        relabel(workspace, "12,non-human")
    assert list_data_files(workspace) == {PublicDataset(workspace).path}


def test_a_relabel_can_be_repeated_and_undone_on_windows_while_the_files_are_open(workspace):
    datasets = [PublicDataset(workspace)]
    with emulate_windows_files(), workspace.acquire_lock():
        for category in ("non-human", "non-human", "human"):
            relabel(workspace, f"12,{category}")
            datasets.append(PublicDataset(workspace))
    assert [dataset.labels["12"].category for dataset in datasets] == ["human", "non-human", "non-human", "human"]


def test_a_rebuild_succeeds_on_windows_while_the_data_file_is_open(workspace, tiny_release):
    dataset = PublicDataset(workspace)
    with emulate_windows_files():
        assert dpd300.build(tiny_release, home=workspace.home).manifest == dataset.manifest


def test_a_relabel_does_not_copy_damaged_rows(workspace):
    damage_data_file(workspace)
    with pytest.raises(DamagedDataError):
        relabel(workspace, "12,non-human")


def test_a_rebuild_repairs_a_damaged_data_file(workspace, tiny_release):
    expected = PublicDataset(workspace).path.read_bytes()
    damage_data_file(workspace)
    dpd300.build(tiny_release, home=workspace.home)
    assert PublicDataset(workspace).path.read_bytes() == expected
