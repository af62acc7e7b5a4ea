"""Paired statistical comparison of methods on the same images."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

import numpy as np

from dpd300.evaluation.measurements import ImageScores, Measurements
from dpd300.evaluation.output_files import Outputs
from dpd300.evaluation.reading_options import ReadingOptions
from dpd300.evaluation.scorer import Scorer
from dpd300.evaluation.submission import Submission
from dpd300.metrics.bootstrap import compute_mean_intervals, contains_zero
from dpd300.metrics.permutation_test import run_fid_permutation_test
from dpd300.metrics.registry import METRICS
from dpd300.protocol import MIN_IMAGES, SIGNIFICANCE_LEVEL, ReadingFlags, ResultMetadata
from dpd300.runtime.devices import limit_blas_threads
from dpd300.workspace import StrPath, Workspace

type Verdict = Literal["a", "b", "unclear", "too few", "untested"]
"""The better method, or why there is none: no significant difference, under `MIN_IMAGES` images, or no test run."""
type FidsBySlice = Mapping[str, float]


class Difference(TypedDict):
    """The comparison of one metric on one slice."""

    a: float
    b: float
    difference: float
    """`a` minus `b`."""
    interval: list[float] | None
    """The lower and upper confidence bound of `difference`. None for FID, and under `MIN_IMAGES` images."""
    p_value: float | None
    """The p-value of FID's permutation test. None for every other metric."""
    verdict: Verdict


class ComparedSlice(TypedDict):
    n: int
    metrics: dict[str, Difference]


class Comparison(ResultMetadata):
    reading: dict[Literal["a", "b"], ReadingFlags]
    slices: dict[str, ComparedSlice]


def compare(
    a: Outputs,
    b: Outputs,
    *,
    resize: bool = False,
    paste: bool | None = None,
    crop: bool = False,
    pattern: str | None = None,
    allow_mismatch: bool = False,
    lpips: bool = False,
    home: StrPath | None = None,
) -> Comparison:
    """Score two methods' outputs, and test their paired differences on every slice.

    Args:
        a: The first method's outputs: a directory or zip with one image for each id, or a mapping from id to a `uint8`
            RGB array of shape (H, W, 3), a PIL image or a file's path. Each image must have its photo's size.
        b: The second method's outputs, in any of the same forms. The next five options apply to both.
        resize: Accept outputs of other sizes, and stretch each to its photo's size.
        paste: Take the pixels outside the mask from the photo. Defaults to the value of `resize`.
        crop: Remove padding, such as to a multiple of 8, or a border around each output.
        pattern: Read only the files whose path ends like this, such as "{id}_out.png" or "{id}/result.png".
        allow_mismatch: Accept outputs that do not match their photos outside the mask.
        lpips: Also compare LPIPS, which takes seconds per image on a CPU.
        home: The workspace directory. Defaults to `DPD300_HOME`, and then to the current directory.

    Returns:
        The dictionary that `dpd300 compare --json` prints. `slices[slice]["metrics"][metric]` has the scores `a` and
        `b`, their `difference`, its `interval` (for FID, a `p_value`), and a `verdict`: "a" or "b" for the better
        method, "unclear" if the difference is not significant, or "too few" in a slice of fewer than 10 images.
        `reading["a"]` and `reading["b"]` have the flags that a result of `score` has.

    Raises:
        SubmissionError: An output is missing or invalid. The message lists every problem of one submission.
        BenchmarkError: The workspace has no benchmark or no ground truth, or the LPIPS weights cannot be downloaded.
    """
    options = ReadingOptions(resize=resize, paste=paste, crop=crop, pattern=pattern, allow_mismatch=allow_mismatch)
    scorer = Scorer(Workspace.resolve(home))
    submission_a, submission_b = Submission(a, options), Submission(b, options)
    # Validation is fast, so an invalid `b` is reported before `a` is scored.
    submission_b.check(scorer.dataset)
    measurements_a = scorer.measure(submission_a, lpips=lpips)
    measurements_b = scorer.measure(submission_b, lpips=lpips)
    fids = [scorer.compute_fids(measurements_a), scorer.compute_fids(measurements_b)]
    return compare_measurements(scorer, measurements_a, measurements_b, fids)


def compare_measurements(
    scorer: Scorer, a: Measurements, b: Measurements, fids: Sequence[FidsBySlice], *, test_fid: bool = True
) -> Comparison:
    """Compare two measured submissions on every slice, in the metrics that both have.

    Args:
        scorer: Provides the slices and the ground truth's features.
        a: The first submission's measurements.
        b: The second submission's measurements.
        fids: The FIDs of `a` and of `b`, each for all of `scorer.large_slices`.
        test_fid: Run FID's permutation test, which takes seconds; the other tests take a fraction of a second.
            If false, FID's verdict is "untested".
    """
    fids_a, fids_b = fids
    values_a, values_b = scorer.get_values_by_slice(a), scorer.get_values_by_slice(b)
    slices: dict[str, ComparedSlice] = {}
    with limit_blas_threads():
        for name, row_indices in scorer.slices.items():
            differences = _compare_means(values_a[name], values_b[name])
            if name in scorer.large_slices:
                fid = _make_difference(fids_a[name], fids_b[name], "untested")
                if test_fid:
                    fid["p_value"], fid["verdict"] = _test_fid_difference(scorer, a, b, row_indices, fid["difference"])
                differences = {"fid": fid, **differences}
            slices[name] = {"n": len(row_indices), "metrics": differences}
    return {**scorer.manifest.result_metadata, "reading": {"a": a.reading, "b": b.reading}, "slices": slices}


def find_ties_with_best(entries: Mapping[str, ImageScores], metric: str, row_indices: Sequence[int]) -> set[str]:
    """Return the keys of the best entry and of those whose paired difference from it is not significant.

    Args:
        entries: Each entry's per-image scores, for all rows. Entries without `metric` are ignored.
        metric: The key of a per-image metric.
        row_indices: The rows to compare on. With fewer than `MIN_IMAGES`, the result is empty.
    """
    values_by_entry = {key: scores[metric][row_indices] for key, scores in entries.items() if metric in scores}
    if not values_by_entry or len(row_indices) < MIN_IMAGES:
        return set()
    best_values = min(values_by_entry.values(), key=lambda values: METRICS[metric].get_sort_key(values.mean()))
    with limit_blas_threads():
        intervals = compute_mean_intervals(np.stack(list(values_by_entry.values())) - best_values)
    return {key for key, interval in zip(values_by_entry, intervals, strict=True) if contains_zero(interval)}


def _compare_means(a: ImageScores, b: ImageScores) -> dict[str, Difference]:
    metrics = [metric for metric in a if metric in b]
    differences = {
        metric: _make_difference(float(a[metric].mean()), float(b[metric].mean()), "too few") for metric in metrics
    }
    paired_differences = np.stack([a[metric] - b[metric] for metric in metrics])
    if paired_differences.shape[1] >= MIN_IMAGES:
        for metric, interval in zip(metrics, compute_mean_intervals(paired_differences), strict=True):
            result = differences[metric]
            result["interval"] = interval.tolist()
            result["verdict"] = "unclear" if contains_zero(interval) else _select_better(metric, result["difference"])
    return differences


def _test_fid_difference(
    scorer: Scorer, a: Measurements, b: Measurements, row_indices: list[int], difference: float
) -> tuple[float, Verdict]:
    """Return the p-value and the verdict for `difference`, which is the FID of `a` minus that of `b`."""
    statistic, p_value = run_fid_permutation_test(
        scorer.ground_truth_features[row_indices], a.features[row_indices], b.features[row_indices]
    )
    # A large slice is tested in blocks, so the statistic can differ in sign from the full slice's difference.
    is_significant = p_value <= SIGNIFICANCE_LEVEL and statistic * difference > 0
    return p_value, _select_better("fid", statistic) if is_significant else "unclear"


def _make_difference(a: float, b: float, verdict: Verdict) -> Difference:
    return {"a": a, "b": b, "difference": a - b, "interval": None, "p_value": None, "verdict": verdict}


def _select_better(metric: str, difference: float) -> Verdict:
    return "a" if METRICS[metric].get_sort_key(difference) < 0 else "b"
