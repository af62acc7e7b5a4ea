import subprocess
import sys

import pytest
import torch

from dpd300.errors import BenchmarkError
from dpd300.runtime.devices import has_cuda, parse_backend, resolve_device


@pytest.fixture
def set_devices(monkeypatch):
    def set_available(*, cuda=False, mps=False):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)

    return set_available


@pytest.mark.parametrize(
    ("choice", "available", "expected"),
    [
        ("auto", {}, "cpu"),
        ("auto", {"cuda": True}, "cuda"),
        ("auto", {"mps": True}, "cpu"),
        ("cpu", {"cuda": True}, "cpu"),
        ("cuda", {"cuda": True}, "cuda"),
        ("mps", {"mps": True}, "mps"),
    ],
)
def test_device_follows_torch_and_not_path(set_devices, monkeypatch, choice, available, expected):
    monkeypatch.setenv("PATH", "")
    set_devices(**available)
    assert resolve_device(choice) == expected


@pytest.mark.parametrize(
    ("choice", "message"),
    [("cuda", "no CUDA device"), ("mps", "no MPS device"), ("gpu", "'gpu'; choose from auto, cpu, cuda, mps")],
)
def test_unusable_device_is_rejected(set_devices, choice, message):
    set_devices()
    with pytest.raises(BenchmarkError, match=message):
        resolve_device(choice)


def test_unknown_backend_is_rejected():
    with pytest.raises(BenchmarkError, match="'numba'; choose from auto, torch"):
        parse_backend("numba")


@pytest.mark.skipif(has_cuda(), reason="Torch is needed where there is a CUDA device")
def test_torch_is_not_imported_without_a_gpu_driver():
    code = "import sys; from dpd300.runtime import devices; print(devices.resolve_device(), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["cpu", "False"]
