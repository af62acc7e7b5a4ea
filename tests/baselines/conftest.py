import shutil

import pytest

from tests.baselines.seeded_weights import write_seeded_weights


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    """An empty weights cache, instead of the user's."""
    monkeypatch.setenv("DPD300_WEIGHTS", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="package")
def get_seeded_weights(tmp_path_factory):
    """Returns a learned method's directory of random weights. Each is written once, and must not be modified."""
    root = tmp_path_factory.mktemp("seeded-weights")
    yield lambda name: root / name if (root / name).exists() else write_seeded_weights(name, root / name)
    shutil.rmtree(root)
