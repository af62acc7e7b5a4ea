import os
import subprocess
import sys

import pytest

KERNEL_SCRIPT = """
from dpd300.runtime.jit import compile_kernel

@compile_kernel
def add_one(value):
    return value + 1

print(add_one(41))
"""


@pytest.mark.parametrize("is_writable", [True, False])
def test_a_kernel_runs_and_is_cached_only_where_a_directory_is_writable(is_writable, tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL_SCRIPT)
    # Permissions do not restrict root, but nobody can create a directory in place of a file.
    if not is_writable:
        for name in ("__pycache__", "home"):
            (tmp_path / name).touch()
    environment = {key: value for key, value in os.environ.items() if key not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    environment["HOME"] = str(tmp_path / "home")
    output = subprocess.check_output([sys.executable, tmp_path / "kernel.py"], env=environment, text=True)
    assert (output, any(tmp_path.rglob("*.nbi"))) == ("42\n", is_writable)
