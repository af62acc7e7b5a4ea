import subprocess
import sys

import pytest

import baselines
from baselines import loader
from dpd300.errors import BenchmarkError


def test_cuda_is_rejected_without_a_gpu(monkeypatch, tmp_path):
    monkeypatch.setattr(loader, "has_cuda", lambda: False)
    with pytest.raises(BenchmarkError, match="no CUDA device here; use --device cpu"):
        baselines.load("crfill", device="cuda", weights=tmp_path)


@pytest.mark.parametrize("device", ["gpu", "eager"])
def test_unknown_device_is_rejected(tmp_path, device):
    with pytest.raises(BenchmarkError, match=f"no device '{device}'; choose from auto, cpu, cuda"):
        baselines.load("crfill", device=device, weights=tmp_path)


def find_imported_modules(statements, candidates):
    script = f"import sys; {statements}; print(*sorted({candidates!r} & set(sys.modules)), file=sys.stderr)"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr.split()


def test_listing_methods_imports_no_heavy_library():
    statements = "import dpd300_cli; from baselines import loader, runner; dpd300_cli.main(['methods'])"
    assert find_imported_modules(statements, {"torch", "gradio", "openvino", "gdown", "numba"}) == []


def test_accelerating_another_network_does_not_import_spandrel(get_seeded_weights):
    statements = (
        f"import baselines; baselines.load('crfill', device='cpu', weights={str(get_seeded_weights('crfill'))!r})"
    )
    assert find_imported_modules(statements, {"numba", "spandrel"}) == ["numba"]


def test_migan_runs_on_the_cpu_without_importing_torch(get_seeded_weights):
    statements = (
        "import baselines, numpy;"
        f"inpaint = baselines.load('migan', device='cpu', weights={str(get_seeded_weights('migan'))!r});"
        "inpaint(numpy.zeros((8, 8, 3), numpy.uint8), numpy.eye(8, dtype=bool))"
    )
    assert find_imported_modules(statements, {"numba", "openvino", "torch"}) == ["openvino"]
