"""Measure the accuracy and latency of `dpd300.mask`, with one click at the deepest pixel of each mask component.

    python benchmarks/masks.py RELEASE [--count N]

Images are taken in a seeded random order, so `--count` gives an unbiased sample.
"""

import argparse
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from dpd300.dataset.release import open_release
from dpd300.io.images import Mask
from dpd300.segmentation import prompts
from dpd300.segmentation.mask_selection import find_deepest_pixel
from dpd300.triplet import Triplet


class Measurement(NamedTuple):
    """The results for one image. Both click times are the maximum over its clicks."""

    iou: float
    recall: float
    encoding_cpu_seconds: float
    click_cpu_seconds: float
    click_wall_seconds: float


def find_click_points(mask: Mask) -> list[tuple[int, int]]:
    """Return the (x, y) of the deepest pixel in each connected component of the boolean (H, W) `mask`."""
    label_count, labels = cv2.connectedComponents(mask.astype(np.uint8))
    return [find_deepest_pixel(labels == label)[::-1] for label in range(1, label_count)]


def measure_triplet(triplet: Triplet) -> Measurement:
    """Encode the photo of `triplet`, add the clicks one at a time, and compare the final mask with its own."""
    cpu_start = time.process_time()
    prompts.encode_photo(triplet.photo)
    encoding_cpu_seconds = time.process_time() - cpu_start
    points, click_times = find_click_points(triplet.mask), []
    for click_count in range(1, len(points) + 1):
        cpu_start, wall_start = time.process_time(), time.perf_counter()
        predicted_mask = prompts.mask(triplet.photo, points[:click_count])
        click_times.append((time.process_time() - cpu_start, time.perf_counter() - wall_start))
    intersection, union = (predicted_mask & triplet.mask).sum(), (predicted_mask | triplet.mask).sum()
    recall = intersection / triplet.mask.sum()
    return Measurement(intersection / union, recall, encoding_cpu_seconds, *np.max(click_times, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("release", type=Path, help="a directory or zip in the release's layout")
    parser.add_argument("--count", type=int, help="the number of images (default: all)")
    options = parser.parse_args()
    measurements = []
    print(f"{'id':>8}", *(f"{field:>8}" for field in Measurement._fields))
    with open_release(options.release) as release:
        triplet_ids = list(release.triplets)
        Random(0).shuffle(triplet_ids)
        for triplet_id in triplet_ids[: options.count]:
            measurements.append(measure_triplet(release.triplets[triplet_id]()))
            _print_row(triplet_id, measurements[-1])
    print(f"Over {len(measurements)} images:")
    for label, percentile in (("10%", 10), ("median", 50), ("90%", 90), ("max", 100)):
        _print_row(label, Measurement(*np.percentile(measurements, percentile, axis=0)))


def _print_row(label: str, measurement: Measurement) -> None:
    cells = (f"{value:{max(8, len(field))}.3f}" for field, value in measurement._asdict().items())
    print(f"{label:>8}", *cells, flush=True)


if __name__ == "__main__":
    main()
