"""A thread pool for per-image work, with bounded memory and progress reporting."""

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType

lazy from tqdm import tqdm

type ProgressListener = Callable[[str, int, int], None]
"""Called with the stage name, the number of completed items and the total number of items."""

MAX_WORKERS = 16
# A worker allocates about 30 bytes per pixel of its image, so this limits all workers together to about 2 GB.
MAX_CONCURRENT_PIXELS = 64_000_000
ASSUMED_PIXEL_COUNT = 12_000_000
"""The size of a phone photo, assumed for images whose headers have not been read yet."""
PROGRESS_LINE_INTERVAL_SECONDS = 10
"""The minimum time between two progress lines, where stderr is not a terminal."""
_INTERRUPT_RETRY_SECONDS = 0.01

_progress_listener: ContextVar[ProgressListener | None] = ContextVar("progress listener", default=None)


def get_worker_count(max_pixel_count: int = 1) -> int:
    """Return the number of threads, from 1 to `MAX_WORKERS`, for images of up to `max_pixel_count` pixels each."""
    return max(1, min(os.process_cpu_count() or 1, MAX_WORKERS, MAX_CONCURRENT_PIXELS // max_pixel_count))


@contextmanager
def redirect_progress(listener: ProgressListener) -> Iterator[None]:
    """Report progress to `listener` instead of stderr. An exception from `listener` cancels the remaining items."""
    with _progress_listener.set(listener):
        yield


def map_in_parallel[T, R](function: Callable[[T], R], items: Sequence[T], *, stage: str, workers: int) -> Iterator[R]:
    """Yield `function(item)` for each item, in order.

    Threads are sufficient, because the decoders, kernels and networks all release the GIL.

    Args:
        function: A thread-safe function. Its exceptions propagate, and cancel the items that have not started.
        items: The arguments of `function`.
        stage: The label of the progress bar, also passed to the listener of `redirect_progress`.
        workers: The number of threads, at least 1. At most four results per thread are buffered.
    """
    with _defer_interrupts_in_imports(), _open_progress(stage, len(items)) as report_progress:
        pool = ThreadPoolExecutor(workers)
        try:
            for completed_count, result in enumerate(pool.map(function, items, buffersize=4 * workers), 1):
                report_progress(completed_count)
                yield result
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def _open_progress(stage: str, item_count: int) -> Iterator[Callable[[int], object]]:
    """Yield a function of the number of completed items, which updates the listener, a bar or a log."""
    last_line_time = time.monotonic()

    def print_progress_line(completed_count: int) -> None:
        nonlocal last_line_time
        if time.monotonic() - last_line_time >= PROGRESS_LINE_INTERVAL_SECONDS:
            last_line_time = time.monotonic()
            print(f"{stage}: {completed_count:,} of {item_count:,}", file=sys.stderr, flush=True)

    if listener := _progress_listener.get():
        yield lambda completed_count: listener(stage, completed_count, item_count)
    elif sys.stderr and sys.stderr.isatty():
        with tqdm(desc=stage, total=item_count, leave=False, delay=0.5) as progress_bar:
            yield lambda _: progress_bar.update()
    else:
        yield print_progress_line


@contextmanager
def _defer_interrupts_in_imports() -> Iterator[None]:
    """Postpone a Ctrl-C that arrives while the main thread is inside `importlib`, until it has left.

    `importlib` acquires the global import lock outside its `try` blocks, and waits there while a worker resolves a
    lazy import. A `KeyboardInterrupt` at that point leaks the lock, and the worker's next import then deadlocks.
    """

    def handle_interrupt(signal_number: int, frame: FrameType | None) -> None:
        if frame and frame.f_globals.get("__name__") in ("importlib._bootstrap", "_frozen_importlib"):
            threading.Timer(_INTERRUPT_RETRY_SECONDS, _thread.interrupt_main).start()
        else:
            signal.default_int_handler(signal_number, frame)

    def swap_handler(old_handler: object, new_handler: Callable[[int, FrameType | None], object]) -> None:
        if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT) is old_handler:
            signal.signal(signal.SIGINT, new_handler)

    swap_handler(signal.default_int_handler, handle_interrupt)
    try:
        yield
    finally:
        swap_handler(handle_interrupt, signal.default_int_handler)
