"""Uploading a submission, and reading and changing entries."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, Form, Request
from fastapi.responses import HTMLResponse

from dpd300.evaluation.reading_options import ReadingOptions
from eval_server import limits
from eval_server.api.dependencies import (
    CallerDep,
    DatasetDep,
    EntriesDep,
    PresenterDep,
    PrincipalDep,
    SnapshotDep,
    UploadsDep,
    get_body_reader,
    get_service,
)
from eval_server.api.forms import UploadForm
from eval_server.api.policy import PolicyRoute, declare_policy
from eval_server.auth.api_keys import Principal
from eval_server.entry_service import TeamAction
from eval_server.errors import PermissionDeniedError
from eval_server.schemas import EntryResponse, TeamResponse, UploadResponse
from eval_server.storage.entries import SubmissionMetadata, parse_metadata
from eval_server.ui.rendering import render_page, render_template

router = APIRouter(route_class=PolicyRoute)


@contextmanager
def _reserve_upload_slot(request: Request) -> Iterator[None]:
    """Record the arrival time, and apply every check that does not need the body."""
    service = get_service(request)
    request.state.arrival_time = time.time()
    # An organiser may upload a baseline at any time, and only the body says whether this is one.
    if not request.state.principal.is_organiser:
        service.get_snapshot().challenge.check_open(request.state.arrival_time)
    with service.uploads.reserve_slot(get_body_reader(request).declared_bytes):
        yield


@router.post("/api/submissions", status_code=202, form_limits={"max_files": 1, "max_fields": 30})
@declare_policy("submit", max_body_bytes=limits.MAX_UPLOAD_BYTES, admission=_reserve_upload_slot)
def create_submission(
    form: Annotated[UploadForm, Form(media_type="multipart/form-data")],
    request: Request,
    principal: PrincipalDep,
    snapshot: SnapshotDep,
    uploads: UploadsDep,
) -> UploadResponse:
    """Upload a zip of outputs. The response is sent once it has been validated and stored, before it is scored."""
    metadata = _parse_form(form, principal)
    if metadata.kind == "submission":
        snapshot.challenge.check_open(request.state.arrival_time)
    entry, is_duplicate = uploads.accept_upload(form.file.file, metadata, arrival_time=request.state.arrival_time)
    return UploadResponse(id=entry.id, is_duplicate=is_duplicate)


@router.get("/api/submissions/{entry_id}")
@declare_policy("public")
def get_submission(entry_id: str, caller: CallerDep, entries: EntriesDep, presenter: PresenterDep) -> EntryResponse:
    """Get an entry's status and result. A withdrawn, hidden or flagged entry needs its team's key."""
    return presenter.build_entry_response(entries.get_visible_entry(caller, entry_id))


@router.post("/api/submissions/{entry_id}/{action}")
@declare_policy("submit")
def apply_team_action(
    entry_id: str, action: TeamAction, principal: PrincipalDep, entries: EntriesDep, presenter: PresenterDep
) -> EntryResponse:
    """List, unlist or withdraw one of the team's entries, or make it the final one in a challenge."""
    return presenter.build_entry_response(entries.apply_team_action(principal, entry_id, action))


@router.get("/api/team")
@declare_policy("submit")
def get_team(principal: PrincipalDep, presenter: PresenterDep) -> TeamResponse:
    """Get the quota and the entries of the caller's team."""
    return presenter.build_team_response(principal.team)


@router.get("/entries/{entry_id}", response_class=HTMLResponse, include_in_schema=False)
@declare_policy("public")
def get_entry_page(
    entry_id: str,
    caller: CallerDep,
    entries: EntriesDep,
    presenter: PresenterDep,
    dataset: DatasetDep,
    fragment: bool = False,
) -> str:
    """With `fragment`, return only the content, which the Submit tab polls."""
    entry = presenter.build_entry_response(entries.get_visible_entry(caller, entry_id))
    content = render_template("entry", entry=entry)
    return content if fragment else render_page(dataset.manifest, content)


def _parse_form(form: UploadForm, principal: Principal) -> SubmissionMetadata:
    if form.baseline and not principal.is_organiser:
        raise PermissionDeniedError("Only the organiser can enter a baseline.")
    return parse_metadata(
        name=form.name,
        description=form.description,
        links=" ".join(form.links),
        kind="baseline" if form.baseline else "submission",
        team="" if form.baseline else principal.team,
        visibility="unlisted" if form.unlisted else "listed",
        reading=ReadingOptions(
            resize=form.resize,
            paste=form.paste,
            crop=form.crop,
            pattern=form.pattern,
            allow_mismatch=form.allow_mismatch,
        ),
    )
