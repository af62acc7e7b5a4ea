"""`build` and `score` on realistic releases agree with reference implementations that read the same source files."""

import csv
import json
from collections import defaultdict

import numpy as np
import pytest
import safetensors.torch
import torch
import torchvision
from PIL import Image
from pytorch_fid import inception
from skimage.metrics import peak_signal_noise_ratio, structural_similarity
from torchmetrics.image.fid import FrechetInceptionDistance

import dpd300

SSIM_OPTIONS = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False, "data_range": 255}


class PytorchFidFeatures(inception.InceptionV3):
    """pytorch-fid's network, with the interface that torchmetrics expects of a feature extractor."""

    num_features = 2048

    def forward(self, images):
        return super().forward(images)[0].flatten(1)


def score_unedited_photos(release, home):
    dpd300.build(release, features="torchvision", home=home)
    return dpd300.score(release / "dataset", home=home)["slices"]


def read_with_pillow(directory, id_, mode):
    (path,) = directory.glob(f"{id_}.*")
    return np.array(Image.open(path).convert(mode))


def compute_reference_scores(photo, mask, ground_truth):
    ssim, ssim_map = structural_similarity(ground_truth, photo, channel_axis=2, full=True, **SSIM_OPTIONS)
    return {
        "ssim": ssim,
        "psnr": peak_signal_noise_ratio(ground_truth, photo, data_range=255),
        "hole_psnr": peak_signal_noise_ratio(ground_truth[mask], photo[mask], data_range=255),
        "hole_ssim": ssim_map[mask].mean(),
    }


@pytest.fixture(scope="module")
def real_pairs_home(tmp_path_factory):
    return tmp_path_factory.mktemp("real-pairs")


@pytest.fixture(scope="module")
def real_pairs_slices(shared_data, real_pairs_home):
    return score_unedited_photos(shared_data / "real-pairs", real_pairs_home)


@pytest.fixture(scope="module")
def real_pairs(shared_data):
    """The category, photo, mask and ground truth of each triplet, read without `dpd300`."""
    release = shared_data / "real-pairs"
    return [
        (
            row["category"],
            read_with_pillow(release / "dataset", row["id"], "RGB"),
            read_with_pillow(release / "mask", row["id"], "L") > 127,
            read_with_pillow(release / "groundtruth", row["id"], "RGB"),
        )
        for row in csv.DictReader((release / "categories.csv").read_text().splitlines())
    ]


def test_the_composite_set_scores_equal_scikit_image_and_pytorch_fid(shared_data, tmp_path):
    slices = score_unedited_photos(shared_data / "standin", tmp_path)
    expected = json.loads((shared_data / "standin/expected-unedited.json").read_text())["slices"]
    tolerances = {"n": 0, "ssim": 1e-5, "hole_ssim": 1e-5, "psnr": 1e-3, "hole_psnr": 1e-3, "fid": 0.01}
    assert slices.keys() == expected.keys()
    for metric, tolerance in tolerances.items():
        for name in expected:
            assert slices[name][metric] == pytest.approx(expected[name].get(metric), abs=tolerance), (name, metric)


def test_the_real_pairs_pixel_scores_equal_scikit_image_on_every_slice(real_pairs_slices, real_pairs):
    scores_by_slice = defaultdict(list)
    for category, photo, mask, ground_truth in real_pairs:
        scores = compute_reference_scores(photo, mask, ground_truth)
        low = 10 * int(10 * mask.mean())
        for name in ("all", category, f"mask-{low}-{low + 10}" if low < 40 else "mask-40-100"):
            scores_by_slice[name].append(scores)
    assert real_pairs_slices["all"]["n"] == 34
    assert real_pairs_slices.keys() == scores_by_slice.keys()
    for name, rows in scores_by_slice.items():
        expected = {"n": len(rows)} | {metric: np.mean([scores[metric] for scores in rows]) for metric in rows[0]}
        assert {key: real_pairs_slices[name][key] for key in expected} == pytest.approx(expected, abs=1e-9), name


def test_the_real_pairs_fid_equals_torchmetrics(real_pairs_slices, real_pairs, real_pairs_home, monkeypatch):
    backbone = torchvision.models.inception_v3(weights=None, aux_logits=False, init_weights=False)
    backbone.load_state_dict(safetensors.torch.load_file(next(real_pairs_home.glob(".dpd300/*/features/*/weights"))))
    monkeypatch.setattr(inception, "_inception_v3", lambda **_: backbone)
    fid = FrechetInceptionDistance(PytorchFidFeatures(use_fid_inception=False)).eval()
    for _, photo, _, ground_truth in real_pairs:
        for image, is_real in ((ground_truth, True), (photo, False)):
            fid.update(torch.tensor(image).permute(2, 0, 1)[None] / 255, real=is_real)
    assert real_pairs_slices["all"]["fid"] == pytest.approx(float(fid.compute()), abs=1e-3)
