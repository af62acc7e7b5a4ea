import pytest

from dpd300.dataset.parquet import PublicDataset
from dpd300.report.writer import write_report_files
from dpd300.workspace import Workspace
from tests.dpd300.report.helpers import SPECIAL_NAMES, make_entry, make_leaderboard


@pytest.fixture
def leaderboard():
    """Entry a has the better FID. Entry b has the better PSNR, is resized, and is the only one with LPIPS."""
    return make_leaderboard(make_entry("b", 60.0, psnr=25.0, resized=True, lpips=0.25), make_entry("a", 40.0))


@pytest.fixture(scope="session")
def special_names_leaderboard():
    entries = (make_entry(name, 10.0 + index) for index, name in enumerate(SPECIAL_NAMES))
    return make_leaderboard(*entries, benchmark_name=r"</title><i>$\frac$ 数据")


@pytest.fixture(scope="session")
def special_names_report_directory(special_names_leaderboard, tmp_path_factory):
    return write_report_files(tmp_path_factory.mktemp("report"), special_names_leaderboard).parent


@pytest.fixture
def dataset(sample_home):
    return PublicDataset(Workspace.resolve(sample_home))
