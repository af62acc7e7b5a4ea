"""Writing a report into a directory that may contain an earlier report and unrelated files."""

from collections.abc import Mapping
from pathlib import Path

from dpd300.errors import BenchmarkError
from dpd300.io.atomic_write import write_atomically

FILE_LIST_NAME = ".dpd300-report"
"""Lists the files of the last report. The next report may replace or delete only those."""


def replace_report(output_directory: Path, files: Mapping[str, bytes]) -> None:
    """Delete the earlier report in `output_directory`, if any, and write `files`, which maps names to contents.

    Raises:
        BenchmarkError: A name in `files` belongs to a file that no report wrote, or the directory is not writable.
    """
    file_list_path = output_directory / FILE_LIST_NAME
    try:
        output_directory.mkdir(parents=True, exist_ok=True)
        existing_names = {path.name for path in output_directory.iterdir()}
        file_list = file_list_path.read_text("utf-8", "replace") if FILE_LIST_NAME in existing_names else ""
        previous_report_names = existing_names.intersection(file_list.splitlines())
        if conflicting_names := sorted(existing_names.intersection(files) - previous_report_names):
            raise BenchmarkError(
                f"The report would overwrite {', '.join(conflicting_names)} in {output_directory}, which no report is "
                "known to have written. Move them, or choose another directory."
            )
        # In this order, an interrupted run leaves no file that the file list omits.
        for name in previous_report_names:
            (output_directory / name).unlink()
        write_atomically(file_list_path, "\n".join(files).encode(), sync=False)
        for name, content in files.items():
            (output_directory / name).write_bytes(content)
    except OSError as error:
        raise BenchmarkError(
            f"The report cannot be written to {output_directory} ({error}); choose another directory."
        ) from None
