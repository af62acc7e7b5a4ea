"""The protocol's FID, SSIM, PSNR and hole metrics on every slice, as users of other libraries would compute them.

Both peers use the workspace's own torchvision weights, and neither computes KID or intervals.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched
from pathlib import Path
from unittest.mock import patch

import numpy as np
import safetensors.torch
import scipy.linalg
import torch
import torchvision
from PIL import Image
from pytorch_fid import fid_score, inception
from skimage.metrics import peak_signal_noise_ratio, structural_similarity
from torchmetrics.functional import image as functional
from torchmetrics.image.fid import FrechetInceptionDistance

from dpd300.dataset.parquet import DatasetRow
from dpd300.evaluation.scorer import Scorer
from dpd300.io.images import RgbImage

type ScoresBySlice = dict[str, dict[str, float]]

PER_IMAGE_METRICS = ("ssim", "psnr", "hole_psnr", "hole_ssim")
_BATCH_SIZE = 16


class _PrecomputedFeatures(torch.nn.Identity):
    """A feature network for torchmetrics whose inputs are features, so that they are computed once for all slices."""

    num_features = 2048


def make_torchmetrics_scorer(scorer: Scorer, output_directory: Path) -> Callable[[], ScoresBySlice]:
    """Return a function that scores the `ID.png` files in `output_directory` on the benchmark of `scorer`.

    The network and the ground truth's features are ready in advance, so timing the function excludes them.
    """
    network = _load_inception(scorer)

    def compute_scores() -> ScoresBySlice:
        scores_by_row = []
        for row in scorer.dataset.rows:
            output = _to_tensor(_read_output(output_directory, row))
            ground_truth = _to_tensor(scorer.read_ground_truth(row))
            mask = torch.tensor(scorer.dataset.read_mask(row))
            _, ssim_map = functional.structural_similarity_index_measure(
                output, ground_truth, data_range=255.0, return_full_image=True
            )
            psnr, hole_psnr = (
                functional.peak_signal_noise_ratio(output[region], ground_truth[region], 255.0)
                for region in (..., (..., mask))
            )
            # torchmetrics' own mean includes a padded border, which the protocol excludes.
            ssim, hole_ssim = ssim_map[..., 5:-5, 5:-5].mean(), ssim_map[..., mask].mean()
            scores_by_row.append([*map(float, (ssim, psnr, hole_psnr, hole_ssim))])
        features = _extract_features(network, scorer.dataset.rows, partial(_read_output, output_directory))

        def compute_fid(row_indices: list[int]) -> float:
            metric = FrechetInceptionDistance(_PrecomputedFeatures())
            metric.update(torch.tensor(scorer.ground_truth_features[row_indices]), real=True)
            metric.update(features[row_indices], real=False)
            return float(metric.compute())

        return _aggregate_by_slice(scorer, scores_by_row, compute_fid)

    return compute_scores


def score_with_scikit_image_and_pytorch_fid(scorer: Scorer, output_directory: Path) -> ScoresBySlice:
    """Score the `ID.png` files in `output_directory` on the benchmark of `scorer`, with nothing precomputed."""
    ssim_options = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False, "data_range": 255}
    network, scores_by_row = _load_inception(scorer), []
    for row in scorer.dataset.rows:
        output, ground_truth = _read_output(output_directory, row), scorer.read_ground_truth(row)
        mask = scorer.dataset.read_mask(row)
        ssim, ssim_map = structural_similarity(ground_truth, output, channel_axis=2, full=True, **ssim_options)
        psnr, hole_psnr = (
            peak_signal_noise_ratio(ground_truth[region], output[region], data_range=255) for region in (..., mask)
        )
        scores_by_row.append([ssim, psnr, hole_psnr, ssim_map[mask].mean()])
    feature_sets = [
        _extract_features(network, scorer.dataset.rows, read_image).numpy()
        for read_image in (scorer.read_ground_truth, partial(_read_output, output_directory))
    ]
    sqrtm = scipy.linalg.sqrtm

    def compute_fid(row_indices: list[int]) -> float:
        statistics = [
            *(features[row_indices].mean(axis=0, dtype=float), np.cov(features[row_indices].T))
            for features in feature_sets
        ]
        # pytorch-fid passes `disp`, which SciPy has removed.
        with patch.object(
            scipy.linalg, "sqrtm", lambda matrix, disp=True: sqrtm(matrix) if disp else (sqrtm(matrix), 0)
        ):
            return float(fid_score.calculate_frechet_distance(*statistics))

    return _aggregate_by_slice(scorer, scores_by_row, compute_fid)


def _load_inception(scorer: Scorer) -> torch.nn.Module:
    backbone = torchvision.models.inception_v3(weights=None, aux_logits=False, init_weights=False)
    backbone.load_state_dict(
        safetensors.torch.load_file(scorer.private_directory.get_weights_path(scorer.manifest.protocol))
    )
    with patch.object(inception, "_inception_v3", return_value=backbone):
        network: torch.nn.Module = inception.InceptionV3(use_fid_inception=False, resize_input=False)
    return network.eval()


def _read_output(output_directory: Path, row: DatasetRow) -> RgbImage:
    return np.asarray(Image.open(output_directory / f"{row.id}.png").convert("RGB"))


def _to_tensor(image: RgbImage) -> torch.Tensor:
    """Convert `uint8` (H, W, 3) to float32 (1, 3, H, W), with values from 0 to 255."""
    return torch.tensor(image).permute(2, 0, 1)[None].float().contiguous()


@torch.no_grad()
def _extract_features(
    network: torch.nn.Module, rows: Sequence[DatasetRow], read_image: Callable[[DatasetRow], RgbImage]
) -> torch.Tensor:
    """Return the features of `read_image(row)` for each of `rows`, of shape (rows, 2048)."""

    def load_input(row: DatasetRow) -> torch.Tensor:
        image = _to_tensor(read_image(row)) / 255
        return torch.as_tensor(torch.nn.functional.interpolate(image, (299, 299), mode="bilinear"))

    batches = (torch.cat([*map(load_input, batch)]) for batch in batched(rows, _BATCH_SIZE, strict=False))
    return torch.cat([network(batch)[0].flatten(1) for batch in batches])


def _aggregate_by_slice(
    scorer: Scorer, scores_by_row: list[list[float]], compute_fid: Callable[[list[int]], float]
) -> ScoresBySlice:
    return {
        name: dict(zip(PER_IMAGE_METRICS, np.array(scores_by_row)[row_indices].mean(axis=0).tolist(), strict=True))
        | ({"fid": compute_fid(row_indices)} if name in scorer.large_slices else {})
        for name, row_indices in scorer.slices.items()
    }
