"""Resolution of a method to the paths of its weight files, in the cache or in a user's directory."""

import sys
from pathlib import Path

from baselines.metadata import Method, WeightFile
from baselines.weights.cache import find_missing_files, get_cache_path
from dpd300.errors import BenchmarkError
from dpd300.text import format_bullet_list, normalize_whitespace
lazy from baselines.weights.download import download_weight_file


def fetch_weights(method: Method) -> list[Path]:
    """Return the cache paths of `method.weights`, in order, after downloading the missing files.

    Raises `BenchmarkError`, with instructions for a manual download, if a download fails.
    """
    missing_files = find_missing_files(method.weights)
    if missing_files and method.restriction:
        print(f"{method.name} is licensed under {method.licence}. {method.restriction}", file=sys.stderr)
    for file in missing_files:
        try:
            download_weight_file(file, get_cache_path(file))
        except Exception as error:  # Google Drive, HTTP and zip errors have no common base class.
            heading = (
                f"{method.name}: {file.name} could not be downloaded ({normalize_whitespace(str(error))}).\n"
                "Download these files manually, or pass a directory that holds them with --weights:"
            )
            instructions = [
                f"{_describe_source(remaining_file)}; save it as {get_cache_path(remaining_file)}"
                for remaining_file in find_missing_files(method.weights)
            ]
            raise BenchmarkError(format_bullet_list(heading, instructions)) from error
    return [get_cache_path(file) for file in method.weights]


def find_weights(method: Method, directory: Path) -> list[Path]:
    """Return the paths of `method.weights` in the user's `directory`. Raises `BenchmarkError` if one is missing.

    CR-Fill and TFill have a file name in common, so a subdirectory named after the method takes precedence.
    """
    subdirectories = (directory / method.name, directory / method.weights[0].directory_name)
    directory = next(filter(Path.is_dir, subdirectories), directory)
    if sources := [_describe_source(file) for file in method.weights if not (directory / file.name).is_file()]:
        raise BenchmarkError(format_bullet_list(f"{directory} lacks weights that {method.name} needs:", sources))
    return [directory / file.name for file in method.weights]


def _describe_source(file: WeightFile) -> str:
    return f"{file.name}, from {'' if file.served_as == 'file' else f'the {file.served_as} at '}{file.url}"
