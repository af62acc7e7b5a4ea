"""The per-pixel features that patches are compared by: colour and texture (Newson et al., 2017)."""

import cv2
import numpy as np
from numpy.typing import NDArray

from dpd300.io.images import Mask, RgbImage

type Features = NDArray[np.uint8]
"""(H, W, CHANNEL_COUNT) in [0, 255]: red, green, blue, horizontal texture and vertical texture."""

CHANNEL_COUNT = 5

_TEXTURE_GAIN = 15


def compute_features(image: RgbImage, hole: Mask) -> Features:
    """Append two texture channels to `image`, RGB uint8 (H, W, 3). They are 0 where the boolean (H, W) `hole` is true.

    Each is the square root of the mean absolute grey-level difference between adjacent known pixels in a 3×3 window.
    The square root prevents edges from dominating fine texture.
    """
    gray = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))
    known = (~hole).view(np.uint8)
    texture_channels = []
    for current, adjacent in ((np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:-1], np.s_[1:])):
        known_pairs, differences = np.zeros_like(known), np.zeros_like(gray)
        known_pairs[current] = known[current] & known[adjacent]
        differences[current] = np.maximum(gray[current], gray[adjacent]) - np.minimum(gray[current], gray[adjacent])
        difference_sums = cv2.boxFilter(differences * known_pairs, cv2.CV_16U, (3, 3), normalize=False)
        pair_counts = cv2.boxFilter(known_pairs, -1, (3, 3), normalize=False)
        means = np.divide(difference_sums, np.maximum(pair_counts, 1), dtype=np.float32)
        texture_channels.append(cv2.convertScaleAbs(np.sqrt(means, out=means), alpha=_TEXTURE_GAIN) * known)
    return np.asarray(cv2.merge([image, *texture_channels]), np.uint8)
