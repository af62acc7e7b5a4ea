import os
import stat
import subprocess
import sys

import pytest

from dpd300.dataset.parquet import PublicDataset
from dpd300.models.inception import weights
from dpd300.workspace import Workspace
from tests.helpers.fake_server import run_fake_server

PRINT_ROW_COUNT = "import datasets; print(len(datasets.load_dataset('dpd300', split='test')))"


@pytest.fixture
def run_python_in_checkout(checkout, tmp_path):
    environment = {key: value for key, value in os.environ.items() if key != "DPD300_HOME"}
    environment["HF_DATASETS_CACHE"] = str(tmp_path / "datasets")
    return lambda *arguments: subprocess.run(
        [sys.executable, *arguments], cwd=checkout, env=environment, capture_output=True, text=True, check=False
    )


def test_the_sample_has_40_triplets(sample_home):
    assert len(PublicDataset(Workspace.resolve(sample_home)).rows) == 40


def test_only_the_owner_can_access_the_private_files(tiny_home):
    assert stat.S_IMODE((tiny_home / ".dpd300").stat().st_mode) == 0o700


def test_the_staging_directory_is_deleted(tiny_home):
    assert not (tiny_home / ".dpd300/staging").exists()


def test_fid_weights_with_a_wrong_hash_fail_the_build(cli, tiny_release, tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    with run_fake_server(lambda *_: b"other weights") as url:
        monkeypatch.setattr(weights.pytorch_fid, "FID_WEIGHTS_URL", f"{url}/weights.pth")
        message = cli(tmp_path, "build", tiny_release, fails=True)
    assert "invalid hash" in message
    assert "--features torchvision" in message
    assert Workspace.resolve(tmp_path).find_manifest() is None


def test_load_dataset_in_an_unbuilt_checkout_says_what_to_run(run_python_in_checkout):
    assert "RUN-dpd300-build-FIRST" in run_python_in_checkout("-c", PRINT_ROW_COUNT).stderr


def test_a_build_in_a_checkout_loads_and_leaves_git_clean(run_python_in_checkout, checkout, tiny_release):
    process = run_python_in_checkout("loading_script.py", tiny_release, "--features", "torchvision")
    assert "Built 'tiny'" in process.stdout
    assert run_python_in_checkout("-c", PRINT_ROW_COUNT).stdout == "12\n"
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=checkout) == b""
