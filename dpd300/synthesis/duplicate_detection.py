"""Detection of near-duplicate scenes. The photo made from one would reveal the ground truth of the other.

Thumbnail correlation detects a scene that was resized, tone-mapped or re-encoded. ORB keypoint matching detects one
that was cropped, rotated, mirrored or photographed again from nearly the same viewpoint.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from dpd300.io.images import RgbImage, get_size
from dpd300.runtime.parallel import get_worker_count, map_in_parallel

_DETECTION_LONG_SIDE = 400
_MAX_KEYPOINTS = 400
_DESCRIPTOR_BYTES = 32
_THUMBNAIL_SIDE = 24
_CORRELATION_THRESHOLD = 0.97
# An inverted index of descriptor substrings (multi-index hashing) avoids matching every pair of scenes.
_SUBSTRING_COUNT, _SUBSTRING_BYTES = 10, 3
_MAX_POSTINGS_PER_KEY = 64
_MAX_CANDIDATES = 4
_MIN_VOTES = 5
_HAMMING_THRESHOLD = 56
_MIN_INLIERS = 15


@dataclass(frozen=True)
class _Keypoints:
    coordinates: NDArray[np.float32]
    descriptors: NDArray[np.uint8]

    def compute_index_keys(self) -> NDArray[np.uint32]:
        """Return the distinct descriptor substrings, each encoded with its offset as one integer."""
        substrings = self.descriptors[:, : _SUBSTRING_COUNT * _SUBSTRING_BYTES]
        values = substrings.reshape(-1, _SUBSTRING_COUNT, _SUBSTRING_BYTES) @ 256 ** np.arange(_SUBSTRING_BYTES)
        return np.unique(values * _SUBSTRING_COUNT + np.arange(_SUBSTRING_COUNT)).astype(np.uint32)


@dataclass(frozen=True)
class SceneSignature:
    """The features by which scenes are compared."""

    thumbnail: NDArray[np.float32]
    """Flattened, with zero mean and unit norm, so that the dot product of two is their correlation."""
    keypoints: _Keypoints
    mirrored_keypoints: _Keypoints


def compute_signature(scene: RgbImage) -> SceneSignature:
    """Compute the signature of `scene`, uint8 of shape (H, W, 3)."""
    size = [max(1, round(side * _DETECTION_LONG_SIDE / max(get_size(scene)))) for side in get_size(scene)]
    gray = cv2.resize(cv2.cvtColor(scene, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
    thumbnail_size = _THUMBNAIL_SIDE, _THUMBNAIL_SIDE
    thumbnail = cv2.resize(gray, thumbnail_size, interpolation=cv2.INTER_AREA).astype(np.float32).ravel()
    thumbnail -= thumbnail.mean()
    thumbnail /= max(1e-6, float(np.linalg.norm(thumbnail)))
    return SceneSignature(thumbnail, _detect_keypoints(gray), _detect_keypoints(cv2.flip(gray, 1)))


def find_duplicates(signatures: Sequence[SceneSignature]) -> dict[int, int]:
    """Map the index of each duplicate among the non-empty `signatures` to the index of an earlier, matching scene."""
    scene_count = len(signatures)
    keys_by_scene = [signature.keypoints.compute_index_keys() for signature in signatures]
    index_keys = np.concatenate(keys_by_scene)
    order = np.argsort(index_keys, kind="stable")
    index_keys = index_keys[order]
    postings = np.repeat(np.arange(scene_count, dtype=np.int32), list(map(len, keys_by_scene)))[order]
    thumbnails = np.stack([signature.thumbnail for signature in signatures])

    def find_keypoint_match(keypoints: _Keypoints, scene_index: int) -> int | None:
        query_keys = keypoints.compute_index_keys()
        starts, stops = (np.searchsorted(index_keys, query_keys, side) for side in ("left", "right"))
        counts = np.minimum(stops - starts, _MAX_POSTINGS_PER_KEY)
        hit_scenes = postings[np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())]
        # A key that occurs in many scenes is uninformative, so votes are weighted by inverse frequency.
        votes = np.bincount(hit_scenes, 1 / np.repeat(counts, counts), scene_count)[:scene_index]
        for candidate in np.argsort(-votes, kind="stable")[:_MAX_CANDIDATES]:
            if votes[candidate] >= _MIN_VOTES and _has_geometric_match(keypoints, signatures[candidate].keypoints):
                return int(candidate)
        return None

    def find_original(scene_index: int) -> int | None:
        signature = signatures[scene_index]
        correlations = thumbnails[:scene_index] @ signature.thumbnail
        if correlated_indices := np.flatnonzero(correlations > _CORRELATION_THRESHOLD).tolist():
            return int(correlated_indices[0])
        for keypoints in (signature.keypoints, signature.mirrored_keypoints):
            if (original_index := find_keypoint_match(keypoints, scene_index)) is not None:
                return original_index
        return None

    originals = map_in_parallel(find_original, range(scene_count), stage="Comparing scenes", workers=get_worker_count())
    return {index: original_index for index, original_index in enumerate(originals) if original_index is not None}


def _detect_keypoints(gray: cv2.typing.MatLike) -> _Keypoints:
    keypoints, descriptors = cv2.ORB.create(_MAX_KEYPOINTS, nlevels=6, edgeThreshold=19).detectAndCompute(gray, None)
    coordinates = np.array([keypoint.pt for keypoint in keypoints], np.float32)
    return _Keypoints(
        coordinates, np.asarray(descriptors if keypoints else (), np.uint8).reshape(-1, _DESCRIPTOR_BYTES)
    )


def _has_geometric_match(query: _Keypoints, candidate: _Keypoints) -> bool:
    """Return whether at least `_MIN_INLIERS` descriptor matches fit one similarity transform."""
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(query.descriptors, candidate.descriptors)
    index_pairs = np.array(
        [(match.queryIdx, match.trainIdx) for match in matches if match.distance < _HAMMING_THRESHOLD]
    )
    if len(index_pairs) < _MIN_INLIERS:
        return False
    query_points, candidate_points = query.coordinates[index_pairs[:, 0]], candidate.coordinates[index_pairs[:, 1]]
    _, inliers = cv2.estimateAffinePartial2D(query_points, candidate_points, maxIters=500)
    return inliers is not None and int(np.count_nonzero(inliers)) >= _MIN_INLIERS
