import pytest

from dpd300.dataset.parquet import PublicDataset
from dpd300.workspace import Workspace


@pytest.fixture(scope="module")
def dataset(sample_home):
    return PublicDataset(Workspace.resolve(sample_home))


def test_the_sample_is_reproducible(dataset):
    assert dataset.manifest.fingerprint == "91d26c26553abcd1"


def test_the_sample_has_images_in_every_slice(dataset):
    assert [len(indices) for indices in dataset.slices.values()] == [40, 20, 20, 11, 11, 10, 5, 3]
