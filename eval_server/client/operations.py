"""Downloading a leaderboard's data and scores, and submitting to it."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from dpd300.dataset.installation import activate_dataset
from dpd300.dataset.parquet import PublicDataset
from dpd300.errors import BenchmarkError
from dpd300.evaluation.reading_options import ReadingOptions
from dpd300.evaluation.submission import Submission, write_submission_zip
from dpd300.io.atomic_write import replace_atomically
from dpd300.manifest import Manifest
from dpd300.protocol import Leaderboard
from dpd300.workspace import Workspace
from eval_server.client.http import ApiClient, ServerUnreachableError
from eval_server.schemas import EntryResponse, LeaderboardResponse, TeamResponse, UploadResponse
from eval_server.storage.deduplication import find_duplicate
from eval_server.storage.entries import SubmissionMetadata

_POLL_INTERVAL_SECONDS = 0.5
_UNREACHABLE_TIMEOUT_SECONDS = 300


class PackedOutputs(NamedTuple):
    zip_path: Path
    content_hash: str
    metadata: SubmissionMetadata
    """Without a pattern, because the files in the zip are named `ID.png`."""


def pull_dataset(client: ApiClient, workspace: Workspace) -> PublicDataset:
    """Download the public dataset from `client` into `workspace`, which may hold no ground truth but the sample's."""
    manifest = _fetch_manifest(client)
    with workspace.acquire_lock():
        existing = workspace.find_manifest()
        if (
            existing
            and not existing.is_sample
            and workspace.get_private_directory(existing.fingerprint).ground_truth_directory.exists()
        ):
            raise BenchmarkError(
                f"{workspace.home} has the ground truth of {existing.name!r}. Pull into another workspace."
            )
        with replace_atomically(workspace.public_directory / manifest.data_file) as temporary_path:
            client.download_file("/data/parquet", temporary_path)
        activate_dataset(workspace, manifest)
    return PublicDataset(workspace)


def fetch_leaderboard(client: ApiClient) -> Leaderboard:
    """Return the leaderboard of `client`, with intervals."""
    return client.get_json("/api/leaderboard?intervals=true", LeaderboardResponse).to_leaderboard()


def submit_outputs(
    client: ApiClient, workspace: Workspace, outputs: Path, metadata: SubmissionMetadata
) -> UploadResponse:
    """Validate the directory or zip `outputs` against `workspace`, and upload it with `metadata` to `client`.

    The API key determines the team. Nothing is uploaded for a duplicate, or if the team has no quota left.
    """
    team = client.get_json("/api/team", TeamResponse)
    with pack_outputs(outputs, _open_matching_dataset(client, workspace), metadata) as packed:
        if metadata.kind == "submission":
            if duplicate := find_duplicate(team.entries, replace(metadata, team=team.team), packed.content_hash):
                return UploadResponse(id=duplicate.id, is_duplicate=True)
            if team.remaining_submissions == 0:
                raise BenchmarkError(f"{team.team} has no submission left in these 24 hours; try again later.")
        return client.upload_zip(packed.zip_path, _encode_form_fields(packed.metadata))


def wait_for_result(client: ApiClient, entry_id: str) -> EntryResponse:
    """Poll `client` until the entry with `entry_id` is scored, failed or flagged. It tolerates a server restart."""
    last_response_time = time.monotonic()
    with tqdm(desc="Queued", leave=False, mininterval=1) as progress_bar:
        while True:
            try:
                entry = client.get_json(f"/api/submissions/{entry_id}", EntryResponse)
            except ServerUnreachableError as error:
                if time.monotonic() - last_response_time > _UNREACHABLE_TIMEOUT_SECONDS:
                    raise ServerUnreachableError(
                        f"{error}\nThe upload is stored; see {client.url}/entries/{entry_id} later."
                    ) from None
            else:
                if entry.status not in ("queued", "scoring"):
                    return entry
                last_response_time, progress = time.monotonic(), entry.progress
                progress_bar.desc = "Scoring" if progress else f"Queued behind {entry.queue_position}"
                progress_bar.total = progress.image_count if progress else None
                progress_bar.update((progress.done_count if progress else 0) - progress_bar.n)
            time.sleep(_POLL_INTERVAL_SECONDS)


@contextmanager
def pack_outputs(outputs: Path, dataset: PublicDataset, metadata: SubmissionMetadata) -> Iterator[PackedOutputs]:
    """Yield a temporary zip of the images in `outputs` for `dataset`, read with the options in `metadata`.

    Other files, such as code or notes, are omitted.
    """
    with tempfile.TemporaryDirectory() as directory:
        zip_path = Path(directory, "upload.zip")
        content_hash = write_submission_zip(Submission(outputs, metadata.reading), dataset, zip_path)
        yield PackedOutputs(zip_path, content_hash, replace(metadata, reading=replace(metadata.reading, pattern=None)))


def _fetch_manifest(client: ApiClient) -> Manifest:
    return Manifest.parse(client.get_json("/data/manifest", object), source=client.url)


def _open_matching_dataset(client: ApiClient, workspace: Workspace) -> PublicDataset:
    """Outputs for another benchmark can have the same names and sizes, so the server could not reject them."""
    dataset = PublicDataset(workspace)
    if dataset.manifest.fingerprint != _fetch_manifest(client).fingerprint:
        raise BenchmarkError(
            f"{workspace.home} holds {dataset.manifest.name!r}, which is not the benchmark that {client.url} scores. "
            f"Run `dpd300 pull {client.url}`, and make the outputs from its photos."
        )
    return dataset


def _encode_form_fields(metadata: SubmissionMetadata) -> dict[str, str]:
    return {
        "name": metadata.name,
        "description": metadata.description,
        "links": " ".join(metadata.links),
        "unlisted": str(metadata.visibility == "unlisted"),
        "baseline": str(metadata.kind == "baseline"),
        # Defaults are omitted, so that an older server does not reject a field that the user did not set.
        **{name: str(value) for name, value in asdict(metadata.reading).items() - asdict(ReadingOptions()).items()},
    }
