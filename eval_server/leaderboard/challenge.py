"""The terms of a challenge: its opening and closing times, its rules and its secret split."""

import hashlib
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import Field

from dpd300.dataset.parquet import DatasetRow
from dpd300.protocol import MIN_IMAGES
from eval_server.errors import InvalidInputError, PermissionDeniedError
from eval_server.json_models import StoredModel
from eval_server.timestamps import format_time


class Challenge(StoredModel):
    """The content of `challenge.json`. With the defaults, the server is always open and scores every image."""

    opening_time: float | None = Field(None, alias="opens")
    closing_time: float | None = Field(None, alias="closes")
    secret_fraction: float = Field(0, alias="secret_share")
    """The fraction of the images, in [0, 1), whose scores are withheld until the closing time."""
    rules: str = ""
    """Markdown."""
    salt: str = Field(default_factory=lambda: secrets.token_hex(16))
    """Determines which images are secret."""

    @classmethod
    def read_or_default(cls, path: Path) -> Self:
        """Parse the file at `path`, or return the defaults if it does not exist."""
        return cls.read(path) if path.exists() else cls()

    def is_closed(self, timestamp: float) -> bool:
        """Return whether the Unix `timestamp` is at or after the closing time."""
        return self.closing_time is not None and timestamp >= self.closing_time

    def check_open(self, timestamp: float) -> None:
        """Raise `PermissionDeniedError` unless submissions are accepted at the Unix `timestamp`."""
        if self.opening_time is not None and timestamp < self.opening_time:
            raise PermissionDeniedError(f"The challenge opens on {format_time(self.opening_time)}.")
        if self.closing_time is not None and self.is_closed(timestamp):
            raise PermissionDeniedError(f"The challenge closed on {format_time(self.closing_time)}.")

    def select_secret_indices(self, rows: Sequence[DatasetRow]) -> set[int]:
        """Return the indices of the `rows` in the secret split: those whose ids have the lowest salted hashes."""

        def hash_row_id(index: int) -> bytes:
            return hashlib.sha256(f"{self.salt}/{rows[index].id}".encode()).digest()

        return set(sorted(range(len(rows)), key=hash_row_id)[: round(self.secret_fraction * len(rows))])

    def check_terms(self, rows: Sequence[DatasetRow]) -> None:
        """Raise `InvalidInputError` unless the terms are consistent and leave enough of `rows` in each split."""
        if self.opening_time is not None and self.closing_time is not None and self.closing_time <= self.opening_time:
            raise InvalidInputError(
                f"The challenge must close after it opens ({format_time(self.opening_time)}), "
                f"but --closes is {format_time(self.closing_time)}."
            )
        if not 0 <= self.secret_fraction < 1:
            raise InvalidInputError(
                f"--secret-share must be a fraction below 1, such as 0.5; got {self.secret_fraction:g}."
            )
        if not self.secret_fraction:
            return
        if self.closing_time is None:
            raise InvalidInputError("The secret split is revealed at the close, so --secret-share needs --closes.")
        secret_count = len(self.select_secret_indices(rows))
        if min(secret_count, len(rows) - secret_count) < MIN_IMAGES:
            raise InvalidInputError(
                f"--secret-share {self.secret_fraction:g} makes {secret_count} of {len(rows)} images secret; "
                f"each split needs {MIN_IMAGES}."
            )
