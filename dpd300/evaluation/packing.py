"""`check` and `pack`: preparation of outputs for upload. Both need only the public data."""

from dpd300.dataset.parquet import PublicDataset
from dpd300.evaluation.output_files import Outputs
from dpd300.evaluation.reading_options import ReadingOptions
from dpd300.evaluation.submission import Submission, write_submission_zip
from dpd300.io.paths import parse_path
from dpd300.workspace import StrPath, Workspace


def check(
    outputs: Outputs,
    *,
    resize: bool = False,
    paste: bool | None = None,
    crop: bool = False,
    pattern: str | None = None,
    allow_mismatch: bool = False,
    home: StrPath | None = None,
) -> int:
    """Validate a method's outputs without scoring them.

    Args:
        outputs: A directory or zip with one image for each id, such as `17.png`, or a mapping from id to a `uint8` RGB
            array of shape (H, W, 3), a PIL image or a file's path. Each image must have its photo's size.
        resize: Accept outputs of other sizes, and stretch each to its photo's size.
        paste: Take the pixels outside the mask from the photo. Defaults to the value of `resize`.
        crop: Remove padding, such as to a multiple of 8, or a border around each output.
        pattern: Read only the files whose path ends like this, such as "{id}_out.png" or "{id}/result.png".
        allow_mismatch: Accept outputs that do not match their photos outside the mask.
        home: The workspace directory. Defaults to `DPD300_HOME`, and then to the current directory.

    Returns:
        The number of images.

    Raises:
        SubmissionError: An output is missing or invalid. The message lists every problem.
        BenchmarkError: The workspace has no benchmark.
    """
    options = ReadingOptions(resize=resize, paste=paste, crop=crop, pattern=pattern, allow_mismatch=allow_mismatch)
    dataset = PublicDataset(Workspace.resolve(home))
    Submission(outputs, options).check(dataset)
    return len(dataset.rows)


def pack(
    outputs: Outputs,
    out: StrPath,
    *,
    resize: bool = False,
    paste: bool | None = None,
    crop: bool = False,
    pattern: str | None = None,
    allow_mismatch: bool = False,
    home: StrPath | None = None,
) -> int:
    """Validate a method's outputs, and write them as a zip of `ID.png` files that has the same scores.

    Args:
        outputs: A directory or zip with one image for each id, such as `17.png`, or a mapping from id to a `uint8` RGB
            array of shape (H, W, 3), a PIL image or a file's path. Each image must have its photo's size.
        out: The path of the zip. An existing file is replaced, but only if every output is valid.
        resize: Accept outputs of other sizes, and stretch each to its photo's size.
        paste: Take the pixels outside the mask from the photo. Defaults to the value of `resize`.
        crop: Remove padding, such as to a multiple of 8, or a border around each output.
        pattern: Read only the files whose path ends like this, such as "{id}_out.png" or "{id}/result.png".
        allow_mismatch: Accept outputs that do not match their photos outside the mask.
        home: The workspace directory. Defaults to `DPD300_HOME`, and then to the current directory.

    Returns:
        The number of images.

    Raises:
        SubmissionError: An output is missing or invalid. The message lists every problem.
        BenchmarkError: The workspace has no benchmark.
    """
    options = ReadingOptions(resize=resize, paste=paste, crop=crop, pattern=pattern, allow_mismatch=allow_mismatch)
    dataset = PublicDataset(Workspace.resolve(home))
    write_submission_zip(Submission(outputs, options), dataset, parse_path(out, "out"))
    return len(dataset.rows)
