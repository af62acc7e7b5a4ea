"""Device selection, and scoped precision and thread settings for Torch and BLAS."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any, Literal
lazy import ctypes

lazy import torch
lazy from threadpoolctl import threadpool_limits

from dpd300.errors import BenchmarkError

type Device = Literal["cpu", "cuda", "mps"]
type Backend = Literal["auto", "torch"]
"""What runs a network on the CPU: this package's kernels, or plain Torch. A GPU always uses plain Torch."""

DEVICE_CHOICES = ("auto", "cpu", "cuda", "mps")
BACKENDS: tuple[Backend, ...] = ("auto", "torch")

# Torch's ROCm build presents AMD's GPUs as CUDA devices. These are their device files on Linux and in WSL.
_ROCM_DEVICE_FILES = ("/dev/kfd", "/dev/dxg")


def resolve_device(choice: str = "auto") -> Device:
    """Return the device for `choice`, an item of `DEVICE_CHOICES`. "auto" is CUDA if there is one, and else the CPU.

    Raises `BenchmarkError` if `choice` is unknown, or names a device that Torch cannot use here.
    """
    match choice:
        case "auto":
            return "cuda" if has_cuda() else "cpu"
        case "cpu":
            return "cpu"
        case "cuda" if has_cuda():
            return "cuda"
        case "mps" if torch.backends.mps.is_available():
            return "mps"
        case "cuda" | "mps":
            raise BenchmarkError(f"Torch finds no {choice.upper()} device here; use --device cpu")
    raise BenchmarkError(f"There is no device {choice!r}; choose from {', '.join(DEVICE_CHOICES)}")


def parse_backend(choice: str) -> Backend:
    """Return `choice` as an item of `BACKENDS`. Raises `BenchmarkError` if it is not one."""
    if choice not in BACKENDS:
        raise BenchmarkError(f"There is no backend {choice!r}; choose from {', '.join(BACKENDS)}")
    return choice


def has_cuda() -> bool:
    """Return whether Torch can use a CUDA device."""
    # Importing Torch takes seconds, which is avoided where the answer can only be no.
    return ("torch" in sys.modules or _has_gpu_driver()) and torch.cuda.is_available()


def _has_gpu_driver() -> bool:
    """Return whether the driver that Torch's CUDA or ROCm build would use is installed."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return any(Path(path).exists() for path in _ROCM_DEVICE_FILES)
    return True


def get_torch_device() -> torch.device:
    """Return the CUDA device if there is one, and otherwise the CPU."""
    return torch.device(resolve_device())


def _make_reference_counted(
    apply_setting: Callable[[], AbstractContextManager[object]],
) -> Callable[[], AbstractContextManager[None]]:
    """Decorate a context manager for a process-wide setting, so that threads can enter it concurrently.

    The first thread to enter applies the setting. The last to exit restores the previous value, which the caller's
    own training code may depend on.
    """
    lock, exit_stack, reference_count = threading.Lock(), ExitStack(), 0

    @contextmanager
    def acquire_setting() -> Iterator[None]:
        nonlocal reference_count
        with lock:
            if not reference_count:
                exit_stack.enter_context(apply_setting())
            reference_count += 1
        try:
            yield
        finally:
            with lock:
                reference_count -= 1
                if not reference_count:
                    exit_stack.close()

    return acquire_setting


@_make_reference_counted
@contextmanager
def disable_tf32() -> Iterator[None]:
    """Use IEEE float32 in CUDA convolutions and matrix products.

    cuDNN uses TF32 for convolutions by default, and training scripts often enable it for matrix products too.
    """
    backends: Any = torch.backends
    operations = [backends.cudnn.conv, backends.cuda.matmul]
    previous_precisions = [operation.fp32_precision for operation in operations]
    try:
        for operation in operations:
            operation.fp32_precision = "ieee"
        yield
    finally:
        for operation, precision in zip(operations, previous_precisions, strict=True):
            operation.fp32_precision = precision


@_make_reference_counted
def limit_blas_threads() -> AbstractContextManager[object]:
    """Limit BLAS to one thread. Its threads busy-wait for each other, which is very slow under CPU contention."""
    limits: AbstractContextManager[object] = threadpool_limits(1, user_api="blas")
    return limits


@contextmanager
def limit_torch_threads() -> Iterator[None]:
    """Limit Torch to one intra-op thread, since its threads busy-wait too. The setting is per calling thread."""
    previous_thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(previous_thread_count)
