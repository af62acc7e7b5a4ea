"""Measure the coverage and false positive rate of the intervals on real scores, and how FID and KID vary with n.

    python benchmarks/interval_coverage.py OUTPUTS_A OUTPUTS_B    # in a built workspace

The benchmark's images are treated as the population, from which 2,000 samples of each size are drawn. Two equally good
methods are simulated by swapping each image's two outputs at random.
"""

import sys
from pathlib import Path

import numpy as np

from dpd300.evaluation.scorer import Scorer
from dpd300.evaluation.submission import Submission
from dpd300.metrics.bootstrap import compute_mean_intervals
from dpd300.metrics.fid import compute_frechet_distance
from dpd300.metrics.kid import compute_kid_pseudovalues
from dpd300.workspace import Workspace

_TRIAL_COUNT = 2000
_SUBSET_COUNT = 100


def main(outputs_a: Path, outputs_b: Path) -> None:
    """Print the figures for `outputs_a` and `outputs_b`, each a submission's directory or zip."""
    scorer, rng = Scorer(Workspace.resolve()), np.random.default_rng(0)
    measurements_a, measurements_b = (scorer.measure(Submission(outputs)) for outputs in (outputs_a, outputs_b))
    image_count = len(scorer.dataset.rows)
    for sample_size in (10, 40, image_count):
        sample_indices = rng.integers(image_count, size=(_TRIAL_COUNT, sample_size))
        signs = rng.choice((-1, 1), (_TRIAL_COUNT, sample_size))
        for metric_key, values in measurements_a.scores.items():
            lower, upper = compute_mean_intervals(values[sample_indices]).T
            coverage = np.mean((lower <= values.mean()) & (values.mean() <= upper))
            differences = values - measurements_b.scores[metric_key]
            lower, upper = compute_mean_intervals(differences[sample_indices] * signs).T
            false_positives = np.mean(lower * upper > 0)
            print(f"n = {sample_size:4} {metric_key:10} coverage {coverage:.1%}, false positives {false_positives:.1%}")
    ground_truth_features, features = scorer.ground_truth_features, measurements_a.features
    for sample_size in (20, 50, 150, image_count):
        subsets = {str(index): rng.permutation(image_count)[:sample_size].tolist() for index in range(_SUBSET_COUNT)}
        kids = [values.mean() for values in compute_kid_pseudovalues(ground_truth_features, features, subsets).values()]
        fids = [compute_frechet_distance(ground_truth_features[rows], features[rows]) for rows in subsets.values()]
        print(f"n = {sample_size:4} mean FID {np.mean(fids):.1f}, mean KID×1000 {1000 * np.mean(kids):.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
