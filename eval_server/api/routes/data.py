"""The public dataset and the baselines' outputs. Teams' uploads and the ground truth have no route."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response
from fastapi.responses import FileResponse, HTMLResponse

from dpd300.dataset.export import iter_export_files
from dpd300.dataset.parquet import DatasetRow
from dpd300.evaluation.submission import Submission
from dpd300.io.images import RgbImage
from dpd300.manifest import Manifest
from eval_server.api.dependencies import DatasetDep, LeaderboardDep, StoreDep
from eval_server.api.policy import PolicyRoute, declare_policy
from eval_server.api.responses import JpegResponse, PngResponse, ZipStreamResponse, make_attachment_headers
from eval_server.api.zip_stream import stream_zip
from eval_server.errors import NotFoundError
from eval_server.storage.entries import Entry
from eval_server.ui.previews import encode_preview, overlay_mask
from eval_server.ui.rendering import render_page, render_template

router = APIRouter(prefix="/data", route_class=PolicyRoute)


def _get_row(image_id: str, dataset: DatasetDep) -> DatasetRow:
    if row := dataset.find_row(image_id):
        return row
    raise NotFoundError("No photo has that id.")


def _get_baseline(entry_id: str, leaderboard: LeaderboardDep) -> Entry:
    for entry in leaderboard.list_previewed_baselines():
        if entry.id == entry_id:
            return entry
    raise NotFoundError("No baseline with published outputs has that id.")


RowDep = Annotated[DatasetRow, Depends(_get_row)]
BaselineDep = Annotated[Entry, Depends(_get_baseline)]


@router.get("/manifest")
@declare_policy("view_photos")
def get_manifest(dataset: DatasetDep) -> Manifest:
    """Get the identity of the benchmark."""
    return dataset.manifest


@router.get("/parquet", response_class=FileResponse)
@declare_policy("view_photos")
def download_parquet(dataset: DatasetDep) -> Response:
    """Download the photos, masks and labels as one Parquet file."""
    return FileResponse(dataset.path, filename=dataset.path.name)


@router.get("/photos-and-masks.zip", response_class=ZipStreamResponse)
@declare_policy("view_photos")
def download_export(dataset: DatasetDep, category: str = "all") -> Response:
    """Download the files of `dpd300 export` for one category, or for all."""
    rows = [row for row in dataset.rows if category in ("all", row.category)]
    chunks = stream_zip(iter_export_files(dataset, rows))
    return ZipStreamResponse(chunks, headers=make_attachment_headers("photos-and-masks.zip"))


@router.get("/photos/{image_id}", response_class=HTMLResponse, include_in_schema=False)
@declare_policy("view_photos")
def get_photo_page(row: RowDep, dataset: DatasetDep, leaderboard: LeaderboardDep) -> str:
    content = render_template("photo", row=row, baselines=leaderboard.list_previewed_baselines())
    return render_page(dataset.manifest, content)


@router.get("/images/{image_id}.png", response_class=PngResponse)
@declare_policy("view_photos")
def get_photo(row: RowDep, dataset: DatasetDep) -> Response:
    """Get one photo."""
    return PngResponse(dataset.read_photo_png(row))


@router.get("/masks/{image_id}.png", response_class=PngResponse)
@declare_policy("view_photos")
def get_mask(row: RowDep, dataset: DatasetDep) -> Response:
    """Get one mask. White marks the pixels to replace."""
    return PngResponse(dataset.read_mask_png(row))


@router.get("/previews/{image_id}.jpg", response_class=JpegResponse, include_in_schema=False)
@declare_policy("view_photos")
def get_photo_preview(row: RowDep, dataset: DatasetDep) -> Response:
    return _make_preview_response(overlay_mask(dataset.read_photo(row), dataset.read_mask(row)))


@router.get("/baselines/{entry_id}.zip", response_class=FileResponse, include_in_schema=False)
@declare_policy("view_photos")
def download_baseline(baseline: BaselineDep, store: StoreDep) -> Response:
    if not baseline.origin:
        raise NotFoundError("The server did not make this baseline's zip, so it may contain other files than outputs.")
    return FileResponse(store.get_upload_path(baseline.id), filename="example-submission.zip")


@router.get("/baselines/{entry_id}/{image_id}.jpg", response_class=JpegResponse, include_in_schema=False)
@declare_policy("view_photos")
def get_baseline_preview(baseline: BaselineDep, row: RowDep, dataset: DatasetDep, store: StoreDep) -> Response:
    submission = Submission(store.get_upload_path(baseline.id), baseline.reading, "The baseline", is_accepted=True)
    (output,) = submission.map_outputs(dataset, lambda _row, output: output, stage="", rows=[row])
    return _make_preview_response(output)


def _make_preview_response(image: RgbImage) -> Response:
    return JpegResponse(encode_preview(image), headers={"Cache-Control": "private, max-age=600"})
