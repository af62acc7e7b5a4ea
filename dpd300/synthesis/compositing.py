"""Compositing a cut-out into a scene, with its sharpness and colour matched to the scene.

Scene statistics are measured only outside the mask, so the intruder's pixels leak nothing about the pixels it occludes.
"""

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageStat

from dpd300.io.images import Mask, RgbImage, get_size
from dpd300.synthesis.placement import Placement
from dpd300.triplet import Triplet

_BLUR_FILTERS = tuple(ImageFilter.GaussianBlur(radius) for radius in (0.5, 0.8, 1.2, 1.8, 2.7))
_SHARPEN_FILTERS = tuple(ImageFilter.UnsharpMask(1, percent, 0) for percent in (60, 130))
# The support of the strongest blur, in pixels.
_BLUR_PADDING = 9
_COARSE_GRADIENT_STEP = 8
# A scene's black and white points, at this quantile from either end, capture its haze, exposure and illuminant.
_TAIL_QUANTILE = 0.01
# An intruder is nearer to the camera than the scene, and so less hazy.
_MAX_BLACK_POINT, _MIN_WHITE_POINT = 20, 160
_SCENE_MEAN_WEIGHT = 0.12
# Below this mean saturation, out of 255, a scene is faded or greyscale, and the intruder is desaturated in proportion.
_SATURATION_THRESHOLD = 32


def compose_triplet(scene: RgbImage, placement: Placement) -> Triplet:
    """Composite the cut-out of `placement` into `scene`, uint8 of shape (H, W, 3) and of `placement.scene_size`.

    In the result, the ground truth is `scene` itself, and the photo differs from it only under the mask.
    """
    mask, photo = placement.render_mask(get_size(scene)), Image.fromarray(scene)
    layer = placement.render_layer(placement.cutout.load_image(), photo.size)
    left, top, right, bottom = layer.getbbox() or (0, 0, 1, 1)
    left, top = max(0, left - _BLUR_PADDING), max(0, top - _BLUR_PADDING)
    right, bottom = min(layer.width, right + _BLUR_PADDING), min(layer.height, bottom + _BLUR_PADDING)
    box = left, top, right, bottom
    intruder = _match_sharpness(layer.crop(box), photo, ~mask).convert("RGBA")
    alpha = intruder.getchannel("A")
    photo.paste(_match_color(intruder.convert("RGB"), alpha, photo, Image.fromarray(~mask)), box, alpha)
    mask[top:bottom, left:right] |= np.asarray(alpha) > 0
    return Triplet(np.asarray(photo), mask, scene)


def _match_sharpness(intruder: Image.Image, scene: Image.Image, background: Mask) -> Image.Image:
    """Apply the blur or sharpen filter, if any, that brings `intruder` closest to `scene` within `background`."""
    green_channel, is_opaque = intruder.getchannel("G"), np.asarray(intruder.getchannel(3)) == 255
    target_sharpness = _measure_sharpness(scene.getchannel("G"), background)
    initial_sharpness = _measure_sharpness(green_channel, is_opaque)
    best_filter, best_error = None, abs(initial_sharpness - target_sharpness)
    for image_filter in _BLUR_FILTERS if initial_sharpness > target_sharpness else _SHARPEN_FILTERS:
        error = abs(_measure_sharpness(green_channel.filter(image_filter), is_opaque) - target_sharpness)
        if error >= best_error:
            break
        best_filter, best_error = image_filter, error
    return intruder.filter(best_filter) if best_filter else intruder


def _measure_sharpness(channel: Image.Image, region: Mask) -> float:
    """Return the ratio of fine to coarse horizontal gradient energy in `region`, which is invariant to contrast."""
    rows, region_rows = np.asarray(channel)[::3].astype(np.int32), region[::3]

    def compute_gradient_energy(step: int) -> int:
        is_pair_in_region = region_rows[:, step:] & region_rows[:, :-step]
        return int((np.square(rows[:, step:] - rows[:, :-step]) * is_pair_in_region).sum(dtype=np.int64))

    return compute_gradient_energy(1) / max(1, compute_gradient_energy(_COARSE_GRADIENT_STEP))


def _match_color(intruder: Image.Image, alpha: Image.Image, scene: Image.Image, background: Image.Image) -> Image.Image:
    """Adapt the saturation, levels and mean colour of the RGB `intruder` to `scene` within `background`."""
    # Only blocks that lie entirely in the background count, because the others average in occluded pixels.
    background_blocks = background.convert("L").reduce(4).point(lambda level: 255 * (level == 255))
    saturation = ImageStat.Stat(scene.reduce(4).convert("HSV"), background_blocks).mean[1]
    if saturation < _SATURATION_THRESHOLD:
        intruder = ImageEnhance.Color(intruder).enhance(int(saturation) / _SATURATION_THRESHOLD)
    scene_statistics, intruder_statistics = ImageStat.Stat(scene, background), ImageStat.Stat(intruder, alpha)
    lookup_table = []
    for channel in range(3):
        black_point, white_point = _find_black_and_white_points(scene_statistics.h[256 * channel : 256 * (channel + 1)])
        rescaled_mean = black_point + intruder_statistics.mean[channel] * (white_point - black_point) / 255
        target_mean = rescaled_mean + _SCENE_MEAN_WEIGHT * (scene_statistics.mean[channel] - rescaled_mean)
        for level in range(256):
            rescaled_level = black_point + level * (white_point - black_point) / 255
            # The shift is largest in the midtones, and zero at black and white.
            midtone_weight = 4 * level * (255 - level) / 255**2
            lookup_table.append(
                round(min(255, max(0, rescaled_level + midtone_weight * (target_mean - rescaled_mean))))
            )
    return intruder.point(lookup_table)


def _find_black_and_white_points(histogram: list[int]) -> tuple[int, int]:
    cumulative_counts = np.cumsum(histogram)
    tail_counts = _TAIL_QUANTILE * cumulative_counts[-1], (1 - _TAIL_QUANTILE) * cumulative_counts[-1]
    black_point, white_point = np.searchsorted(cumulative_counts, tail_counts).tolist()
    return min(black_point, _MAX_BLACK_POINT), max(white_point, _MIN_WHITE_POINT)
