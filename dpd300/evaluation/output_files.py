"""Listing of a submission's files, and matching of them to the benchmark's ids. No image is decoded here."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from dpd300.errors import BenchmarkError, SubmissionError
from dpd300.io.archives import InputFile, open_files, read_file
from dpd300.io.filename_matching import FileMatches, match_files, match_pattern
from dpd300.text import format_count
from dpd300.workspace import StrPath

type Outputs = StrPath | Mapping[Any, Any]
"""A directory, a zip, or a mapping from id to a `uint8` array of shape (H, W, 3), a PIL image or a file's path."""

_MAX_LISTED_NAMES = 5000


@contextmanager
def open_output_files(outputs: Outputs, *, display_name: str = "") -> Iterator[list[InputFile]]:
    """Yield the files of `outputs`. An item of a mapping becomes a file `ID.png`, whose content can be an array.

    Raises:
        SubmissionError: The directory or zip cannot be opened. The message calls it `display_name`, if that is set.
    """
    if isinstance(outputs, Mapping):
        yield [InputFile(PurePosixPath(f"{id_}.png"), partial(_read_mapping_item, outputs, id_)) for id_ in outputs]
        return
    # Only errors from opening are converted, and not those from the caller's block.
    with ExitStack() as stack:
        try:
            files = stack.enter_context(open_files(Path(outputs), display_name=display_name))
        except BenchmarkError as error:
            raise SubmissionError(str(error)) from None
        yield files


def match_output_files(
    files: Sequence[InputFile], ids: Iterable[str], pattern: str | None = None
) -> tuple[dict[str, InputFile], list[str]]:
    """Match the images among `files` to `ids`, by `pattern` if there is one.

    Returns:
        The file of each id that has exactly one, and messages about the missing, duplicated and unknown ids.
    """
    images = [file for file in files if file.is_image]
    matches = match_files(images, ids) if pattern is None else match_pattern(images, ids, pattern)
    file_by_id = {id_: id_files[0] for id_, id_files in matches.files_by_id.items() if len(id_files) == 1}
    return file_by_id, list(_iter_matching_problems(matches, [file for file in files if not file.is_image]))


def _read_mapping_item(outputs: Mapping[Any, Any], key: object, max_bytes: int) -> Any:
    value = outputs[key]
    return read_file(Path(value), max_bytes) if isinstance(value, str | os.PathLike) else value


def _iter_matching_problems(matches: FileMatches, non_image_files: list[InputFile]) -> Iterator[str]:
    if missing_ids := [id_ for id_, files in matches.files_by_id.items() if not files]:
        filenames = _format_names([f"{id_}.png" for id_ in missing_ids])
        yield f"{format_count(len(missing_ids), 'image')} missing: {filenames}"
        if unsupported_files := [*files for files in match_files(non_image_files, missing_ids).files_by_id.values()]:
            yield f"not in a supported image format, so save as PNG: {_format_paths(unsupported_files)}"
        if nested_zips := [file for file in non_image_files if file.path.suffix.lower() == ".zip"]:
            yield f"a zip inside the submission is not opened, so submit it by itself: {_format_paths(nested_zips)}"
    for id_, files in matches.files_by_id.items():
        if len(files) > 1:
            yield f"id {id_} is duplicated, so keep one of: {_format_paths(files)}"
    if matches.unmatched_files:
        yield (
            f"{format_count(len(matches.unmatched_files), 'image')} of unknown id, to remove or rename "
            f"(a prefix or suffix must be the same on every name): {_format_paths(matches.unmatched_files)}"
        )


def _format_paths(files: list[InputFile]) -> str:
    return _format_names([str(file.path) for file in files])


def _format_names(names: list[str]) -> str:
    omitted_count = len(names) - _MAX_LISTED_NAMES
    return ", ".join(names[:_MAX_LISTED_NAMES]) + (f" and {omitted_count:,} more" if omitted_count > 0 else "")
