"""The distance of real methods, and of altered copies of the ground truth, from the thresholds of leak detection.

    python benchmarks/leak_margins.py [OUTPUTS...]

Run it in a built workspace. Each OUTPUTS is a directory with one method's outputs.
"""

import io
import math
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import baselines
from dpd300.dataset.parquet import DatasetRow
from dpd300.evaluation.scorer import Scorer
from dpd300.io.images import Mask, RgbImage, decode_image, paste_hole
from dpd300.runtime.parallel import map_in_parallel
from dpd300.workspace import Workspace
from eval_server.leaderboard.leak_detection import (
    ALTERED_THRESHOLD,
    NEAR_EXACT_THRESHOLD,
    compute_detail_correlation,
    extract_occluded_detail,
    find_leak_evidence,
)

type Correlations = list[float | None]

TRIAL_COUNT = 1000


def recompress_image(image: RgbImage) -> RgbImage:
    """Return `image` after a round trip through JPEG at quality 30."""
    Image.fromarray(image).save(buffer := io.BytesIO(), "JPEG", quality=30)
    return decode_image(buffer.getvalue())


ALTERATIONS: dict[str, Callable[[RgbImage], RgbImage]] = {
    "exact": lambda image: image,
    "blurred, σ 2": lambda image: np.asarray(cv2.GaussianBlur(image, (0, 0), 2), np.uint8),
    "noised, σ 15": lambda image: np.random.default_rng(0).normal(image, 15).clip(0, 255).astype(np.uint8),
    "re-toned": lambda image: (200 * (image / 255) ** 0.6 + 20).astype(np.uint8),
    "JPEG 30": recompress_image,
}


def inpaint_intruder_only(photo: RgbImage, ground_truth: RgbImage, mask: Mask) -> RgbImage:
    """Simulate a method that fills only the pixels of `mask` in which `photo` differs from `ground_truth`."""
    differs = (cv2.absdiff(photo, ground_truth).max(axis=2) > 20).astype(np.uint8)
    return baselines.load("fm")(photo, mask & (cv2.dilate(differs, np.ones((3, 3), np.uint8)) > 0))


def estimate_detection_rate(copied: Correlations, unedited: Correlations) -> float:
    """Return the flagged fraction of submissions that are `copied` in a random tenth, and otherwise `unedited`."""
    generator, image_count, flagged_count = np.random.default_rng(0), len(copied), 0
    for _ in range(TRIAL_COUNT):
        copied_indices = set(generator.choice(image_count, math.ceil(image_count / 10), replace=False))
        correlations = [(copied if index in copied_indices else unedited)[index] for index in range(image_count)]
        flagged_count += find_leak_evidence(correlations) is not None
    return flagged_count / TRIAL_COUNT


def main(output_directories: Sequence[Path]) -> None:
    scorer = Scorer(Workspace.resolve())
    dataset = scorer.dataset

    def measure_row(row: DatasetRow) -> dict[str, float | None]:
        photo, ground_truth, mask = dataset.read_photo(row), scorer.read_ground_truth(row), dataset.read_mask(row)
        outputs = {"unedited": photo}
        outputs |= {path.name: decode_image((path / f"{row.id}.png").read_bytes()) for path in output_directories}
        outputs |= {
            f"copy: {name}": paste_hole(photo, alter(ground_truth), mask) for name, alter in ALTERATIONS.items()
        }
        occluded = extract_occluded_detail(photo, ground_truth, mask)
        correlations = {name: compute_detail_correlation(occluded, output) for name, output in outputs.items()}
        loose_mask = cv2.dilate(mask.astype(np.uint8), np.ones((41, 41), np.uint8)) > 0
        correlations["loose mask"] = compute_detail_correlation(
            extract_occluded_detail(photo, ground_truth, loose_mask),
            inpaint_intruder_only(photo, ground_truth, loose_mask),
        )
        return correlations

    correlations_by_name: dict[str, Correlations] = defaultdict(list)
    for row_correlations in map_in_parallel(measure_row, dataset.rows, stage="Measuring", workers=dataset.worker_count):
        for name, correlation in row_correlations.items():
            correlations_by_name[name].append(correlation)
    thresholds = f"≥{ALTERED_THRESHOLD}  ≥{NEAR_EXACT_THRESHOLD}"
    print(f"{'':22} textured  lowest  median  highest  {thresholds}  flagged  a tenth flagged")
    for name, correlations in correlations_by_name.items():
        textured = np.array([correlation for correlation in correlations if correlation is not None])
        lowest, median, highest = np.quantile(textured, (0, 0.5, 1))
        altered_count, near_exact_count = (
            (textured >= ALTERED_THRESHOLD).sum(),
            (textured >= NEAR_EXACT_THRESHOLD).sum(),
        )
        flagged = "yes" if find_leak_evidence(correlations) else "no"
        detection_rate = ""
        if name.startswith("copy"):
            detection_rate = f"{estimate_detection_rate(correlations, correlations_by_name['unedited']):.0%}"
        print(
            f"{name:22} {len(textured):8} {lowest:7.2f} {median:7.2f} {highest:8.2f}",
            f"{altered_count:5} {near_exact_count:6} {flagged:>8} {detection_rate:>16}",
        )


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
