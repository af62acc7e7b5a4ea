"""Matching of file names to image ids."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from dpd300.io.archives import InputFile
from dpd300.io.images import IMAGE_EXTENSIONS
from dpd300.io.path_patterns import PathPattern, fold_case, is_within_number, strip_leading_zeros

_EXTENSIONS_PATTERN = re.compile(rf"(?:\.(?:{'|'.join(IMAGE_EXTENSIONS)})){{1,3}}$")
# These three bound the cost of inferring a prefix and a suffix.
_STEM_SAMPLE_SIZE = 50
_MAX_STEM_LENGTH = 255
_MAX_PADDING_LENGTH = 12


@dataclass(frozen=True)
class FileMatches:
    files_by_id: dict[str, list[InputFile]]
    """Has every id. The list is empty for a missing id, and has several files for a duplicated one."""
    unmatched_files: list[InputFile]


def normalize_name(name: str) -> str:
    """Return the file name or id `name` case-folded, in Unicode NFC, without leading zeros and image extensions."""
    return strip_leading_zeros(_EXTENSIONS_PATTERN.sub("", fold_case(name)))


def match_files(files: Sequence[InputFile], ids: Iterable[str]) -> FileMatches:
    """Match `files` to `ids` by normalised file name, allowing one prefix and one suffix common to all the names."""
    id_by_key = {normalize_name(id_): id_ for id_ in ids}
    stems = [fold_case(file.path.stem) for file in files]
    prefix, suffix = _infer_affixes(stems, id_by_key)
    matches = FileMatches({id_: [] for id_ in id_by_key.values()}, [])
    for file, stem in zip(files, stems, strict=True):
        key = normalize_name(stem[len(prefix) : len(stem) - len(suffix)])
        if stem.startswith(prefix) and stem.endswith(suffix) and key in id_by_key:
            matches.files_by_id[id_by_key[key]].append(file)
        else:
            matches.unmatched_files.append(file)
    return matches


def match_pattern(files: Sequence[InputFile], ids: Iterable[str], pattern: str) -> FileMatches:
    """Match `files` to `ids` by the `PathPattern` `pattern`. Other files are ignored, and not listed as unmatched."""
    path_pattern = PathPattern(pattern)
    id_by_key = {normalize_name(id_): id_ for id_ in ids}
    key_lengths = set(map(len, id_by_key))
    matches = FileMatches({id_: [] for id_ in id_by_key.values()}, [])
    for file in files:
        if (key := path_pattern.find_key(file.path, id_by_key, key_lengths)) is not None:
            matches.files_by_id[id_by_key[key]].append(file)
    return matches


def _infer_affixes(stems: Sequence[str], keys: Collection[str]) -> tuple[str, str]:
    """Return the prefix and suffix that match the most distinct `keys`, preferring shorter ones.

    In `v2_17`, both 2 and 17 are ids, but only the 17 varies between files, so the prefix is `v2_`.
    """
    if all(normalize_name(stem) in keys for stem in stems):
        return "", ""
    max_id_length = max(map(len, keys), default=0) + _MAX_PADDING_LENGTH
    keys_by_affixes: defaultdict[tuple[str, str], set[str]] = defaultdict(set, {("", ""): set()})
    for stem in stems[:: max(1, len(stems) // _STEM_SAMPLE_SIZE)]:
        for start, end in _iter_id_spans(stem[:_MAX_STEM_LENGTH], max_id_length):
            if (key := normalize_name(stem[start:end])) in keys:
                keys_by_affixes[stem[:start], stem[end:]].add(key)
    return max(keys_by_affixes, key=lambda affixes: (len(keys_by_affixes[affixes]), -len("".join(affixes))))


def _iter_id_spans(stem: str, max_id_length: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end offset of each substring that could be an id. No span splits a run of digits."""
    boundaries = [offset for offset in range(len(stem) + 1) if not is_within_number(stem, offset)]
    for index, start in enumerate(boundaries):
        yield from ((start, end) for end in boundaries[index + 1 : index + 1 + max_id_length])
