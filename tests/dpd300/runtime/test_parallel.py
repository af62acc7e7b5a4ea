import itertools
import signal
import subprocess
import sys
from types import SimpleNamespace

from dpd300.runtime import parallel

# An import holds the import lock only briefly. This one holds it until the consumer waits for it and is interrupted.
SLOW_MODULE = """
import _imp, os, signal, time, __main__
_imp.acquire_lock()
__main__.import_started.set()
time.sleep(0.3)
os.kill(os.getpid(), signal.SIGINT)
time.sleep(0.1)
_imp.release_lock()
VALUE = 1
"""
INTERRUPTED_SCRIPT = """
import threading, time
from dpd300.runtime.parallel import map_in_parallel
lazy import slow_module

def process_item(index):
    if index:
        slow_module.VALUE
        time.sleep(0.1)
        import worker_module

import_started = threading.Event()
try:
    for _ in map_in_parallel(process_item, range(2), stage="Test", workers=1):
        import_started.wait()
        import consumer_module
except KeyboardInterrupt:
    print("interrupted")
"""


def test_an_interrupt_during_a_workers_lazy_import_does_not_deadlock(tmp_path):
    (tmp_path / "slow_module.py").write_text(SLOW_MODULE)
    for name in ("worker_module.py", "consumer_module.py"):
        (tmp_path / name).touch()
    process = subprocess.run(
        [sys.executable, "-c", f"import signal; signal.signal(2, signal.default_int_handler){INTERRUPTED_SCRIPT}"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=20,
        check=True,
    )
    assert (process.stdout, process.stderr) == ("interrupted\n", "")


def test_the_interrupt_handler_is_restored():
    expected = signal.getsignal(signal.SIGINT)
    assert list(parallel.map_in_parallel(abs, [-1, -2], stage="Test", workers=2)) == [1, 2]
    assert signal.getsignal(signal.SIGINT) is expected


def test_progress_on_a_pipe_is_one_line_per_interval(capsys, monkeypatch):
    clock = SimpleNamespace(seconds=0)
    monkeypatch.setattr(parallel, "time", SimpleNamespace(monotonic=lambda: clock.seconds))
    for _, seconds in zip(parallel.map_in_parallel(abs, range(25), stage="Test", workers=2), itertools.count(1)):
        clock.seconds = seconds
    assert capsys.readouterr().err == "Test: 11 of 25\nTest: 21 of 25\n"
