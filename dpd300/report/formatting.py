"""Display names and notes for tables and figures. All text in a leaderboard is untrusted input."""

from collections import Counter
from collections.abc import Callable, Iterable

from dpd300.errors import BenchmarkError
from dpd300.manifest import get_caveats
from dpd300.metrics.registry import rank_entries
from dpd300.protocol import (
    CONFIDENCE,
    MASK_BINS,
    READING_NOTES,
    Leaderboard,
    LeaderboardEntry,
    ResultMetadata,
    Scores,
    get_reading_flags,
)
from dpd300.text import sanitize_line

MAX_NAME_LENGTH = 40
READING_MARKS = frozendict(resized="†", pasted="‡", cropped="§", mismatch_allowed="¶")
"""By key of `ReadingFlags`: the mark after the name of an entry that has the flag."""
SPLIT_NOTES = frozendict(
    all="",
    open="Scores are from the open split of a challenge, without its secret images.",
    secret="Scores are from the secret split of a challenge, without its open images.",
)
INTERVALS_NOTE = f"Brackets hold {CONFIDENCE:.0%} intervals."

type EntriesByName = dict[str, LeaderboardEntry]
"""Entries by display name, best FID first."""


def truncate_middle(text: str, max_length: int = MAX_NAME_LENGTH) -> str:
    """Shorten `text` to `max_length` characters, 3 or more, by replacing its middle with an ellipsis.

    The end is kept because checkpoint names tend to differ there.
    """
    suffix_length = max_length // 3
    return text if len(text) <= max_length else f"{text[: max_length - suffix_length - 1]}…{text[-suffix_length:]}"


def format_code_point(character: str) -> str:
    """Return a substitute such as "[U+4FEE]" for a `character` that the available fonts lack."""
    return f"[U+{ord(character):04X}]"


def assign_display_names(
    leaderboard: Leaderboard, format_name: Callable[[str], str] = truncate_middle
) -> EntriesByName:
    """Give each entry of `leaderboard` a unique name, ending in the `READING_MARKS` that apply to it.

    Names that collide after `format_name` is applied are numbered. Raises `BenchmarkError` if there are no entries.
    """
    if not leaderboard["entries"]:
        raise BenchmarkError("There are no scored entries to report. Score a submission or a baseline first.")
    entries_by_name: EntriesByName = {}
    collision_counts: Counter[str] = Counter()
    for entry in rank_entries(leaderboard["entries"]):
        base_name = unique_name = format_name(sanitize_line(entry["name"])) or "unnamed"
        suffix = f" {''.join(READING_MARKS[key] for key in _list_reading_keys([entry]))}".rstrip()
        while unique_name + suffix in entries_by_name:
            collision_counts[base_name] += 1
            unique_name = f"{base_name} ({collision_counts[base_name] + 1})"
        entries_by_name[unique_name + suffix] = entry
    return entries_by_name


def format_mask_range(slice_name: str) -> str:
    """Return the percentage range, such as "10–20", of `slice_name`, a key of `MASK_BINS`."""
    return "{}–{}".format(*MASK_BINS[slice_name])


def format_notes(metadata: ResultMetadata, entries: Iterable[Scores]) -> list[str]:
    """Return the provenance, split and caveats of `metadata`, and a legend of the `READING_MARKS` of `entries`."""
    benchmark, protocol = metadata["benchmark"], metadata["protocol"]
    name, fingerprint, version, features = (
        truncate_middle(sanitize_line(str(value)))
        for value in (benchmark["name"], benchmark["fingerprint"], protocol["version"], protocol["features"])
    )
    return [
        f"Benchmark {name} (fingerprint {fingerprint}), protocol version {version}, {features} features.",
        *list_caveats(metadata),
        *(f"{READING_MARKS[key]} {READING_NOTES[key]}" for key in _list_reading_keys(entries)),
    ]


def list_caveats(metadata: ResultMetadata) -> list[str]:
    """Return the note on the split of `metadata`, if it is from a challenge, followed by its other caveats."""
    return [*filter(None, [SPLIT_NOTES[metadata.get("share", "all")]]), *get_caveats(metadata)]


def format_split(metadata: ResultMetadata) -> str:
    """Return the images that scores with `metadata` are computed on: "all images", or such as "the open split"."""
    split_name = metadata.get("share", "all")
    return "all images" if split_name == "all" else f"the {split_name} split"


def _list_reading_keys(entries: Iterable[Scores]) -> list[str]:
    """Return the keys of `READING_MARKS` whose flag is true in any of `entries`."""
    true_keys = {key for entry in entries for key, is_set in get_reading_flags(entry).items() if is_set}
    return [key for key in READING_MARKS if key in true_keys]
