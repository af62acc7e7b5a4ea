"""Leak detection on the sample's photos."""

import numpy as np
import pytest
from PIL import Image, ImageFilter

import baselines
from dpd300.dataset.sample import make_sample_release
from eval_server.leaderboard.leak_detection import (
    compute_detail_correlation,
    extract_occluded_detail,
    find_leak_evidence,
)
from tests.helpers.files import decode_with_pillow, encode_with_pillow, make_texture

ALTERATIONS = {
    "blurred": lambda image: Image.fromarray(image).filter(ImageFilter.GaussianBlur(2)),
    "noised": lambda image: np.random.default_rng(1).normal(image, 15).clip(0, 255).astype(np.uint8),
    "re-toned": lambda image: (255 * (image / 255) ** 1.5).astype(np.uint8),
    "recompressed": lambda image: decode_with_pillow(encode_with_pillow(image, "JPEG", quality=30)),
}


@pytest.fixture(scope="module")
def triplets():
    return [make_triplet() for make_triplet in make_sample_release().triplets.values()]


def compute_correlations(triplets, make_output):
    return [
        compute_detail_correlation(
            extract_occluded_detail(triplet.photo, triplet.ground_truth, triplet.mask), np.asarray(make_output(triplet))
        )
        for triplet in triplets
    ]


def compute_method_correlations(triplets, method_name):
    inpaint = baselines.load(method_name)
    return compute_correlations(triplets, lambda triplet: inpaint(triplet.photo, triplet.mask))


@pytest.fixture(scope="module")
def fm_correlations(triplets):
    return compute_method_correlations(triplets, "fm")


@pytest.mark.parametrize("method_name", ["fm", "patchmatch", "unedited"])
def test_a_baseline_is_not_flagged(triplets, method_name):
    correlations = compute_method_correlations(triplets, method_name)
    assert sum(correlation is not None for correlation in correlations) >= 30
    assert find_leak_evidence(correlations) is None


def test_keeping_the_true_background_inside_a_loose_mask_is_not_flagged(triplets):
    def compute_with_full_mask(triplet):
        output = baselines.load("fm")(triplet.photo, (triplet.photo != triplet.ground_truth).any(axis=2))
        occluded = extract_occluded_detail(triplet.photo, triplet.ground_truth, np.ones_like(triplet.mask))
        return compute_detail_correlation(occluded, output)

    assert find_leak_evidence(map(compute_with_full_mask, triplets)) is None


def test_three_exact_copies_among_many_are_flagged_and_two_are_not(triplets, fm_correlations):
    correlations = compute_correlations(triplets, lambda triplet: triplet.ground_truth)
    copies = [correlation for correlation in correlations if correlation is not None]
    assert "3 nearly exactly" in find_leak_evidence(copies[:3] + 10 * fm_correlations)
    assert find_leak_evidence(copies[:2] + 10 * fm_correlations) is None


@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_altered_copies_in_a_tenth_of_the_textured_holes_are_flagged(triplets, fm_correlations, alteration):
    copies = compute_correlations(triplets, lambda triplet: ALTERATIONS[alteration](triplet.ground_truth))
    textured_indices = [index for index, correlation in enumerate(fm_correlations) if correlation is not None]
    for start in range(0, len(textured_indices) - 3, 4):
        copied_indices = textured_indices[start : start + 4]
        correlations = [(copies if index in copied_indices else fm_correlations)[index] for index in textured_indices]
        assert find_leak_evidence(correlations), copied_indices


@pytest.mark.parametrize(
    ("ground_truth", "hole_side"),
    [(np.full((99, 99, 3), 90, np.uint8), 80), (make_texture(0, 99, 99), 14)],
    ids=["flat", "small"],
)
def test_a_flat_or_small_hole_is_not_evidence(ground_truth, hole_side):
    mask = np.zeros((99, 99), bool)
    mask[10 : 10 + hole_side, 10 : 10 + hole_side] = True
    photo = np.where(mask[..., None], np.uint8(255), ground_truth)
    assert extract_occluded_detail(photo, ground_truth, mask) is None
