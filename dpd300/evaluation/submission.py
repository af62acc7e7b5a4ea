"""Decoding of a method's outputs, and their validation against the protocol."""

import zipfile
from collections.abc import Callable, Iterator, Mapping
from hashlib import sha256
from pathlib import Path

import numpy as np

from dpd300.dataset.parquet import DatasetRow, PublicDataset
from dpd300.errors import SubmissionError
from dpd300.evaluation.output_files import Outputs, match_output_files, open_output_files
from dpd300.evaluation.reading_options import ReadingOptions
from dpd300.io.archives import MAX_FILE_BYTES, InputFile
from dpd300.io.atomic_write import replace_atomically
from dpd300.io.images import (
    ImageError,
    RgbImage,
    decode_image,
    encode_png,
    format_size,
    get_size,
    paste_hole,
    read_stored_size,
    stretch_image,
)
from dpd300.runtime.parallel import map_in_parallel
from dpd300.text import format_bullet_list

# With `resize`, an output may have this multiple of its photo's pixel count, or the fixed count if that is larger.
_MAX_RESIZE_AREA_RATIO = 4
_ALWAYS_RESIZABLE_PIXEL_COUNT = 4096**2
# Enough for uncompressed 16-bit RGBA.
_MAX_BYTES_PER_PIXEL = 8
_MAX_METADATA_BYTES = 4 * 2**20


class Submission:
    """A method's outputs, and the options for reading them."""

    def __init__(
        self,
        outputs: Outputs,
        options: ReadingOptions | bool = False,
        display_name: str = "",
        *,
        is_accepted: bool = False,
    ) -> None:
        """Describe a submission, without reading it.

        Args:
            outputs: The directory, zip or mapping.
            options: How to read it. A boolean stands for `ReadingOptions(resize=options)`.
            display_name: Replaces the path of `outputs` in error messages, so that a server does not disclose its own.
            is_accepted: The submission was accepted earlier, possibly under other rules, so its outputs are not
                compared with their photos again. Unlike `allow_mismatch`, this is not recorded in the result.
        """
        self.outputs = outputs
        self.options = options if isinstance(options, ReadingOptions) else ReadingOptions(resize=options)
        self.display_name = display_name
        self.is_accepted = is_accepted

    def map_outputs[R](
        self,
        dataset: PublicDataset,
        function: Callable[[DatasetRow, RgbImage], R],
        *,
        stage: str,
        rows: list[DatasetRow] | None = None,
    ) -> Iterator[R]:
        """Decode and validate the outputs in parallel, and yield `function(row, output)` in row order.

        Args:
            dataset: The benchmark that the outputs are for.
            function: A thread-safe function of a row and its output, `uint8` of shape (row.height, row.width, 3).
            stage: The label of the progress bar.
            rows: The rows whose outputs are decoded. Defaults to all. File names are always validated for all rows.

        Raises:
            SubmissionError: After the last output, if any is missing or invalid. The message lists every problem.
        """
        with open_output_files(self.outputs, display_name=self.display_name) as files:
            file_by_id, problems = match_output_files(files, (row.id for row in dataset.rows), self.options.pattern)

            def process_row(row: DatasetRow) -> list[R] | str:
                """Return a list of at most one result, or the error message of an invalid output."""
                file = file_by_id[row.id]
                try:
                    output = self._decode_output(dataset, row, file)
                except ImageError as error:
                    return f"{file.path} {error}"
                # After the first problem, the remaining outputs are only validated, so the error is raised sooner.
                return [] if problems else [function(row, output)]

            matched_rows = [row for row in rows or dataset.rows if row.id in file_by_id]
            for outcome in map_in_parallel(process_row, matched_rows, stage=stage, workers=dataset.worker_count):
                if isinstance(outcome, str):
                    problems.append(outcome)
                else:
                    yield from outcome
        if problems:
            heading = f"{self._get_name()} does not match the benchmark {dataset.manifest.name!r}:"
            raise SubmissionError(format_bullet_list(heading, problems))

    def check(self, dataset: PublicDataset) -> str:
        """Validate every output against `dataset`, or raise `SubmissionError`.

        Returns:
            The content hash: a hexadecimal SHA-256 of the pixels, independent of file names and lossless formats.
        """
        digests = self.map_outputs(dataset, lambda _row, output: _hash_pixels(output), stage="Checking")
        return sha256(b"".join(digests)).hexdigest()

    def _get_name(self) -> str:
        return self.display_name or ("The submission" if isinstance(self.outputs, Mapping) else str(self.outputs))

    def _decode_output(self, dataset: PublicDataset, row: DatasetRow, file: InputFile) -> RgbImage:
        # The limits are proportional to the photo's size, so that a small zip cannot cause hours of decoding.
        max_pixel_count = row.width * row.height
        if self.options.resize or self.options.crop:
            max_pixel_count = max(_MAX_RESIZE_AREA_RATIO * max_pixel_count, _ALWAYS_RESIZABLE_PIXEL_COUNT)
        source = file.read(min(MAX_FILE_BYTES, _MAX_BYTES_PER_PIXEL * max_pixel_count + _MAX_METADATA_BYTES))
        size = read_stored_size(source)
        if size[0] * size[1] <= max_pixel_count:
            output = decode_image(source)
            if self.options.crop:
                output = output[: row.height, : row.width]
            if self.options.resize:
                output = stretch_image(output, row.size)
            if (size := get_size(output)) == row.size:
                if self.options.flags["pasted"]:
                    return paste_hole(dataset.read_photo(row), output, dataset.read_mask(row))
                return np.ascontiguousarray(output)
        recovery_hint = "as it is too large to resize" if self.options.resize else "or use --resize"
        raise ImageError(
            f"is {format_size(size)}, expected {format_size(row.size)}; save it at the photo's size, {recovery_hint}"
        )


def write_submission_zip(submission: Submission, dataset: PublicDataset, zip_path: Path) -> str:
    """Validate `submission` against `dataset`, and write its outputs to `zip_path` as a zip of `ID.png` files.

    Returns:
        The same content hash as `Submission.check`.

    Raises:
        SubmissionError: An output is missing or invalid. `zip_path` is then unchanged.
    """
    encoded_outputs = submission.map_outputs(
        dataset, lambda row, output: (row.id, encode_png(output), _hash_pixels(output)), stage="Packing"
    )
    hasher = sha256()
    with replace_atomically(zip_path) as temporary_path, zipfile.ZipFile(temporary_path, "w") as archive:
        for id_, png, digest in encoded_outputs:
            archive.writestr(f"{id_}.png", png)
            hasher.update(digest)
    return hasher.hexdigest()


def _hash_pixels(output: RgbImage) -> bytes:
    return sha256(np.ascontiguousarray(output).data).digest()
