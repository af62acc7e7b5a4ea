"""`dpd300 publish`, with the real Hub client against a local fake."""

import datasets
import pytest

from tests.helpers.cli import run_cli
from tests.helpers.fake_hub import run_fake_hub
from tests.helpers.files import read_files

DATASET_REPO = "datasets/lab/bench"


@pytest.fixture
def hub():
    with run_fake_hub() as hub:
        yield hub


@pytest.fixture(scope="module")
def dry_run_directory(tiny_home, tmp_path_factory):
    directory = tmp_path_factory.mktemp("dry-run")
    run_cli(tiny_home, "publish", "lab/bench", "--dry-run", directory)
    return directory / "dataset"


def test_the_repository_gets_exactly_the_files_of_a_dry_run(hub, home, dry_run_directory):
    hub.files[DATASET_REPO]["data/test-stale.parquet"] = b""
    process = hub.publish(home)
    assert "Published the private" in process.stdout, process.stderr
    assert hub.files[DATASET_REPO] == read_files(dry_run_directory)


def test_the_dataset_is_private_until_public_is_given(hub, home):
    hub.publish(home)
    assert hub.is_private == {DATASET_REPO: True}
    hub.publish(home, "--public")
    assert hub.is_private == {DATASET_REPO: False}


def test_the_published_files_load_as_a_dataset(dry_run_directory, tmp_path):
    assert len(datasets.load_dataset(str(dry_run_directory), split="test", cache_dir=tmp_path)) == 12


def test_the_card_names_the_repository(dry_run_directory):
    assert 'load_dataset("lab/bench"' in (dry_run_directory / "README.md").read_text()


@pytest.mark.parametrize("repo", [DATASET_REPO, "datasets/lab/bench-private", "buckets/lab/bench-storage"])
def test_nothing_is_uploaded_if_a_repository_that_must_be_private_is_public(hub, home, repo):
    hub.is_private[repo] = False
    assert "is public, so nothing was sent" in hub.publish(home, "--space").stderr
    assert not any(hub.files.values())
