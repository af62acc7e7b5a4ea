"""The scorer that the Python API, the command and the server all use."""

from collections.abc import Callable, Container
from copy import copy
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dpd300.dataset.parquet import DatasetRow, PublicDataset
from dpd300.errors import BenchmarkError
from dpd300.evaluation.measurements import ImageScores, Measurements
from dpd300.evaluation.output_files import Outputs
from dpd300.evaluation.reading_options import ReadingOptions
from dpd300.evaluation.submission import Submission
from dpd300.io.atomic_write import write_atomically
from dpd300.io.images import Mask, RgbImage, decode_image
from dpd300.io.paths import parse_path
from dpd300.metrics.bootstrap import compute_mean_intervals
from dpd300.metrics.fid import compute_frechet_distance
from dpd300.metrics.kid import compute_kid_pseudovalues
from dpd300.protocol import MIN_IMAGES, SSIM_WINDOW, Intervals, Result, SliceScores
from dpd300.runtime.devices import limit_blas_threads
from dpd300.runtime.parallel import get_worker_count, map_in_parallel
from dpd300.workspace import StrPath, Workspace
lazy from dpd300.metrics.lpips import load_lpips
lazy from dpd300.metrics.ssim_psnr import compute_pixel_scores
lazy from dpd300.models.inception.extractor import FeatureExtractor, load_feature_extractor

type ImageCallback = Callable[[DatasetRow, RgbImage, RgbImage, Mask], None]
"""Called from several threads with a row, its ground truth (H, W, 3), its output (H, W, 3) and its mask (H, W)."""


class Scorer:
    """Scores in two steps: `measure` processes every image, and `summarize` aggregates the measurements by slice.

    Attributes:
        ground_truth_features: The ground truth's Inception features, of shape (images, 2048).
        slices: The row indices of each non-empty slice, by name.
    """

    def __init__(self, workspace: Workspace) -> None:
        """Open the benchmark in `workspace`. Raises `BenchmarkError` if it has none, or only the public data."""
        self.dataset = PublicDataset(workspace)
        self.manifest = self.dataset.manifest
        self.private_directory = workspace.get_private_directory(self.manifest.fingerprint)
        features_path = self.private_directory.get_features_path(self.manifest.protocol)
        if not features_path.exists():
            raise BenchmarkError(
                f"{workspace.home} has the public data of {self.manifest.name!r} but not its ground truth. "
                "Upload your outputs to its leaderboard, or run `dpd300 build` with its source."
            )
        self.ground_truth_features: NDArray[np.float32] = np.load(features_path)
        self.slices = self.dataset.slices

    @property
    def large_slices(self) -> dict[str, list[int]]:
        """The slices of at least `MIN_IMAGES` images, which have an FID, a KID and intervals."""
        return {name: indices for name, indices in self.slices.items() if len(indices) >= MIN_IMAGES}

    def select_rows(self, row_indices: Container[int]) -> Self:
        """Return a scorer whose slices contain only the rows with `row_indices`. It still measures every row."""
        scorer = copy(self)
        scorer.slices = {
            name: selected_indices
            for name, indices in self.slices.items()
            if (selected_indices := [index for index in indices if index in row_indices])
        }
        return scorer

    def warm_up(self, *, lpips: bool) -> None:
        """Compile the kernels and load Inception, and also the LPIPS network if `lpips` is true."""
        image = np.zeros((SSIM_WINDOW, SSIM_WINDOW, 3), np.uint8)
        compute_pixel_scores(image, image, np.ones(image.shape[:2], bool))
        self._load_feature_extractor()
        if lpips:
            load_lpips()

    def read_ground_truth(self, row: DatasetRow) -> RgbImage:
        """Return the ground truth of `row`, as `uint8` of shape (row.height, row.width, 3)."""
        path = self.private_directory.get_ground_truth_path(row.id)
        try:
            return decode_image(path.read_bytes())
        except OSError, BenchmarkError:
            # An `ImageError` would be reported as a problem of the submission.
            raise BenchmarkError(f"{path} is missing or damaged; build again.") from None

    def measure(
        self, submission: Submission, *, lpips: bool = False, on_image: ImageCallback | None = None
    ) -> Measurements:
        """Compute the per-image scores and Inception features of every output.

        Args:
            submission: The outputs.
            lpips: Also compute LPIPS.
            on_image: Called with each image's decoded arrays, so that another analysis need not decode them again.

        Raises:
            SubmissionError: An output is missing or invalid. The message lists every problem.
        """
        extract_features = self._load_feature_extractor()
        compute_lpips = load_lpips() if lpips else None

        def measure_output(row: DatasetRow, output: RgbImage) -> tuple[dict[str, float], NDArray[np.float32]]:
            ground_truth, mask = self.read_ground_truth(row), self.dataset.read_mask(row)
            if on_image:
                on_image(row, ground_truth, output, mask)
            scores = compute_pixel_scores(ground_truth, output, mask)._asdict()
            if compute_lpips:
                scores["lpips"] = compute_lpips(ground_truth, output)
            return scores, extract_features(output)

        outcomes = submission.map_outputs(self.dataset, measure_output, stage="Scoring")
        scores_by_row, features = zip(*outcomes, strict=True)
        scores_by_metric = {
            metric: np.array([scores[metric] for scores in scores_by_row]) for metric in scores_by_row[0]
        }
        return Measurements(scores_by_metric, np.stack(features), submission.options.flags)

    def get_values_by_slice(self, measurements: Measurements) -> dict[str, ImageScores]:
        """Return, by slice and then metric, the per-image values in `measurements` whose mean is the slice's score.

        FID has no such values. KID's are jackknife pseudo-values, which are computed for each large slice.
        """
        with limit_blas_threads():
            kid_values = compute_kid_pseudovalues(self.ground_truth_features, measurements.features, self.large_slices)
        return {
            name: ({"kid": kid_values[name]} if name in kid_values else {})
            | {metric: values[indices] for metric, values in measurements.scores.items()}
            for name, indices in self.slices.items()
        }

    def _compute_fid(self, measurements: Measurements, row_indices: list[int]) -> float:
        """Return the FID of `measurements` over the rows with `row_indices`, of which there must be at least two."""
        return compute_frechet_distance(self.ground_truth_features[row_indices], measurements.features[row_indices])

    def compute_fids(self, measurements: Measurements) -> dict[str, float]:
        """Return the FID of `measurements` on each of `large_slices`, by name."""
        slices = self.large_slices
        with limit_blas_threads():
            fids = map_in_parallel(
                partial(self._compute_fid, measurements), list(slices.values()), stage="FID", workers=get_worker_count()
            )
            return dict(zip(slices, fids, strict=True))

    def summarize(self, measurements: Measurements) -> Result:
        """Aggregate `measurements` into the scores and confidence intervals of every slice."""
        fids = self.compute_fids(measurements)
        slices: dict[str, SliceScores] = {}
        intervals: Intervals = {}
        with limit_blas_threads():
            for name, values_by_metric in self.get_values_by_slice(measurements).items():
                means = {metric: float(values.mean()) for metric, values in values_by_metric.items()}
                slices[name] = {"n": len(self.slices[name]), "fid": fids.get(name), "kid": None, **means}
                intervals[name] = {}
                if name in self.large_slices:
                    bounds = compute_mean_intervals(np.stack(list(values_by_metric.values()))).tolist()
                    intervals[name] = dict(zip(values_by_metric, bounds, strict=True))
        return {
            **self.manifest.result_metadata,
            **measurements.reading,
            "slices": slices,
            "intervals": intervals,
        }

    def _load_feature_extractor(self) -> FeatureExtractor:
        return load_feature_extractor(self.private_directory.get_weights_path(self.manifest.protocol))


def score(
    outputs: Outputs,
    *,
    resize: bool = False,
    paste: bool | None = None,
    crop: bool = False,
    pattern: str | None = None,
    allow_mismatch: bool = False,
    lpips: bool = False,
    per_image: StrPath | None = None,
    home: StrPath | None = None,
) -> Result:
    """Score a method's outputs against the workspace's ground truth.

    Args:
        outputs: A directory or zip with one image for each id, such as `17.png`, or a mapping from id to a `uint8` RGB
            array of shape (H, W, 3), a PIL image or a file's path. Each image must have its photo's size.
        resize: Accept outputs of other sizes, and stretch each to its photo's size.
        paste: Take the pixels outside the mask from the photo. Defaults to the value of `resize`.
        crop: Remove padding, such as to a multiple of 8, or a border around each output.
        pattern: Read only the files whose path ends like this, such as "{id}_out.png" or "{id}/result.png".
        allow_mismatch: Accept outputs that do not match their photos outside the mask.
        lpips: Also compute LPIPS, which takes seconds per image on a CPU.
        per_image: The path of a CSV file to write each image's scores to.
        home: The workspace directory. Defaults to `DPD300_HOME`, and then to the current directory.

    Returns:
        The dictionary that `dpd300 score --json` prints: `benchmark`, `protocol`, the flags `resized`, `pasted`,
        `cropped` and `mismatch_allowed`, the scores in `slices[slice][metric]`, and their lower and upper bounds in
        `intervals[slice][metric]`. In a slice of fewer than 10 images, `fid` and `kid` are None and there are no
        intervals.

    Raises:
        SubmissionError: An output is missing or invalid. The message lists every problem.
        BenchmarkError: The workspace has no benchmark or no ground truth, or the LPIPS weights cannot be downloaded.
    """
    options = ReadingOptions(resize=resize, paste=paste, crop=crop, pattern=pattern, allow_mismatch=allow_mismatch)
    csv_path = parse_path(per_image, "per_image") if per_image else None
    scorer = Scorer(Workspace.resolve(home))
    measurements = scorer.measure(Submission(outputs, options), lpips=lpips)
    if csv_path:
        write_atomically(csv_path, measurements.to_csv(scorer.dataset.rows, scorer.manifest))
    return scorer.summarize(measurements)
