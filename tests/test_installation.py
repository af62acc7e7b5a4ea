"""The package as installed from a wheel or from a git URL, without a checkout."""

import os
import site
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import dpd300
from tests.helpers.server import run_server, wait_until


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_builds_loads_and_serves_the_sample(source, checkout, tiny_release, tmp_path):
    dpd300.build(tiny_release, features="torchvision", home=checkout)
    requirement = f"git+{checkout.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, checkout], check=True)
        requirement = next(tmp_path.glob("*.whl"))
        names = zipfile.ZipFile(requirement).namelist()
        assert "dpd300/sample_photos/credits.csv" in names
        assert [name for name in names if any(part in name for part in (".parquet", "ground-truth", ".yaml"))] == []
    # An empty environment, with a path file for this one's libraries.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    python = tmp_path / "env/bin/python"
    (next((tmp_path / "env").rglob("site-packages")) / "libraries.pth").write_text(site.getsitepackages()[0])
    install = [Path(sys.executable).with_name("uv"), "pip", "install", "--no-deps", "--no-build-isolation"]
    subprocess.run([*install, "--python", python, requirement], check=True)

    (home := tmp_path / "elsewhere").mkdir()
    command = [python.with_name("dpd300"), "serve", "--port", "0", "--baselines", "unedited"]
    with run_server(home, command=command, cwd=home) as server:
        wait_until(lambda: server.list_names() == ["unedited"])
        assert "not DPD-300" in server.get("/data/photos/1").text
        assert server.get("/files/pages.css").status_code == 200
    script = "import dpd300, datasets; "
    script += "print(dpd300.__file__, len(datasets.load_dataset('dpd300')['test']), len(dpd300.load()))"
    env = os.environ | {"HF_DATASETS_CACHE": str(tmp_path / "datasets"), "DPD300_HOME": str(home)}
    location, *counts = subprocess.check_output([python, "-c", script], cwd=home, env=env, text=True).split()
    assert (location.startswith(str(tmp_path / "env")), counts) == (True, ["40", "40"])
