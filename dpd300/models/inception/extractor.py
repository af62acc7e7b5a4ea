"""Inception's feature extractor, on a CUDA device if there is one and otherwise on the CPU."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dpd300.io.images import RgbImage
from dpd300.models.inception.preprocessing import preprocess_image
from dpd300.models.inception.state import read_state_dict
from dpd300.runtime.devices import has_cuda, limit_blas_threads
lazy from dpd300.models.inception import cpu_runner, cuda_runner

type FeatureExtractor = Callable[[RgbImage], NDArray[np.float32]]
"""Maps an (H, W, 3) `uint8` image of any size to its 2,048 pool features. Thread-safe."""


@lru_cache(maxsize=1)
def load_feature_extractor(weights_path: Path) -> FeatureExtractor:
    """Return the extractor for the file at `weights_path`, which `fetch_inception_weights` must have validated.

    The last extractor is cached by its path, so the file must never change.
    """
    with limit_blas_threads():
        state = read_state_dict(weights_path)
        network = cuda_runner.load_network(state) if has_cuda() else cpu_runner.load_network(state)

    def extract_features(image: RgbImage) -> NDArray[np.float32]:
        return network(preprocess_image(image))

    # Compile the kernels now, so that a compilation error is never reported as an error in a submission.
    extract_features(np.zeros((1, 1, 3), np.uint8))
    return extract_features
