"""HiFill: Yi et al., Contextual Residual Aggregation for Ultra High-Resolution Image Inpainting (2020).

The authors' frozen TensorFlow graph fills the hole at 512×512. Its attention scores then transfer the high-frequency
residual of the known tiles into the hole, at 3072×3072.
"""

import threading
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from baselines.inference.openvino_runner import OpenVinoRunner, read_frozen_graph
from baselines.resizing import fill_nearest
from dpd300.errors import BenchmarkError
from dpd300.io.images import Mask, RgbImage, Size, get_size
from dpd300.runtime.devices import limit_blas_threads
from dpd300.text import normalize_whitespace

_LOW_RESOLUTION = (512, 512)
_HIGH_RESOLUTION = (3072, 3072)
_TILES_PER_SIDE = 32
_INPUT_SHAPES = frozendict({"img:0": (1, *_LOW_RESOLUTION, 3), "mask:0": (1, *_LOW_RESOLUTION, 1)})
_OUTPUT_NAMES = ("inpainted:0", "attention:0", "mask_processed:0")
# Each call needs 0.5 GB at the high resolution, regardless of the photo's size.
_MAX_CONCURRENT_CALLS = 3
_call_slots = threading.Semaphore(_MAX_CONCURRENT_CALLS)


def load(paths: list[Path], device: str) -> OpenVinoRunner:
    """Load the one frozen graph in `paths`. `device` is ignored, because OpenVINO has no CUDA backend."""
    try:
        graph = read_frozen_graph(paths[0], input_shapes=_INPUT_SHAPES, output_names=_OUTPUT_NAMES)
        return OpenVinoRunner(graph, max_concurrent_calls=_MAX_CONCURRENT_CALLS)
    except Exception as error:  # Each of OpenVINO's frontends has its own exception types.
        reason = normalize_whitespace(str(error))
        raise BenchmarkError(
            f"{paths[0]} cannot be read as HiFill's frozen graph ({reason}); download it again"
        ) from error


def inpaint(model: OpenVinoRunner, image: RgbImage, mask: Mask) -> RgbImage:
    """Fill the (H, W) boolean `mask` in the (H, W, 3) `uint8` `image`, with the `model` from `load`."""
    with _call_slots:
        bgr_image = fill_nearest(image, mask)[..., ::-1].astype(np.float32)
        hole = mask.astype(np.float32)
        high_res = _resize_array(bgr_image, _HIGH_RESOLUTION)
        low_res = _resize_array(high_res, _LOW_RESOLUTION, cv2.INTER_AREA)
        low_res_hole = _resize_array(hole, _LOW_RESOLUTION, cv2.INTER_NEAREST)
        low_res_output, attention, low_res_alpha = (batch[0] for batch in model(low_res[None], low_res_hole[None]))

        # To limit memory use, one variable holds the image, then its residual, and then the output.
        high_res -= _resize_array(low_res, _HIGH_RESOLUTION)
        high_res *= 1 - _resize_array(hole, _HIGH_RESOLUTION, cv2.INTER_NEAREST)
        high_res = _aggregate_residuals(high_res, attention)
        high_res += _resize_array(low_res_output, _HIGH_RESOLUTION)
        output = _resize_array(high_res.clip(0, 255, out=high_res), get_size(image))
        alpha = _resize_array(low_res_alpha, get_size(image))
        return (output * alpha + bgr_image * (1 - alpha)).astype(np.uint8)[..., ::-1]


def _aggregate_residuals(residual: NDArray[np.float32], attention: NDArray[np.float32]) -> NDArray[np.float32]:
    """Replace each tile of `residual` by the sum of all tiles, weighted by the (32, 32, 1024) `attention`."""
    tile_count = _TILES_PER_SIDE**2
    tiles = residual.reshape(_TILES_PER_SIDE, len(residual) // _TILES_PER_SIDE, _TILES_PER_SIDE, -1).swapaxes(1, 2)
    with limit_blas_threads():
        aggregated = attention.reshape(tile_count, tile_count) @ tiles.reshape(tile_count, -1)
    return aggregated.reshape(tiles.shape).swapaxes(1, 2).reshape(residual.shape)


def _resize_array(
    array: NDArray[np.floating], size: Size, interpolation: int = cv2.INTER_LINEAR
) -> NDArray[np.float32]:
    return np.atleast_3d(np.asarray(cv2.resize(array, size, interpolation=interpolation), np.float32))
