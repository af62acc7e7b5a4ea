"""Reading triplets from a directory or zip in the authors' layout: `dataset/N`, `mask/N` and `groundtruth/N`."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from natsort import natsorted

from dpd300.dataset.categories import Label, read_labels
from dpd300.errors import BenchmarkError
from dpd300.io.archives import InputFile, open_files
from dpd300.io.filename_matching import match_files, normalize_name
from dpd300.io.images import (
    ImageError,
    decode_image,
    decode_mask_for_photo,
    get_size,
    prefix_errors,
    resize_same_aspect,
)
from dpd300.protocol import SSIM_WINDOW
from dpd300.triplet import RELEASE_DIRECTORIES, Triplet

type _FilesByDirectory = dict[str, list[InputFile]]
"""Image files by the item of `RELEASE_DIRECTORIES` that contains them."""

_PHOTO_DIRECTORY, _MASK_DIRECTORY, _GROUND_TRUTH_DIRECTORY = RELEASE_DIRECTORIES


@dataclass(frozen=True)
class Release:
    triplets: dict[str, Callable[[], Triplet]]
    """A loader for each id, in natural sort order. A loader raises `BenchmarkError` if its triplet is invalid."""
    labels: dict[str, Label] = field(default_factory=dict)
    """By id, for the triplets that the release labels."""


@contextmanager
def open_release(path: Path) -> Iterator[Release]:
    """Yield the release in the directory or zip at `path`. Its triplets can be loaded only inside the `with` block.

    Raises:
        BenchmarkError: `path` does not contain exactly one release, or its `categories.csv` is invalid.
    """
    with open_files(path) as files:
        root, files_by_directory = _find_release_root(files, path)
        loaders = _make_triplet_loaders(files_by_directory)
        yield Release(loaders, _read_release_labels(files, root, loaders))


def _find_release_root(files: Sequence[InputFile], path: Path) -> tuple[PurePosixPath, _FilesByDirectory]:
    """Return the common parent of the three release directories, and their image files."""
    candidates: defaultdict[PurePosixPath, _FilesByDirectory] = defaultdict(dict)
    for file in files:
        # Accepts spellings such as `Ground Truth` and `masks`.
        directory = re.sub(r"[\s_-]", "", file.path.parent.name.lower()).removesuffix("s")
        if file.is_image and directory in RELEASE_DIRECTORIES:
            candidates[file.path.parent.parent].setdefault(directory, []).append(file)
    roots = [root for root, directories in candidates.items() if len(directories) == len(RELEASE_DIRECTORIES)]
    if len(roots) > 1:
        raise BenchmarkError(f"{path} contains several releases ({', '.join(map(str, roots))}); pass one of them")
    if not roots:
        present = max(map(list, candidates.values()), key=len, default=[])
        missing = ", ".join(f"{directory}/" for directory in RELEASE_DIRECTORIES if directory not in present)
        raise BenchmarkError(
            f"{path} has no images in {missing}. A release has the sibling directories dataset/, mask/ and "
            "groundtruth/, with an image of the same name in each."
        )
    return roots[0], candidates[roots[0]]


def _make_triplet_loaders(files_by_directory: _FilesByDirectory) -> dict[str, Callable[[], Triplet]]:
    photo_files = files_by_directory[_PHOTO_DIRECTORY]
    photo_ids = _get_distinct_ids(photo_files)
    matches = {directory: match_files(files_by_directory[directory], photo_ids) for directory in RELEASE_DIRECTORIES}
    # A mask or ground truth without a photo gets an id too, so that it is reported as an invalid triplet.
    orphan_files = [*matches[_MASK_DIRECTORY].unmatched_files, *matches[_GROUND_TRUTH_DIRECTORY].unmatched_files]
    return {
        id_: partial(_read_triplet, {directory: matches[directory].files_by_id.get(id_, []) for directory in matches})
        for id_ in natsorted(_get_distinct_ids([*photo_files, *orphan_files]))
    }


def _get_distinct_ids(files: Sequence[InputFile]) -> list[str]:
    """Return the stems of `files`. Of stems with the same normalised name, only the first is returned."""
    id_by_key: dict[str, str] = {}
    for file in files:
        id_by_key.setdefault(normalize_name(file.path.stem), file.path.stem)
    return list(id_by_key.values())


def _read_release_labels(files: Sequence[InputFile], root: PurePosixPath, ids: Collection[str]) -> dict[str, Label]:
    """Return the labels in a `categories.csv` in `root` or in one of its ancestors."""
    labels = {}
    for file in files:
        if file.path.name.lower() == "categories.csv" and file.path.parent in (root, *root.parents):
            with prefix_errors(str(file.path)):
                # A subset of a release often keeps the full release's labels.
                labels = read_labels(file.read(), ids, name=str(file.path), ignore_unknown_ids=True)
    return labels


def _read_triplet(files_by_directory: _FilesByDirectory) -> Triplet:
    """Decode and validate a triplet from the files that match its id."""
    for directory, files in files_by_directory.items():
        if not files:
            raise BenchmarkError(f"no image in {directory}/")
        if len(files) > 1:
            raise BenchmarkError(f"more than one image: {', '.join(str(file.path) for file in files)}")
    photo_file, mask_file, ground_truth_file = (files_by_directory[directory][0] for directory in RELEASE_DIRECTORIES)
    with prefix_errors(str(photo_file.path)):
        photo = decode_image(photo_content := photo_file.read())
        if min(get_size(photo)) < SSIM_WINDOW:
            raise ImageError(f"is smaller than SSIM's window of {SSIM_WINDOW} pixels")
    with prefix_errors(str(mask_file.path)):
        mask = decode_mask_for_photo(mask_file.read(), photo_content)
        if not mask.any():
            raise ImageError("is empty; white marks the pixels to remove")
        if mask.all():
            raise ImageError("covers the whole photo")
    with prefix_errors(str(ground_truth_file.path)):
        ground_truth = resize_same_aspect(decode_image(ground_truth_file.read()), get_size(photo))
    return Triplet(photo, mask, ground_truth)
