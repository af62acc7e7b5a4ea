import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

import dpd300
from baselines.loader import load_method
from baselines.runner import run_method
from dpd300.dataset.parquet import PublicDataset
from dpd300.workspace import Workspace
from tests.helpers.cli import invite_team, run_cli
from tests.helpers.files import ROOT, SHARED, copy_workspace, write_files, write_release
from tests.helpers.server import run_server, wait_until


@pytest.fixture(scope="session")
def sample_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("sample")
    dpd300.build(sample=True, home=home)
    return home


@pytest.fixture(scope="session")
def sample_fm(sample_home, tmp_path_factory):
    """The directory of the outputs of `fm` on the sample."""
    dataset = PublicDataset(Workspace.resolve(sample_home))
    output_directory, _ = run_method(load_method("fm"), dataset, tmp_path_factory.mktemp("outputs"))
    return output_directory


@pytest.fixture(scope="session")
def tiny_release(tmp_path_factory):
    return write_release(tmp_path_factory.mktemp("release") / "tiny")


@pytest.fixture(scope="session")
def tiny_home(tiny_release, tmp_path_factory):
    """Twelve small triplets, built once. Tests that change the workspace take `home`."""
    home = tmp_path_factory.mktemp("tiny")
    dpd300.build(tiny_release, features="torchvision", home=home)
    return home


@pytest.fixture(scope="session")
def new_home(tiny_home, tmp_path_factory):
    """A function that returns a new copy of the tiny workspace."""
    return lambda: copy_workspace(tiny_home, tmp_path_factory.mktemp("copy") / "home")


@pytest.fixture
def home(new_home):
    return new_home()


@pytest.fixture
def cli(monkeypatch):
    """`run_cli`, after which the workspace stays selected for the rest of the test."""

    def run_command(home, *arguments, fails=False):
        monkeypatch.setenv("DPD300_HOME", str(home))
        return run_cli(home, *arguments, fails=fails)

    return run_command


@pytest.fixture(scope="session")
def local_server(new_home):
    """A server without keys that has scored the baselines `fm` and `unedited`. Tests add entries under unique names."""
    with run_server(new_home(), baselines=["fm", "unedited"]) as server:
        wait_until(lambda: len(server.list_names()) == 2)
        yield server


@pytest.fixture(scope="session")
def public_server(new_home):
    """A server with `--public` and no baselines. Each test invites teams of its own."""
    with run_server(new_home(), "--public", "--contact", "chair@example.org") as server:
        yield server


@pytest.fixture(scope="session")
def organiser_key(public_server):
    """A key with which `public_server` returns unrounded scores."""
    return invite_team(public_server.home, "Organiser", "--organiser")


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        offline_flags = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline_flags)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED.is_dir():
        pytest.skip("the maintainers' ../shared directory is absent")
    return SHARED / "data"


@pytest.fixture
def checkout(tmp_path):
    """The working tree as a fresh git repository."""
    target = tmp_path / "checkout"
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "-z"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    write_files(target, {name: (ROOT / name).read_bytes() for name in names if (ROOT / name).is_file()})
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        subprocess.run(
            ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments], cwd=target, check=True
        )
    return target
