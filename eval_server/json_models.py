"""Base classes of the pydantic models for stored files and for the HTTP API.

A field's alias is its JSON key. Keys are part of the storage format and of the API; field names can change freely.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, SerializeAsAny, ValidatorFunctionWrapHandler, WrapValidator

from dpd300.io.atomic_write import write_atomically


class JsonModel(BaseModel):
    """An immutable model that is constructed by field name and serialized by alias."""

    model_config = ConfigDict(
        frozen=True,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
    )


class StoredModel(JsonModel):
    """The content of one JSON file."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Parse the file at `path`. Raises `OSError` or `pydantic.ValidationError`."""
        return cls.model_validate_json(path.read_bytes(), strict=True)

    def write(self, path: Path) -> None:
        """Replace the file at `path` atomically and durably."""
        # Pydantic's own encoder would store NaN as null instead of raising.
        write_atomically(path, json.dumps(self.model_dump(), allow_nan=False).encode())


def _validate_without_conversion(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    validate(value)
    return value


type Verbatim[T] = Annotated[T, WrapValidator(_validate_without_conversion), SerializeAsAny()]
"""A `T` that is validated but not converted. Scores need it: pydantic would turn each slice's `n` into a float."""


def format_validation_errors(errors: Iterable[Mapping[str, Any]]) -> str:
    """Return pydantic's `errors` on one line, with the location of each but without the input values."""
    return "; ".join(f"{'.'.join(map(str, error['loc'])) or 'JSON'}: {error['msg']}" for error in errors)
