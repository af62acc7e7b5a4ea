"""Response classes for files. As a route's `response_class`, each also documents its media type in OpenAPI."""

from fastapi import Response
from fastapi.responses import StreamingResponse


class PngResponse(Response):
    media_type = "image/png"


class JpegResponse(Response):
    media_type = "image/jpeg"


class CsvResponse(Response):
    media_type = "text/csv"


class LatexResponse(Response):
    media_type = "text/x-tex"


class ZipStreamResponse(StreamingResponse):
    media_type = "application/zip"


def make_attachment_headers(filename: str) -> dict[str, str]:
    """Return the headers that save a response as `filename`. It is not escaped, so it must not come from a user."""
    return {"Content-Disposition": f'attachment; filename="{filename}"'}
