"""A supervised child process, so that a crash or a hang fails one job instead of the server."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Literal

from tqdm import tqdm

from dpd300.errors import BenchmarkError
from dpd300.runtime.parallel import ProgressListener, redirect_progress

type _Message = tuple[Literal["progress", "returned", "raised"], Any]

_POLL_INTERVAL_SECONDS = 0.1
_PROGRESS_INTERVAL_SECONDS = 0.1
_STOP_REQUEST = None


class WorkerCrashError(Exception):
    """The worker exited or timed out during a job. The message is a predicate, such as "crashed"."""


class JobInterruptedError(Exception):
    """The job was preempted by `should_stop`, or the worker was closed."""


class WorkerProcess:
    """Runs one job at a time. The process starts on first use, and again after it has stopped. Thread-safe."""

    def __init__(self, name: str, *, niceness: int = 0) -> None:
        """`name` identifies the process in tracebacks. `niceness`, from 0 to 19, lowers its scheduling priority."""
        self._name = name
        self._niceness = niceness
        self._child: tuple[BaseProcess, Connection] | None = None
        self._lock = threading.Lock()
        self._is_closed = False
        self._last_use_time = time.monotonic()

    def run_job[R](
        self,
        job: Callable[[], R],
        *,
        idle_timeout: float,
        on_progress: ProgressListener | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> R:
        """Call `job` in the worker process, and return its result.

        Args:
            job: A picklable callable. A `BenchmarkError` or `OSError` that it raises is raised here.
            idle_timeout: The number of seconds without a progress report after which the process is killed.
            on_progress: Receives the progress that the job reports through `map_in_parallel`.
            should_stop: Polled while the job runs. Once it is true, the job stops at its next progress report.

        Raises:
            WorkerCrashError: If the process exited, ran out of memory or timed out.
            JobInterruptedError: If `should_stop` stopped the job, or `close` was called.
        """
        with self._lock:
            if self._is_closed:
                raise JobInterruptedError
            try:
                connection = self._ensure_started()
                connection.send(job)
                message_type, value = self._wait_for_result(connection, idle_timeout, on_progress, should_stop)
            except (EOFError, OSError) as error:
                self._kill_process()
                if self._is_closed:
                    raise JobInterruptedError from None
                has_timed_out = isinstance(error, TimeoutError)
                raise WorkerCrashError(
                    f"made no progress for {idle_timeout:g} seconds" if has_timed_out else "crashed"
                ) from None
            finally:
                self._last_use_time = time.monotonic()
        if message_type == "raised":
            raise value
        result: R = value
        return result

    def stop_if_idle(self, min_idle_seconds: float) -> None:
        """Kill the process, to free its memory, if it has had no job for `min_idle_seconds`."""
        if time.monotonic() - self._last_use_time >= min_idle_seconds and self._lock.acquire(blocking=False):
            self._kill_process()
            self._lock.release()

    def close(self) -> None:
        """Interrupt the current job, kill the process, and reject further jobs."""
        self._is_closed = True
        with self._lock:
            self._kill_process()

    def _wait_for_result(
        self,
        connection: Connection,
        idle_timeout: float,
        on_progress: ProgressListener | None,
        should_stop: Callable[[], bool] | None,
    ) -> _Message:
        # Polls are counted instead of reading a clock, so that suspending the machine does not cause a timeout.
        idle_poll_count = 0
        while not self._is_closed and idle_poll_count * _POLL_INTERVAL_SECONDS < idle_timeout:
            if should_stop and should_stop():
                connection.send(_STOP_REQUEST)
                should_stop = None
            idle_poll_count += 1
            if connection.poll(_POLL_INTERVAL_SECONDS):
                message_type, value = connection.recv()
                if message_type != "progress":
                    return message_type, value
                idle_poll_count = 0
                if on_progress:
                    on_progress(*value)
        raise TimeoutError

    def _ensure_started(self) -> Connection:
        if self._child is None or not self._child[0].is_alive():
            self._kill_process()
            context = multiprocessing.get_context("spawn")
            parent_end, child_end = context.Pipe()
            process = context.Process(
                target=_serve_jobs, args=(child_end, self._niceness), name=self._name, daemon=True
            )
            process.start()
            child_end.close()
            self._child = process, parent_end
        return self._child[1]

    def _kill_process(self) -> None:
        if self._child:
            (process, connection), self._child = self._child, None
            process.kill()
            process.join()
            connection.close()


def use_thread_lock_in_tqdm() -> None:
    """Replace tqdm's default lock, a system semaphore, which causes a leak warning when its process is killed."""
    tqdm.set_lock(threading.RLock())


def _serve_jobs(connection: Connection, niceness: int) -> None:
    """The main function of the worker process."""
    # Ctrl-C signals the whole process group, and the parent must not report it as a crash.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(niceness)
    use_thread_lock_in_tqdm()
    threading.Thread(target=_watch_parent_process, daemon=True).start()
    last_report_time = 0.0

    def report_progress(stage: str, done: int, total: int) -> None:
        nonlocal last_report_time
        if connection.poll():
            raise JobInterruptedError
        if time.monotonic() - last_report_time > _PROGRESS_INTERVAL_SECONDS:
            last_report_time = time.monotonic()
            connection.send(("progress", (stage, done, total)))

    with suppress(EOFError, ConnectionError), redirect_progress(report_progress):
        while True:
            # A stop request is read here after its job has ended.
            if (job := connection.recv()) is not _STOP_REQUEST:
                connection.send(_execute_job(job))


def _execute_job(job: Callable[[], object]) -> _Message:
    try:
        return "returned", job()
    except (BenchmarkError, JobInterruptedError, OSError) as error:
        return "raised", error
    except MemoryError:
        return "raised", WorkerCrashError("ran out of memory")
    except Exception:  # noqa: BLE001 - sent to the parent as text, because some exceptions cannot be pickled.
        return "raised", RuntimeError(traceback.format_exc())


def _watch_parent_process() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
