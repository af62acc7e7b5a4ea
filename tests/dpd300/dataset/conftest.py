import datasets
import pytest


@pytest.fixture(autouse=True)
def isolated_datasets_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets")
