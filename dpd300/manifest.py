"""The metadata of a build, stored in the YAML header of the public dataset."""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dpd300.errors import BenchmarkError
from dpd300.protocol import Benchmark, Protocol, ResultMetadata, get_fid_note

FORMAT_VERSION = 1
SAMPLE_NAME = "sample"
SAMPLE_PHOTOS_DIRECTORY = Path(__file__).with_name("sample_photos")
SAMPLE_NOTICE = (
    "This is the built-in sample, not DPD-300: cut-outs pasted into public-domain photos. Its scores say nothing "
    "about DPD-300. To build the real benchmark, stop any server and run `dpd300 build`."
)

type Origin = Literal["sample", "kaggle", "local"]


def get_caveats(metadata: ResultMetadata) -> list[str]:
    """Return the notes that every table and export of a result with this `metadata` must include."""
    sample_note = SAMPLE_NOTICE if metadata["benchmark"]["name"] == SAMPLE_NAME else ""
    return [note for note in (sample_note, get_fid_note(metadata["protocol"])) if note]


def compute_labels_revision(name: str, labels: Iterable[tuple[str, str]]) -> str:
    """Return 8 hexadecimal digits that identify the benchmark's `name` and each row's category and its source."""
    return hashlib.sha256(json.dumps([name, list(labels)]).encode()).hexdigest()[:8]


class Manifest(BaseModel):
    """The identity and origin of a built benchmark. Clients of release 0.1.0 reject one with any additional key."""

    name: str
    fingerprint: str
    """A hash of the ids, photos, masks and ground truth."""
    labels_revision: str
    """A hash of the name and the category labels."""
    origin: Origin
    release_version: int | None
    """The version of the Kaggle release, if the build came from one and Kaggle reported it."""
    protocol: Protocol
    excluded_triplets: list[str] = Field(alias="left_out")
    """For each triplet of the source that was not built, its id and the reason."""
    format_version: int = Field(FORMAT_VERSION, alias="format")

    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    @classmethod
    def parse(cls, fields: Any, *, source: str) -> Self:
        """Validate the `fields` read from a card, a backup or a server, which `source` names in error messages."""
        with suppress(KeyError, TypeError, ValidationError):
            if fields["format"] > FORMAT_VERSION:
                raise BenchmarkError(f"{source} was built by a newer dpd300; upgrade this one.")
            manifest = cls.model_validate(fields)
            # These hashes become file names, so they must not contain path syntax.
            hashes = manifest.fingerprint, manifest.labels_revision, manifest.protocol["weights_sha256"]
            if all(re.fullmatch("[0-9a-f]{8,64}", digest) for digest in hashes):
                return manifest
        raise BenchmarkError(f"{source} does not describe a benchmark that dpd300 built.")

    @property
    def benchmark(self) -> Benchmark:
        return {"name": self.name, "fingerprint": self.fingerprint}

    @property
    def result_metadata(self) -> ResultMetadata:
        return {"benchmark": self.benchmark, "protocol": self.protocol}

    @property
    def is_sample(self) -> bool:
        return self.origin == "sample"

    @property
    def data_file(self) -> str:
        """The Parquet file's path, relative to the public directory."""
        # `datasets` keys its cache by the header alone, so every change to the rows must change this name.
        return f"data/test-{self.fingerprint}-{self.labels_revision}.parquet"
