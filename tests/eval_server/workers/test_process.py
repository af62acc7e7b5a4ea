import time
from contextlib import closing
from functools import partial

import pytest

from eval_server.workers.process import JobInterruptedError, WorkerCrashError, WorkerProcess
from tests.eval_server.workers.crashing_jobs import kill_own_process


@pytest.mark.parametrize(
    ("job", "idle_timeout", "expected_text"),
    [(kill_own_process, 600, "crashed"), (partial(time.sleep, 3600), 0.5, "no progress for 0.5 seconds")],
    ids=["crash", "hang"],
)
def test_a_failure_affects_only_its_own_job(job, idle_timeout, expected_text):
    with closing(WorkerProcess("test")) as worker:
        with pytest.raises(WorkerCrashError, match=expected_text):
            worker.run_job(job, idle_timeout=idle_timeout)
        assert worker.run_job(partial(divmod, 7, 2), idle_timeout=600) == (3, 1)


def test_a_closed_worker_runs_no_job():
    worker = WorkerProcess("test")
    worker.close()
    with pytest.raises(JobInterruptedError):
        worker.run_job(partial(divmod, 7, 2), idle_timeout=600)
