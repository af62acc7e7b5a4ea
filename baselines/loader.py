"""Resolution of a method's name and options to a callable inpainter."""

import importlib
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from baselines.interface import Inpainter, wrap_method
from baselines.registry import get_method
from baselines.weights import resolver
from dpd300.errors import BenchmarkError
from dpd300.io.checksums import compute_sha256
from dpd300.io.images import ImageSource
from dpd300.runtime.devices import has_cuda


@dataclass(frozen=True)
class LoadedMethod:
    """A method that is ready to call, with its options bound and its weights in memory."""

    name: str
    inpaint: Inpainter
    origin: dict[str, Any]
    """Everything but the input images that determines the outputs. It is recorded with them."""
    is_thread_safe: bool = True


def load(
    name: str, *, seed: int = 0, weights: Path | str | None = None, device: str = "auto", **options: object
) -> Inpainter:
    """Return a method as a function `inpaint(image, mask)`, downloading its weights if necessary.

    The function takes an (H, W, 3) RGB `uint8` image and an (H, W) mask that is true in the hole, as arrays or PIL
    images. It returns an (H, W, 3) `uint8` array in which only the hole has changed.

    Args:
        name: A key of `METHODS`, or `module:function` for your own function.
        seed: The seed of a randomised method. A deterministic method ignores it.
        weights: A directory of checkpoints to use instead of the cache. A method without weights ignores it.
        device: "auto", "cpu" or "cuda". A method without weights ignores it.
        **options: The method's own keyword arguments, such as `priority="tensor"` for `ebii`.

    Raises:
        BenchmarkError: The name, an option or the device is unknown, or the weights are unavailable or invalid.
    """
    return load_method(name, seed=seed, weights=weights, device=device, **options).inpaint


def load_method(
    name: str, *, seed: int = 0, weights: Path | str | None = None, device: str = "auto", **options: object
) -> LoadedMethod:
    """Return a method with its metadata. `name`, `seed`, `weights`, `device` and `options` are as for `load`."""
    return prepare_method(name, seed=seed, weights=weights, device=device, **options)()


def prepare_method(
    name: str, *, seed: int = 0, weights: Path | str | None = None, device: str = "auto", **options: object
) -> Callable[[], LoadedMethod]:
    """Validate the arguments and locate or download the weights. Return a function that loads the method.

    `name`, `seed`, `weights`, `device` and `options` are as for `load`. With the two steps apart, a caller can validate
    several methods first, and then hold only one network in memory at a time.
    """
    if ":" in name:
        function, source_sha256 = _import_user_function(name)
        arguments = _validate_arguments(name, function, seed, options)
        origin = {"method": name, "source_sha256": source_sha256, **arguments}
        inpaint = wrap_method(partial(function, **arguments), reads_masked_pixels=True)
        return lambda: LoadedMethod(name.replace(":", "."), inpaint, origin, is_thread_safe=False)

    method = get_method(name)
    module = importlib.import_module(f"baselines.methods.{method.name}")
    function = partial(module.inpaint, None) if method.weights else module.inpaint
    arguments = _validate_arguments(name, function, seed, options)
    origin = {"method": method.name, **arguments}
    if method.weights:
        device = _resolve_device(device)
        paths = resolver.fetch_weights(method) if weights is None else resolver.find_weights(method, Path(weights))
        origin["weights_sha256"] = {path.name: compute_sha256(path) for path in paths}

    def load_planned_method() -> LoadedMethod:
        model_arguments = [module.load(paths, device)] if method.weights else []
        fill = partial(module.inpaint, *model_arguments, **arguments)
        return LoadedMethod(method.name, wrap_method(fill, reads_masked_pixels=method.reads_masked_pixels), origin)

    return load_planned_method


def _resolve_device(device: str) -> str:
    if device not in ("auto", "cpu", "cuda"):
        raise BenchmarkError(f"There is no device {device!r}; choose from auto, cpu, cuda")
    if device == "cuda" and not has_cuda():
        raise BenchmarkError("Torch finds no CUDA device here; use --device cpu")
    return "cuda" if device != "cpu" and has_cuda() else "cpu"


def _validate_arguments(
    name: str, function: Callable[..., ImageSource], seed: int, options: dict[str, object]
) -> dict[str, object]:
    """Return the keyword arguments for `function(image, mask)`: `options`, and `seed` if it has that parameter."""
    signature = inspect.signature(function)
    arguments = options | ({"seed": seed} if "seed" in signature.parameters else {})
    try:
        signature.bind("image", "mask", **arguments)
    except TypeError as error:
        option_names = ", ".join(list(signature.parameters)[2:]) or "none"
        raise BenchmarkError(f"{name}(image, mask) {error}. Its options: {option_names}") from None
    return arguments


def _import_user_function(name: str) -> tuple[Callable[..., ImageSource], str]:
    """Return the function that `name` specifies as `module:function`, and the SHA-256 of its module's file."""
    module_name, _, function_name = name.rpartition(":")
    module_name = module_name.removesuffix(".py")
    if not all(part.isidentifier() for part in module_name.split(".")):
        raise BenchmarkError(f"{name} is not module:function; for directory/model.py, write directory.model:function")
    # An installed command, unlike `python -m`, does not have the working directory on `sys.path`.
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise BenchmarkError(f"{name} cannot be imported from {Path.cwd()}: {error}") from error
    if not callable(function := getattr(module, function_name, None)):
        raise BenchmarkError(f"The module {module_name} has no function {function_name!r}")
    return function, compute_sha256(Path(inspect.getfile(module)))
