"""CPU seconds and hole PSNR of `patchmatch` against pypatchmatch, on the same images in one run.

python -m venv peer && peer/bin/pip install pypatchmatch==2.2.0
python benchmarks/patchmatch_speed.py RELEASE 1 2 4 7 8 --peer-python peer/bin/python
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from baselines.methods.patchmatch import inpaint
from dpd300.dataset.release import open_release
from dpd300.io.images import Mask, RgbImage, paste_hole
from dpd300.metrics.ssim_psnr import compute_pixel_scores
from dpd300.triplet import Triplet

type Timer = Callable[[RgbImage, Mask], tuple[RgbImage, float]]

# The subprocess measures its own time, which excludes its interpreter's startup.
_PEER_SCRIPT = """
import sys, time
import numpy as np
from patchmatch import patch_match

with np.load(sys.argv[1]) as inputs:
    image, mask = inputs["image"], inputs["mask"]
start_time = time.process_time()
output = patch_match.inpaint(image, mask, patch_size=3)
seconds = time.process_time() - start_time
np.savez(sys.argv[1], output=output, seconds=seconds)
"""


def time_patchmatch(image: RgbImage, mask: Mask) -> tuple[RgbImage, float]:
    """Return the output and CPU seconds of `patchmatch` on `image`, RGB uint8 (H, W, 3), and `mask`, boolean (H, W)."""
    start_time = time.process_time()
    return inpaint(image, mask), time.process_time() - start_time


def time_peer(interpreter: Path, image: RgbImage, mask: Mask) -> tuple[RgbImage, float]:
    """As `time_patchmatch` on `image` and `mask`, for the pypatchmatch installed for the Python `interpreter`."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        arrays_path = Path(temporary_directory, "arrays.npz")
        np.savez(arrays_path, image=image, mask=mask)
        subprocess.run([interpreter, "-c", _PEER_SCRIPT, arrays_path], check=True)
        with np.load(arrays_path) as result:
            return result["output"], float(result["seconds"])


def measure_method(timer: Timer, triplet: Triplet) -> tuple[float, float]:
    """Return the CPU seconds and hole PSNR of `timer`'s method on `triplet`, with the hole zeroed as `run` does."""
    output, seconds = timer(paste_hole(triplet.photo, np.zeros(3, np.uint8), triplet.mask), triplet.mask)
    return seconds, compute_pixel_scores(triplet.ground_truth, output, triplet.mask).hole_psnr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("release", type=Path, help="a directory or zip in the release's layout")
    parser.add_argument("ids", nargs="+", help="the ids of the images to run on")
    parser.add_argument("--peer-python", type=Path, help="also run pypatchmatch, with this interpreter")
    options = parser.parse_args()
    timers: dict[str, Timer] = {"patchmatch": time_patchmatch}
    if options.peer_python:
        timers["pypatchmatch"] = partial(time_peer, options.peer_python)

    results: dict[str, list[tuple[float, float]]] = {name: [] for name in timers}
    with open_release(options.release) as release:
        if unknown_ids := [image_id for image_id in options.ids if image_id not in release.triplets]:
            parser.error(f"ids not found in {options.release}: {', '.join(unknown_ids)}")
        # A warm-up call excludes kernel compilation, or cache loading, from the timings.
        measure_method(time_patchmatch, release.triplets[options.ids[0]]())
        for image_id in options.ids:
            triplet = release.triplets[image_id]()
            for name, timer in timers.items():
                results[name].append(measure_method(timer, triplet))
                _print_row(image_id, name, *results[name][-1])

    means = {name: [fmean(column) for column in zip(*rows, strict=True)] for name, rows in results.items()}
    for name, mean_values in means.items():
        _print_row("mean", name, *mean_values)
    if options.peer_python:
        (seconds, hole_psnr), (peer_seconds, peer_hole_psnr) = means.values()
        print(f"{peer_seconds / seconds:.1f} times as fast, hole PSNR {hole_psnr - peer_hole_psnr:+.2f} dB")


def _print_row(label: str, method_name: str, seconds: float, hole_psnr: float) -> None:
    print(f"{label:>6}  {method_name:<12} {seconds:7.3f} s {hole_psnr:6.2f} dB", flush=True)


if __name__ == "__main__":
    main()
