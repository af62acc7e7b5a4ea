"""The request bodies of the HTTP API, other than the admin actions."""

from typing import Any

import starlette.datastructures
from fastapi import UploadFile
from pydantic import BaseModel, Field, Json, model_validator

from eval_server import limits
from eval_server.errors import InvalidInputError
from eval_server.json_models import JsonModel
from eval_server.workers.demo_jobs import Box, Point


class MultipartForm(BaseModel, use_attribute_docstrings=True):
    """A form whose field names are those of the API."""

    @model_validator(mode="before")
    @classmethod
    def _check_files(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Give a hint for the most common mistake, which is to send a file's path instead of its content."""
        for name, field in cls.model_fields.items():
            if field.annotation is UploadFile and not isinstance(fields.get(name), starlette.datastructures.UploadFile):
                raise InvalidInputError(
                    f"Send a multipart form with a file in the field `{name}`; in curl, -F {name}=@PATH."
                )
        return fields


class UploadForm(MultipartForm, extra="forbid"):
    file: UploadFile
    """A zip with one image per id."""
    name: str
    description: str = ""
    links: list[str] = []
    """URLs, in several fields or separated by whitespace."""
    unlisted: bool = False
    """Keep the entry off the leaderboard, as for blind review."""
    resize: bool = False
    """Stretch outputs to the size of their photos."""
    paste: bool | None = None
    """Take the pixels outside the mask from the photo. The default is the value of `resize`."""
    crop: bool = False
    """Remove padding or a border around each output."""
    pattern: str | None = Field(None, max_length=limits.MAX_PATTERN_LENGTH)
    """Read only the files whose path ends like this, such as `{id}_out.png`."""
    allow_mismatch: bool = False
    """Accept outputs that do not match their photos outside the mask."""
    baseline: bool = False
    """Enter the outputs as a baseline. This needs an organiser's key."""

    @model_validator(mode="before")
    @classmethod
    def _check_field_names(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """If a misspelt `unlisted` were ignored, a blind submission would appear on the leaderboard."""
        for name in fields:
            if name not in cls.model_fields:
                raise InvalidInputError(f"There is no field {name!r}; the fields are {', '.join(cls.model_fields)}.")
        return fields


class PhotoForm(MultipartForm):
    photo: UploadFile


class InpaintingForm(PhotoForm):
    mask: UploadFile
    """White marks the pixels to replace."""
    method: str


class Prompts(BaseModel):
    points: list[Point] = Field([], max_length=limits.MAX_DEMO_PROMPTS)
    subtract: list[Point] = Field([], max_length=limits.MAX_DEMO_PROMPTS)
    boxes: list[Box] = Field([], max_length=limits.MAX_DEMO_PROMPTS)


class SegmentationForm(PhotoForm):
    prompts: Json[Prompts]


class SignInRequest(JsonModel):
    api_key: str = Field(alias="key")
