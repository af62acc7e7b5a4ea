"""The accuracy of the model's category labels against a release's own categories.csv.

python benchmarks/label_accuracy.py RELEASE
"""

import sys
import tempfile
from pathlib import Path

from timing import time_call

from dpd300.dataset.category_classifier import predict_labels
from dpd300.dataset.release import open_release
from dpd300.dataset.staging import StagingDirectory, scan_release


def main(release_path: Path) -> None:
    """Label every triplet of the release at `release_path`, and print the accuracy and the misclassified ids."""
    with tempfile.TemporaryDirectory() as temporary_directory, open_release(release_path) as release:
        staging = StagingDirectory(Path(temporary_directory))
        scan = scan_release(release, staging, allow_gaps=False)
        seconds, labels = time_call(lambda: predict_labels(staging, scan.ids, worker_count=scan.worker_count))
    misclassified_ids = [id_ for id_ in scan.ids if labels[id_].category != release.labels[id_].category]
    print(f"{len(labels) - len(misclassified_ids)} of {len(labels)} correct, in {seconds:.0f} s.")
    print(f"Misclassified: {', '.join(misclassified_ids) or 'none'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
