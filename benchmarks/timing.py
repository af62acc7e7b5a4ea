"""Timing of calls and processes, for all benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

DPD300 = (sys.executable, "-m", "dpd300_cli")


def time_call[R](function: Callable[[], R]) -> tuple[float, R]:
    """Call `function`, and return its duration in seconds and its result."""
    start_time = time.perf_counter()
    result = function()
    return time.perf_counter() - start_time, result


def time_process(label: str, *command: object, cwd: Path | None = None) -> float:
    """Run `command` in `cwd`, print its duration and peak memory under `label`, and return the seconds."""
    start_time = time.perf_counter()
    with subprocess.Popen([str(argument) for argument in command], cwd=cwd, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start_time
    if status:
        raise SystemExit(f"{label} failed")
    print_timing(label, seconds, f"{usage.ru_maxrss / (2**30 if sys.platform == 'darwin' else 2**20):.2f} GB")
    return seconds


def print_timing(label: str, seconds: float, note: str = "") -> None:
    """Print one row of results: `label`, the duration `seconds`, and `note`."""
    print(f"{label:<52}{seconds:9.3f} s  {note}", flush=True)
