"""The routes behind the Try it tab. They are not part of the documented API."""

from contextlib import AbstractContextManager
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Path, Request, Response
from fastapi.responses import HTMLResponse

from baselines import registry
from eval_server import limits
from eval_server.api.dependencies import DemoDep, get_service
from eval_server.api.forms import InpaintingForm, PhotoForm, SegmentationForm
from eval_server.api.policy import PolicyRoute, declare_policy
from eval_server.api.responses import JpegResponse, PngResponse
from eval_server.errors import NotFoundError
from eval_server.ui.examples import EXAMPLE_IDS, get_example_files
from eval_server.ui.rendering import render_template
from eval_server.workers.demo_jobs import Box

# The first of these that has its weights is selected initially.
_PREFERRED_METHODS = ("lama", "migan", "tfill_refined", "crfill", "deepfill_v2", "patchmatch", "fm")

router = APIRouter(
    prefix="/api/demo", route_class=PolicyRoute, include_in_schema=False, form_limits={"max_files": 2, "max_fields": 4}
)


def _reserve_demo_slot(request: Request) -> AbstractContextManager[None]:
    return get_service(request).demo.reserve_slot(request.client.host if request.client else "")


_photo_policy = declare_policy("public", max_body_bytes=limits.MAX_DEMO_BODY_BYTES, admission=_reserve_demo_slot)


@router.get("/methods", response_class=HTMLResponse)
@declare_policy("public")
def get_method_choices() -> str:
    methods = [method for method in registry.METHODS.values() if not method.reads_masked_pixels]
    ready = [method for method in methods if registry.is_ready(method)]
    missing = [method for method in methods if method not in ready]
    default_name = next(name for name in _PREFERRED_METHODS if registry.METHODS.get(name) in ready)
    return render_template("methods", ready=ready, missing=missing, default_name=default_name)


@router.post("/inpaint")
@_photo_policy
def inpaint_photo(form: Annotated[InpaintingForm, Form()], demo: DemoDep) -> Response:
    method = registry.get_method(form.method)
    result = demo.inpaint_photo(method, form.photo.file.read(), form.mask.file.read())
    resize_note = method.resize_note if result.pixel_count > method.max_native_pixels else ""
    return PngResponse(result.png, headers={"X-Seconds": f"{result.seconds:.3f}", "X-Sizing": quote(resize_note)})


@router.post("/encode", status_code=204)
@_photo_policy
def encode_photo(form: Annotated[PhotoForm, Form()], demo: DemoDep) -> None:
    demo.encode_photo(form.photo.file.read())


@router.post("/mask")
@_photo_policy
def segment_photo(form: Annotated[SegmentationForm, Form()], demo: DemoDep) -> Response:
    prompts = form.prompts
    return PngResponse(demo.segment_photo(form.photo.file.read(), prompts.points, prompts.subtract, prompts.boxes))


@router.post("/people")
@_photo_policy
def find_people(form: Annotated[PhotoForm, Form()], demo: DemoDep) -> list[Box]:
    return demo.find_people(form.photo.file.read())


@router.get("/examples/{index}/{filename}")
@declare_policy("public")
def get_example_file(index: Annotated[int, Path(ge=0, lt=len(EXAMPLE_IDS))], filename: str) -> Response:
    files = get_example_files(index)
    if filename not in files:
        raise NotFoundError(f"An example has the files {', '.join(files)}.")
    return JpegResponse(files[filename]) if filename.endswith(".jpg") else PngResponse(files[filename])
