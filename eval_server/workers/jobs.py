"""The jobs that worker processes run on entries. Imports are lazy, so that each process loads only what it uses."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dpd300.evaluation.reading_options import ReadingOptions
from dpd300.protocol import SplitName
from dpd300.workspace import Workspace
lazy from baselines import loader, runner
lazy from dpd300.dataset.parquet import PublicDataset
lazy from dpd300.evaluation.comparison import Comparison, FidsBySlice, compare_measurements
lazy from dpd300.evaluation.measurements import Measurements
lazy from dpd300.evaluation.scorer import Scorer
lazy from dpd300.evaluation.submission import Submission
lazy from eval_server.leaderboard.leak_detection import LeakDetector
lazy from eval_server.leaderboard.splits import BenchmarkSnapshot

# Replaces the server's own path in error messages.
_UPLOAD_DISPLAY_NAME = "The upload"


def warm_up_validation(workspace: Workspace) -> None:
    """Decode one photo of `workspace`, so that the first upload does not wait for imports."""
    dataset = PublicDataset(workspace)
    dataset.read_photo(dataset.rows[0])


def validate_upload(workspace: Workspace, upload_path: Path, reading: ReadingOptions) -> str:
    """Check the zip at `upload_path` against the dataset of `workspace`, and return its content hash.

    It is read with `reading`. Raises `SubmissionError`.
    """
    return Submission(upload_path, reading, _UPLOAD_DISPLAY_NAME).check(PublicDataset(workspace))


def warm_up_scoring(workspace: Workspace, with_lpips: bool) -> None:
    """Load the networks and kernels of `workspace`, and LPIPS if `with_lpips`.

    This is a separate job so that its failure is not attributed to an upload.
    """
    Scorer(workspace).warm_up(lpips=with_lpips)


def measure_upload(
    workspace: Workspace, upload_path: Path, reading: ReadingOptions, with_lpips: bool
) -> tuple[Measurements, str | None]:
    """Measure the zip at `upload_path` against the ground truth of `workspace`, and check it for leaks.

    It is read with `reading`, and `with_lpips` adds LPIPS. Returns measurements and leak evidence.
    """
    scorer = Scorer(workspace)
    submission = Submission(upload_path, reading, _UPLOAD_DISPLAY_NAME, is_accepted=True)
    detector = LeakDetector(scorer.dataset)
    measurements = scorer.measure(submission, lpips=with_lpips, on_image=detector.inspect_output)
    return measurements, detector.find_evidence()


def run_baseline(workspace: Workspace, method_name: str, runs_directory: Path, upload_path: Path) -> Mapping[str, Any]:
    """Run or resume the baseline `method_name` on `workspace` in `runs_directory`, and zip it to `upload_path`.

    Returns the method's origin.
    """
    method = loader.load_method(method_name)
    output_directory, _ = runner.run_method(method, PublicDataset(workspace), runs_directory)
    with zipfile.ZipFile(upload_path, "w") as archive:
        for path in sorted(output_directory.glob("[!.]*.png")):
            archive.write(path, path.name)
    return method.origin


def compare_with_fid_test(
    workspace: Workspace, split_name: SplitName, path_a: Path, path_b: Path, fids: list[FidsBySlice]
) -> Comparison:
    """Compare the measurements files `path_a` and `path_b`, which have `fids`, on a split of `workspace`."""
    scorer = BenchmarkSnapshot.load(workspace).splits[split_name].scorer
    return compare_measurements(scorer, Measurements.load(path_a), Measurements.load(path_b), fids)
