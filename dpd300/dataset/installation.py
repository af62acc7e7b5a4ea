"""Writing a benchmark's public and private files into a workspace. The caller must hold the workspace's lock."""

import io
import shutil
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np

from dpd300.dataset.card import write_card
from dpd300.dataset.categories import apply_corrections, read_labels
from dpd300.dataset.parquet import DatasetRow, EncodedRow, PublicDataset, get_open_data_paths, write_rows
from dpd300.errors import DamagedDataError
from dpd300.io.atomic_write import replace_atomically, sync_to_disk, write_atomically
from dpd300.manifest import Manifest, compute_labels_revision
from dpd300.protocol import Protocol
from dpd300.runtime.parallel import map_in_parallel
from dpd300.workspace import PrivateDirectory, Workspace
lazy from dpd300.dataset.staging import ReleaseScan, StagingDirectory
lazy from dpd300.models.inception.extractor import load_feature_extractor
lazy from dpd300.models.inception.weights import InceptionWeights


def install_dataset(
    workspace: Workspace, manifest: Manifest, rows: Sequence[DatasetRow], encode_row: Callable[[DatasetRow], EncodedRow]
) -> None:
    """Write the data file of `manifest` in `workspace`, with `encode_row` of each of `rows`, and activate it."""
    # The name identifies the content, so an intact file is kept. Windows could not replace one that is open.
    if not _has_intact_data_file(workspace, manifest, rows):
        write_rows(workspace.public_directory / manifest.data_file, manifest, map(encode_row, rows))
    activate_dataset(workspace, manifest)


def activate_dataset(workspace: Workspace, manifest: Manifest) -> None:
    """Write the card of `manifest`, whose data file must exist in `workspace`.

    Other data files are deleted, except that those which this process has open stay until it releases the lock.
    """
    with closing(PublicDataset(workspace, manifest)) as dataset:
        write_card(workspace, manifest, dataset.rows)
    workspace.delete_inactive_data_files(keep=get_open_data_paths())


def relabel_dataset(workspace: Workspace, csv_content: bytes, *, name: str) -> int:
    """Correct the categories of a built benchmark. The source release is not needed.

    Args:
        workspace: The workspace of the benchmark.
        csv_content: A CSV file with the columns `id` and `category`. Images that it omits keep their labels.
        name: The name of the CSV file in error messages.

    Returns:
        The number of images whose category changed.

    Raises:
        BenchmarkError: The CSV file is invalid.
        DamagedDataError: The data file is damaged.
    """
    with closing(PublicDataset(workspace)) as dataset:
        labels = apply_corrections(dataset.labels, read_labels(csv_content, dataset.labels, name=name))
        # Otherwise damaged rows would be copied under a new, valid checksum.
        dataset.verify()
        rows = [
            replace(row, category=labels[row.id].category, category_source=labels[row.id].source)
            for row in dataset.rows
        ]
        labels_revision = compute_labels_revision(dataset.manifest.name, (labels[row.id] for row in rows))
        install_dataset(
            workspace,
            dataset.manifest.model_copy(update={"labels_revision": labels_revision}),
            rows,
            lambda row: EncodedRow(row, dataset.read_photo_png(row), dataset.read_mask_png(row)),
        )
    return sum(new_row.category != old_row.category for new_row, old_row in zip(rows, dataset.rows, strict=True))


def install_private_files(
    directory: PrivateDirectory, staging: StagingDirectory, scan: ReleaseScan, weights: InceptionWeights
) -> None:
    """Install the ground truth, the Inception weights and the ground truth's features.

    Args:
        directory: The destination. Weights and features that it already has are reused.
        staging: The staged triplets. Their ground-truth files are moved, not copied.
        scan: The result of the scan that filled `staging`.
        weights: The Inception weights of the benchmark's protocol.
    """
    directory.ground_truth_directory.mkdir(parents=True, exist_ok=True)
    for id_ in scan.ids:
        sync_to_disk(staged_path := staging.get_ground_truth_path(id_))
        staged_path.replace(directory.get_ground_truth_path(id_))
    sync_to_disk(directory.ground_truth_directory)
    # Scoring must not depend on a download cache or another file that the organiser may delete.
    if not (weights_path := directory.get_weights_path(weights.protocol)).exists():
        with replace_atomically(weights_path) as temporary_path:
            shutil.copyfile(weights.path, temporary_path)
    if not directory.get_features_path(weights.protocol).exists():
        write_ground_truth_features(directory, scan.ids, weights.protocol, worker_count=scan.worker_count)


def write_ground_truth_features(
    directory: PrivateDirectory, ids: Sequence[str], protocol: Protocol, *, worker_count: int
) -> None:
    """Compute the Inception features of the ground truth in `directory`, and replace its file of them.

    Args:
        directory: Has the ground truth, and the weights that `protocol` identifies.
        ids: Every id of the benchmark, in row order.
        protocol: The benchmark's protocol.
        worker_count: The number of threads.

    Raises:
        DamagedDataError: A ground-truth file is missing or damaged.
    """
    extract_features = load_feature_extractor(directory.get_weights_path(protocol))
    features = map_in_parallel(
        lambda id_: extract_features(directory.read_ground_truth(id_)),
        ids,
        stage="Ground-truth features",
        workers=worker_count,
    )
    # Given a file, NumPy reports a full disk without an errno.
    np.save(buffer := io.BytesIO(), np.stack(list(features)))
    write_atomically(directory.get_features_path(protocol), buffer.getvalue())


def _has_intact_data_file(workspace: Workspace, manifest: Manifest, rows: Sequence[DatasetRow]) -> bool:
    with suppress(DamagedDataError), closing(PublicDataset(workspace, manifest)) as dataset:
        dataset.verify()
        return dataset.rows == list(rows)
    return False
