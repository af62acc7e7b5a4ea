"""Reading cut-outs: images of intruders on a transparent background."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dpd300.errors import BenchmarkError
from dpd300.io.archives import InputFile
from dpd300.io.images import ImageError, Mask, Size, decode_rgba_image, prefix_errors
from dpd300.protocol import parse_category
from dpd300.text import format_bullet_list

THUMBNAIL_SIDE = 192
"""The long side, in pixels, at which placements are evaluated."""
_EDGE_KERNEL = np.ones((5, 5), np.uint8)
# An edge is truncated if the silhouette covers this fraction of the border row, and this ratio of an inner row's width.
_MIN_TRUNCATED_FRACTION = 0.1
_MIN_BORDER_TO_INNER_RATIO = 0.75
_INNER_ROW_DEPTH_FRACTION = 0.03


class TruncatedEdges(NamedTuple):
    """The sides on which the source image's border truncates the intruder. They must lie on the scene's border."""

    left: bool
    right: bool
    top: bool
    bottom: bool


@dataclass(frozen=True, eq=False)
class Cutout:
    """A cut-out's metadata. Its full-resolution pixels are decoded on demand."""

    file: InputFile
    category: str
    size: Size
    """Of the bounding box of the non-transparent pixels."""
    truncated_edges: TruncatedEdges
    alpha_thumbnail: Image.Image

    def load_image(self) -> Image.Image:
        """Return the cut-out cropped to `size`, with premultiplied alpha (mode "RGBa")."""
        return _decode_cutout(self.file)[0]


def read_cutouts(files: Sequence[InputFile], source_name: str) -> list[Cutout]:
    """Read every image among `files` as a cut-out, with the category that a parent directory names.

    Args:
        files: The contents of a directory or zip. Files that are not images are ignored.
        source_name: Names that directory or zip in error messages.

    Raises:
        BenchmarkError: There is no image, or some are invalid. The message lists all of them.
    """
    cutouts, error_messages = [], []
    for file in filter(lambda file: file.is_image, files):
        try:
            with prefix_errors(str(file.path)):
                cutouts.append(_read_cutout(file))
        except BenchmarkError as error:
            error_messages.append(str(error))
    if error_messages:
        raise BenchmarkError(format_bullet_list(f"{source_name} has invalid cut-outs:", error_messages))
    if not cutouts:
        raise BenchmarkError(
            f"{source_name} has no cut-outs; put PNGs with a transparent background in human/ and non-human/"
        )
    return cutouts


def _read_cutout(file: InputFile) -> Cutout:
    category = next(filter(None, map(parse_category, reversed(file.path.parent.parts))), None)
    if category is None:
        raise ImageError("has no category; move it into a directory named human or non-human")
    image, truncated_edges = _decode_cutout(file)
    alpha_thumbnail = image.getchannel(3)
    alpha_thumbnail.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.BOX)
    return Cutout(file, category, image.size, truncated_edges, alpha_thumbnail)


@lru_cache(maxsize=16)
def _decode_cutout(file: InputFile) -> tuple[Image.Image, TruncatedEdges]:
    pixels = decode_rgba_image(file.read()).copy()
    silhouette = pixels[..., 3] > 127
    if silhouette.all() or not silhouette.any():
        problem = "has no transparent background" if silhouette.any() else "has no opaque pixels"
        raise ImageError(f"{problem}; save a cut-out as PNG")
    pixels[..., 3] = _make_interior_opaque(pixels[..., 3], silhouette)
    image = Image.fromarray(pixels)
    orientations = silhouette.T, silhouette.T[::-1], silhouette, silhouette[::-1]
    return image.crop(image.getbbox()).convert("RGBa"), TruncatedEdges(*map(_is_top_edge_truncated, orientations))


def _make_interior_opaque(alpha: NDArray[np.uint8], silhouette: Mask) -> NDArray[np.uint8]:
    """Keep partial alpha only along the edge of `silhouette`. Elsewhere it would let the ground truth show through."""
    eroded = cv2.erode(silhouette.view(np.uint8), _EDGE_KERNEL) > 0
    dilated = cv2.dilate(silhouette.view(np.uint8), _EDGE_KERNEL) > 0
    return np.where(eroded, np.uint8(255), alpha * dilated)


def _is_top_edge_truncated(silhouette: Mask) -> bool:
    """Distinguish truncation from a curve that is tangent to row 0, and so widens quickly below it."""
    inner_row = min(len(silhouette) - 1, max(3, round(_INNER_ROW_DEPTH_FRACTION * len(silhouette))))
    border_coverage, inner_coverage = silhouette[0].mean(), silhouette[inner_row].mean()
    return bool(border_coverage > max(_MIN_TRUNCATED_FRACTION, _MIN_BORDER_TO_INNER_RATIO * inner_coverage))
