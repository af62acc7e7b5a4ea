"""CPU seconds and hole PSNR of `ebii` against exemplar-based-inpainting, and of `ct` against OpenCV's Telea (`fm`).

python -m venv peer && peer/bin/pip install exemplar-based-inpainting==0.2.0 "opencv-python<5"
python benchmarks/ebii_and_ct.py RELEASE 101 102 103 --peer-python peer/bin/python
"""

import argparse
import pickle
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from baselines.methods import ct, ebii, fm
from dpd300.dataset.release import open_release
from dpd300.io.images import Mask, RgbImage, get_size, stretch_image
from dpd300.metrics.ssim_psnr import compute_pixel_scores
from dpd300.triplet import Triplet

type InpaintFunction = Callable[[RgbImage, Mask], RgbImage]

PEER_PACKAGE = "exemplar-based-inpainting"
METHODS: frozendict[str, InpaintFunction] = frozendict(
    {
        "ebii": ebii.inpaint,
        "ebii-tensor": partial(ebii.inpaint, priority="tensor"),
        "ct": ct.inpaint,
        "ct-paper": partial(ct.inpaint, straighten=False),
        "fm": fm.inpaint,
    }
)
REFERENCE_METHODS = frozendict({"ebii": PEER_PACKAGE, "ct": "fm"})

# The peer package requires OpenCV 4, so it runs in another interpreter. Its stdout is redirected to stderr, because
# anything that it printed would corrupt the pickled result.
_PEER_SCRIPT = """
import pickle, sys, time
result_stream, sys.stdout = sys.stdout.buffer, sys.stderr
import cv2
from exemplar_based_inpainting.inpainter import Inpainter

cv2.setNumThreads(1)
image, mask = pickle.load(sys.stdin.buffer)
start_time = time.process_time()
bgr_output = Inpainter(patch_size=9, show_progress_bar=False).inpaint(image[..., ::-1].copy(), 255 * mask)
pickle.dump((bgr_output[..., ::-1], time.process_time() - start_time), result_stream)
"""


def time_method(inpaint: InpaintFunction, image: RgbImage, mask: Mask) -> tuple[RgbImage, float]:
    """Return the output and CPU seconds of `inpaint` on `image`, RGB uint8 (H, W, 3), and `mask`, boolean (H, W)."""
    start_time = time.process_time()
    output = inpaint(image, mask)
    return output, time.process_time() - start_time


def time_peer(interpreter: Path, image: RgbImage, mask: Mask) -> tuple[RgbImage, float]:
    """As `time_method` on `image` and `mask`, for the peer package that is installed for the Python `interpreter`."""
    command: list[str | Path] = [interpreter, "-c", _PEER_SCRIPT]
    process = subprocess.run(command, input=pickle.dumps((image, mask)), stdout=subprocess.PIPE, check=True)
    output, seconds = pickle.loads(process.stdout)
    return output, seconds


def resize_triplet(triplet: Triplet, megapixels: float) -> Triplet:
    """Resize `triplet` to an area of `megapixels` > 0, with the same aspect ratio."""
    scale = (megapixels * 1e6 / triplet.mask.size) ** 0.5
    width, height = (round(length * scale) for length in get_size(triplet.mask))
    size = width, height
    return Triplet(
        stretch_image(triplet.photo, size), stretch_image(triplet.mask, size), stretch_image(triplet.ground_truth, size)
    )


def get_peak_megabytes() -> float:
    """Return this process's maximum resident set size."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("release", type=Path, help="a directory or zip in the release's layout")
    parser.add_argument("ids", nargs="*", help="the ids of the images to run on; all by default")
    parser.add_argument("--methods", nargs="+", choices=list(METHODS), default=list(METHODS))
    parser.add_argument("--megapixels", type=float, help="resize each image to this area first")
    parser.add_argument("--peer-python", type=Path, help=f"also run {PEER_PACKAGE}, with this interpreter")
    options = parser.parse_args()

    cv2.setNumThreads(1)
    timers = {name: partial(time_method, METHODS[name]) for name in options.methods}
    for timer in timers.values():
        # A warm-up call excludes kernel compilation, or cache loading, from the timings.
        timer(np.zeros((16, 16, 3), np.uint8), np.eye(16, dtype=bool))
    if options.peer_python:
        timers[PEER_PACKAGE] = partial(time_peer, options.peer_python)
    initial_megabytes = get_peak_megabytes()

    totals = {name: np.zeros(2) for name in timers}
    with open_release(options.release) as release:
        image_ids = options.ids or list(release.triplets)
        if unknown_ids := set(image_ids) - set(release.triplets):
            parser.error(f"ids not found in {options.release}: {', '.join(sorted(unknown_ids))}")
        for image_id in image_ids:
            triplet = release.triplets[image_id]()
            if options.megapixels:
                triplet = resize_triplet(triplet, options.megapixels)
            print(f"{image_id}: {triplet.mask.size / 1e6:.2f} megapixels, {triplet.mask.mean():.1%} hole")
            for name, timer in timers.items():
                output, seconds = timer(triplet.photo * ~triplet.mask[..., None], triplet.mask)
                hole_psnr = compute_pixel_scores(triplet.ground_truth, output, triplet.mask).hole_psnr
                totals[name] += seconds, hole_psnr
                print(f"  {name:<26}{seconds:8.3f} s{hole_psnr:7.2f} dB", flush=True)

    memory = f"peak memory {get_peak_megabytes():.0f} MB, {initial_megabytes:.0f} MB before the first image"
    print(f"Means of {len(image_ids)}; {memory}")
    means = {name: total / len(image_ids) for name, total in totals.items()}
    for name, (seconds, hole_psnr) in means.items():
        line = f"  {name:<26}{seconds:8.3f} s{hole_psnr:7.2f} dB"
        if (reference_name := REFERENCE_METHODS.get(name)) in means:
            reference_seconds, reference_psnr = means[reference_name]
            speedup = reference_seconds / seconds
            line += f"  {speedup:.1f} times the speed of {reference_name}, {hole_psnr - reference_psnr:+.2f} dB"
        print(line)


if __name__ == "__main__":
    main()
