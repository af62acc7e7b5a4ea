"""Seeded inputs for the metrics."""

import numpy as np


def add_noise(image):
    return (image + np.random.default_rng(0).normal(0, 20, image.shape)).clip(0, 255).astype(np.uint8)


def make_paired_features(image_count):
    """Return float32 features of the ground truth, and of outputs that are a noisy copy of it."""
    rng = np.random.default_rng(0)
    ground_truth = rng.gamma(1, 0.5, (image_count, 64)).astype(np.float32)
    return ground_truth, np.abs(ground_truth + rng.normal(0.05, 0.2, ground_truth.shape)).astype(np.float32)


def simulate_methods(rng, image_count, noise_sigmas=(0.3, 0.3)):
    """Return features of the ground truth, then of one method's outputs for each of `noise_sigmas`."""
    ground_truth = rng.gamma(1, 0.5, (image_count, 24))
    return ground_truth, *(np.abs(ground_truth + rng.normal(0.1, sigma, ground_truth.shape)) for sigma in noise_sigmas)
