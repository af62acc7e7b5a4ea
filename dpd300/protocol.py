"""The published scoring protocol: its metrics and slices, and the structure of a result."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NotRequired, TypedDict

from dpd300.text import normalize_keyword

PROTOCOL_VERSION = 1
MIN_IMAGES = 10
"""A smaller slice has no FID, KID, intervals or verdicts."""
CONFIDENCE = 0.95
"""The confidence level of every interval."""
# Rounded so that a p-value exactly at the level compares equal to it.
SIGNIFICANCE_LEVEL = round(1 - CONFIDENCE, 6)
PSNR_CAP = 100.0
"""The PSNR of identical images, in dB."""
SSIM_WINDOW = 11
"""The side of SSIM's Gaussian window, in pixels."""
CATEGORIES = ("human", "non-human")
MASK_BINS = frozendict({f"mask-{low}-{high}": (low, high) for low, high in pairwise((0, 10, 20, 30, 40, 100))})
"""By slice name: the inclusive lower and exclusive upper bound of the masked percentage of an image."""
SLICES = ("all", *CATEGORIES, *MASK_BINS)
# pytorch-fid publishes only a prefix of its weights' SHA-256, in the file name.
STANDARD_WEIGHTS_SHA256_PREFIX = "6726825d"
RESIZED_NOTE = "Resized: outputs were stretched to the photos, and the pixels outside the masks taken from the photos."
READING_NOTES = frozendict(
    resized="Resized: outputs were stretched to the size of the photos.",
    pasted="Pasted: the pixels outside the masks were taken from the photos.",
    cropped="Cropped: padding or borders were removed from the outputs.",
    mismatch_allowed="Mismatch allowed: the outputs were not checked against their photos.",
)
"""By key of `ReadingFlags`: the note that must accompany the scores if the flag is true."""

type FeatureKind = Literal["fid", "torchvision"]
type SliceScores = dict[str, float | None]
"""`n`, and a value for each key of `METRICS`. `lpips` is present only if it was requested."""
type Intervals = dict[str, dict[str, list[float]]]
"""By slice, then metric: the lower and upper bound. FID has none, nor has a slice of under `MIN_IMAGES` images."""
type EntryKind = Literal["baseline", "submission"]
type SplitName = Literal["all", "open", "secret"]
"""The images that scores are computed on. Only a challenge has an open and a secret split."""


class Benchmark(TypedDict):
    name: str
    fingerprint: str


class Protocol(TypedDict):
    version: int
    features: FeatureKind
    weights_sha256: str


class ResultMetadata(TypedDict):
    """Two results are comparable only if these fields are equal."""

    benchmark: Benchmark
    protocol: Protocol
    share: NotRequired[SplitName]
    """The images that the scores are computed on. Absent means "all"."""


class StoredReadingFlags(TypedDict):
    """`ReadingFlags` as any release stored them. Format 1 has only `resized`, so read them by `get_reading_flags`."""

    resized: bool
    pasted: NotRequired[bool]
    cropped: NotRequired[bool]
    mismatch_allowed: NotRequired[bool]


class ReadingFlags(TypedDict):
    """The options that a submission was read with. If all are false, the scores are those of its own pixels."""

    resized: bool
    pasted: bool
    cropped: bool
    mismatch_allowed: bool


class Scores(StoredReadingFlags):
    slices: dict[str, SliceScores]
    intervals: Intervals


class Result(ResultMetadata, Scores):
    pass


class LeaderboardEntry(Scores):
    id: str
    name: str
    kind: EntryKind


class Leaderboard(ResultMetadata):
    entries: list[LeaderboardEntry]
    """Best FID first."""


def get_reading_flags(stored: StoredReadingFlags | ReadingFlags) -> ReadingFlags:
    """Return the four flags of `stored`, a result or a leaderboard entry. In format 1, resizing implied pasting."""
    return {
        "resized": stored["resized"],
        "pasted": stored.get("pasted", stored["resized"]),
        "cropped": stored.get("cropped", False),
        "mismatch_allowed": stored.get("mismatch_allowed", False),
    }


def get_reading_notes(stored: StoredReadingFlags | ReadingFlags) -> list[str]:
    """Return the item of `READING_NOTES` for each true flag of `stored`, a result or a leaderboard entry."""
    return [READING_NOTES[key] for key, is_set in get_reading_flags(stored).items() if is_set]


def get_fid_note(protocol: Protocol) -> str:
    """Return the note that tables and exports must include about the FID of `protocol`, or "" for the standard FID."""
    if protocol["weights_sha256"].startswith(STANDARD_WEIGHTS_SHA256_PREFIX):
        return ""
    weights = "torchvision's Inception weights" if protocol["features"] == "torchvision" else "other Inception weights"
    return f"Not the standard FID: FID and KID use {weights}, so they do not compare with published values."


def get_slice_indices(categories: Sequence[str], mask_percents: Sequence[float]) -> dict[str, list[int]]:
    """Return the image indices of each non-empty slice, in the order of `SLICES`.

    `categories` has an item of `CATEGORIES` for each image, and `mask_percents` its masked percentage, from 0 to 100.
    """
    indices_by_slice: dict[str, list[int]] = {name: [] for name in SLICES}
    for index, (category, mask_percent) in enumerate(zip(categories, mask_percents, strict=True)):
        mask_bin = next(name for name, (low, _) in reversed(list(MASK_BINS.items())) if mask_percent >= low)
        for name in ("all", category, mask_bin):
            indices_by_slice[name].append(index)
    return {name: indices for name, indices in indices_by_slice.items() if indices}


def parse_category(text: str) -> str | None:
    """Return the item of `CATEGORIES` that `text` spells, ignoring case and punctuation, or None."""
    keyword = normalize_keyword(text)
    return next((category for category in CATEGORIES if normalize_keyword(category) == keyword), None)
