"""Seconds for a 512×512 image through each network, accelerated and in plain Torch.

    python benchmarks/learned_speed.py WEIGHTS [METHOD...] [--profile]

WEIGHTS has a subdirectory of checkpoints for each method. Random weights take as long as trained ones. With every core,
plain Torch uses its own threads, and the accelerated network processes one image on each core, as `dpd300 run` does.
"""

import argparse
import cProfile
import importlib
import pstats
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from baselines import METHODS
from baselines.inference import torch_runner
from baselines.weights.resolver import find_weights
from dpd300.io.images import RgbImage
from dpd300.runtime.parallel import get_worker_count

_REPEAT_COUNT = 2


def prepare_inference(name: str, weights_directory: Path, *, accelerate: bool) -> Callable[[], RgbImage]:
    """Return a warmed-up function that runs the method `name` on the CPU, with the weights in `weights_directory`.

    Without `accelerate`, the network runs in plain Torch.
    """
    module = importlib.import_module(f"baselines.methods.{name}")
    photo, mask = np.random.default_rng(0).integers(256, size=(512, 512, 3), dtype=np.uint8), np.zeros((512, 512), bool)
    mask[150:450, 200:380] = True
    model = module.load(find_weights(METHODS[name], weights_directory), "cpu", accelerate=accelerate)
    run_inference = partial(module.inpaint, model, photo, mask)
    run_inference()
    return run_inference


def measure_seconds_per_image(run_inference: Callable[[], RgbImage], thread_count: int) -> float:
    """Return the minimum time of `thread_count` concurrent calls of `run_inference`, divided by `thread_count`."""
    with ThreadPoolExecutor(thread_count) as pool:
        durations = timeit.repeat(
            lambda: list(pool.map(lambda _: run_inference(), range(thread_count))), repeat=_REPEAT_COUNT, number=1
        )
    return min(durations) / thread_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weights", type=Path)
    parser.add_argument("names", nargs="*", metavar="METHOD")
    parser.add_argument("--profile", action="store_true", help="also profile the accelerated network")
    options = parser.parse_args()
    print(f"{'':14}{'one thread':>30}{'every core':>30}")
    print(f"{'':14}" + f"{'Torch':>9}{'accelerated':>13}{'speedup':>8}" * 2)
    # HiFill's network is a TensorFlow graph, so it has no Torch version.
    for name in options.names or [name for name, method in METHODS.items() if method.weights and name != "hifill"]:
        run_torch = prepare_inference(name, options.weights, accelerate=False)
        run_accelerated = prepare_inference(name, options.weights, accelerate=True)
        timings = [(measure_seconds_per_image(run_torch, 1), measure_seconds_per_image(run_accelerated, 1))]
        with patch.object(torch_runner, "limit_torch_threads", nullcontext):
            threaded_torch_seconds = min(timeit.repeat(run_torch, repeat=_REPEAT_COUNT, number=1))
        timings.append((threaded_torch_seconds, measure_seconds_per_image(run_accelerated, get_worker_count())))
        columns = (f"{plain:9.2f}{accelerated:13.2f}{plain / accelerated:8.1f}" for plain, accelerated in timings)
        print(f"{name:14}" + "".join(columns), flush=True)
        if options.profile:
            with cProfile.Profile() as profile:
                run_accelerated()
            pstats.Stats(profile).strip_dirs().sort_stats("tottime").print_stats(8)


if __name__ == "__main__":
    main()
