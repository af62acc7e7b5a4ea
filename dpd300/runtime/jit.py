"""Compilation of kernels with Numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import cast

import numba
import numpy as np
from numpy.typing import NDArray


def compile_kernel[**Arguments, Result](
    function: Callable[Arguments, Result], *, fastmath: set[str] | bool = False
) -> Callable[Arguments, Result]:
    """Return `function` as a kernel that is compiled on first call, is cached on disk and releases the GIL.

    `fastmath` is the set of LLVM fast-math flags to enable, or True for all of them. If neither the package nor the
    user's cache directory is writable, each process compiles the kernel again.
    """
    kernel = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    # Numba raises RuntimeError if it finds no writable directory. With NUMBA_DISABLE_JIT, `kernel` is `function`.
    with suppress(RuntimeError, AttributeError):
        kernel.enable_caching()
    return cast("Callable[Arguments, Result]", kernel)


def compile_fastmath_kernel[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Return `function` as a kernel whose floating-point sums may be reordered, so that LLVM can vectorise them."""
    return compile_kernel(function, fastmath={"contract", "reassoc"})


def as_readonly_array[T: np.generic](array: NDArray[T]) -> NDArray[T]:
    """Return a C-contiguous, read-only view of `array`, which is copied first if it is not contiguous.

    Numba compiles a kernel once for each layout and writability of its arguments, so callers normalise both.
    """
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
