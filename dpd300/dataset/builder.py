"""`build`: converts a release to a workspace's public dataset and private ground truth."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from dpd300.dataset.build_policy import BuildPolicy
from dpd300.dataset.categories import Label, read_labels
from dpd300.dataset.installation import install_dataset, install_private_files
from dpd300.dataset.parquet import DatasetRow, EncodedRow
from dpd300.dataset.release import Release
from dpd300.dataset.sources import open_source
from dpd300.dataset.staging import ReleaseScan, StagingDirectory, create_staging_directory, scan_release
from dpd300.errors import BenchmarkError
from dpd300.io.archives import read_file
from dpd300.io.images import prefix_errors
from dpd300.manifest import Manifest, compute_labels_revision
from dpd300.models.inception.weights import InceptionWeights
from dpd300.workspace import StrPath, Workspace
lazy from dpd300.dataset.category_classifier import predict_labels


@dataclass(frozen=True)
class BuildReport:
    """What `build` did, or would do in a dry run."""

    name: str
    fingerprint: str
    triplets: int
    """The number of triplets in the benchmark."""
    labels: dict[str, Label]
    """By id. A dry run omits the labels that the model would predict."""
    left_out: list[str]
    """For each excluded triplet, its id and the reason."""
    entries_leaving: int
    """The number of scored entries that the build removes from the leaderboard."""
    manifest: Manifest | None
    """None in a dry run."""


def build(
    source: StrPath | None = None,
    *,
    sample: bool = False,
    name: str | None = None,
    categories: StrPath | None = None,
    features: StrPath | None = None,
    replace: bool = False,
    allow_gaps: bool = False,
    dry_run: bool = False,
    home: StrPath | None = None,
) -> BuildReport:
    """Build the public dataset and the private ground truth.

    A rebuild of the same images keeps the leaderboard, and the name, features and labels unless new ones are passed.

    Args:
        source: A directory or zip that contains `dataset/`, `mask/` and `groundtruth/`. If None, the authors' release
            is downloaded from Kaggle.
        sample: Build the built-in sample of 40 triplets. Excludes `source` and `name`.
        name: The benchmark's name, of 1 to 80 printable characters. Defaults to the source's name.
        categories: A CSV file with the columns `id` and `category`, which overrides the source's `categories.csv`.
            A model labels the images that are in neither.
        features: The Inception weights for FID and KID: "fid", "torchvision", or the path of a copy of either.
            Defaults to "torchvision" for the sample, and otherwise to "fid".
        replace: Allow replacing a benchmark with different images or features. Its private directory is kept.
            The sample can always be replaced.
        allow_gaps: Build even if more than 10% of the triplets are invalid. Invalid triplets are always excluded.
        dry_run: Read and validate the source, but do not modify the workspace.
        home: The workspace directory. Defaults to `DPD300_HOME`, and then to the current directory.

    Returns:
        The name, fingerprint, labels and manifest of the benchmark, and the triplets that were excluded.

    Raises:
        BenchmarkError: An argument or the source is invalid, a download failed, `replace` is required, or a server
            or another build holds the workspace's lock.
    """
    if sample and (source or name):
        raise BenchmarkError("--sample takes neither a SOURCE nor --name")
    workspace = Workspace.resolve(home)
    with ExitStack() as stack:
        staging = None
        if not dry_run:
            stack.enter_context(workspace.acquire_lock())
            staging = stack.enter_context(create_staging_directory(workspace.private_root / "staging"))
        installed_manifest = workspace.find_manifest()
        release_source = stack.enter_context(open_source(source, sample=sample))
        corrections = _read_corrections(Path(categories), release_source.release) if categories else {}
        scan = scan_release(release_source.release, staging, allow_gaps=allow_gaps)

        policy = BuildPolicy(workspace, installed_manifest, release_source, scan.fingerprint)
        name = policy.select_name(name)
        labels = policy.select_labels(scan.ids, corrections)
        manifest = None
        if staging is not None:
            # Different images are rejected before the weights are downloaded, and different features afterwards.
            policy.check_replacement_allowed(replace=replace)
            weights = policy.select_weights(features)
            policy.check_replacement_allowed(replace=replace, protocol=weights.protocol)
            if unlabeled_ids := [id_ for id_ in scan.ids if id_ not in labels]:
                labels |= predict_labels(staging, unlabeled_ids, worker_count=scan.worker_count)
            manifest = _install_benchmark(policy, staging, scan, name, labels, weights)

        return BuildReport(
            name=name,
            fingerprint=scan.fingerprint,
            triplets=len(scan.triplets),
            labels=labels,
            left_out=scan.excluded_triplets,
            entries_leaving=policy.count_removed_entries(manifest.protocol if manifest else None),
            manifest=manifest,
        )


def _read_corrections(path: Path, release: Release) -> dict[str, Label]:
    with prefix_errors(str(path)):
        return read_labels(read_file(path), release.triplets, name=str(path))


def _install_benchmark(
    policy: BuildPolicy,
    staging: StagingDirectory,
    scan: ReleaseScan,
    name: str,
    labels: dict[str, Label],
    weights: InceptionWeights,
) -> Manifest:
    """Write the private files, and then the public dataset, whose header commits the build."""
    rows = [
        DatasetRow(triplet.id, *labels[triplet.id], triplet.mask_percent, *triplet.size) for triplet in scan.triplets
    ]
    origin, release_version = policy.select_origin()
    manifest = Manifest(
        name=name,
        fingerprint=scan.fingerprint,
        labels_revision=compute_labels_revision(name, (labels[id_] for id_ in scan.ids)),
        origin=origin,
        release_version=release_version,
        protocol=weights.protocol,
        excluded_triplets=scan.excluded_triplets,
    )
    install_private_files(policy.workspace.get_private_directory(scan.fingerprint), staging, scan, weights)
    install_dataset(
        policy.workspace,
        manifest,
        rows,
        lambda row: EncodedRow(row, staging.read_photo_png(row.id), staging.read_mask_png(row.id)),
    )
    return manifest
