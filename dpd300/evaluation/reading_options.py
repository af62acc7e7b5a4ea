"""The options for reading a submission. This module imports no heavy library, so that `--help` can use it."""

from dataclasses import dataclass

from dpd300.errors import BenchmarkError
from dpd300.io.path_patterns import PathPattern
from dpd300.protocol import ReadingFlags


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """How a submission's files become the scored pixels. The steps are: select, crop, resize, compare, paste.

    The field names are the keywords of `check`, `pack`, `score` and `compare`. An invalid value raises
    `BenchmarkError`.
    """

    resize: bool = False
    """Stretch each output to its photo's size."""
    paste: bool | None = None
    """Take the pixels outside the mask from the photo. None means the value of `resize`."""
    crop: bool = False
    """Remove padding or a border around each output."""
    pattern: str | None = None
    """Read only the files whose path ends with this `PathPattern`, such as "{id}_out.png"."""
    allow_mismatch: bool = False
    """Do not compare the outputs with their photos."""

    def __post_init__(self) -> None:
        for name in ("resize", "paste", "crop", "allow_mismatch"):
            if (value := getattr(self, name)) not in (True, False, None):
                raise BenchmarkError(f"{name} must be True or False, got {value!r}")
        if self.pattern is not None:
            PathPattern(self.pattern)

    @property
    def flags(self) -> ReadingFlags:
        """What a result records about these options."""
        return {
            "resized": bool(self.resize),
            "pasted": bool(self.resize if self.paste is None else self.paste),
            "cropped": bool(self.crop),
            "mismatch_allowed": bool(self.allow_mismatch),
        }
