import json

import pytest
from kagglesdk import kaggle_env

from dpd300.workspace import Workspace
from tests.helpers.fake_server import run_fake_server
from tests.helpers.files import make_zip, read_files


@pytest.fixture
def set_kaggle_url(monkeypatch, tmp_path):
    monkeypatch.setenv("KAGGLEHUB_CACHE", str(tmp_path / "kaggle"))
    return lambda url: monkeypatch.setattr(
        kaggle_env, "_env_to_endpoint", dict.fromkeys(kaggle_env._env_to_endpoint, url)
    )


def test_the_release_is_downloaded_named_and_versioned(cli, set_kaggle_url, tiny_release, tmp_path):
    def handle_request(method, path, body):
        assert json.loads(body)["ownerSlug"] == "vatsapatel09"
        return {"currentVersionNumber": 3} if path.endswith("GetDataset") else make_zip(read_files(tiny_release))

    with run_fake_server(handle_request) as url:
        set_kaggle_url(url)
        cli(tmp_path, "build", "--features", "torchvision")
    manifest = Workspace.resolve(tmp_path).read_manifest()
    assert (manifest.name, manifest.origin, manifest.release_version) == ("DPD-300", "kaggle", 3)


def test_a_failed_download_explains_the_manual_one(cli, set_kaggle_url, tmp_path):
    with run_fake_server(lambda *_: b"not an API response") as url:
        set_kaggle_url(url)
        assert "dpd300 build archive.zip" in cli(tmp_path, "build", fails=True)
