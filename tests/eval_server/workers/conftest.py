import io
import time
from contextlib import closing

import pytest

from dpd300.workspace import Workspace
from eval_server.service import Service
from eval_server.settings import Settings
from eval_server.storage.entries import SubmissionMetadata
from eval_server.workers import jobs, scoring_queue
from tests.eval_server.workers import crashing_jobs
from tests.helpers.files import make_submission_files, make_zip


@pytest.fixture
def service(home, monkeypatch):
    monkeypatch.setattr(jobs, "validate_upload", crashing_jobs.validate_upload)
    monkeypatch.setattr(jobs, "measure_upload", crashing_jobs.measure_upload)
    monkeypatch.setattr(scoring_queue, "_RETRY_DELAY_SECONDS", 0.2)
    with closing(Service(Workspace.resolve(home), Settings(baseline_names=[]))) as service:
        yield service


@pytest.fixture
def submit(service, tiny_release):
    """A function that uploads one shade, with `marker` as the name of an extra file, and returns the entry's id."""

    def submit_shade(shade, marker="", *, kind="submission", team="team"):
        zip_file = io.BytesIO(make_zip(make_submission_files(tiny_release, shade) | {f"{marker}.txt": b""}))
        metadata = SubmissionMetadata(name="entry", kind=kind, team=team)
        return service.uploads.accept_upload(zip_file, metadata, arrival_time=time.time()).entry.id

    return submit_shade
