"""The sets of images that entries are scored on: all of them, or the open and the secret split of a challenge."""

import hashlib
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

from dpd300.dataset.parquet import PublicDataset
from dpd300.evaluation.scorer import Scorer
from dpd300.protocol import SplitName
from dpd300.workspace import Workspace
from eval_server.leaderboard.challenge import Challenge


class EvaluationSplit:
    def __init__(self, name: SplitName, scorer: Scorer) -> None:
        """`scorer` is restricted to the rows of the split called `name`."""
        self.name = name
        self.scorer = scorer
        self.slices = scorer.slices
        """The row indices of each slice that has any in this split."""
        self.key = _compute_split_key(scorer)
        """Identifies the results of this split in stored events. It changes with the labels, protocol or rows."""


@dataclass(frozen=True)
class BenchmarkSnapshot:
    """The dataset, challenge and splits of a workspace. Relabelling or editing the challenge creates a new one."""

    dataset: PublicDataset
    challenge: Challenge
    splits: Mapping[SplitName, EvaluationSplit]
    """Either `all`, or `open` and `secret`."""

    @classmethod
    def load(cls, workspace: Workspace) -> Self:
        """Read the current state of `workspace`, which must have the ground truth."""
        scorer = Scorer(workspace)
        challenge = Challenge.read_or_default(scorer.private_directory.challenge_path)
        if secret_indices := challenge.select_secret_indices(scorer.dataset.rows):
            splits = [
                EvaluationSplit("open", scorer.select_rows(set(scorer.slices["all"]) - secret_indices)),
                EvaluationSplit("secret", scorer.select_rows(secret_indices)),
            ]
        else:
            splits = [EvaluationSplit("all", scorer)]
        return cls(scorer.dataset, challenge, {split.name: split for split in splits})

    @property
    def is_closed(self) -> bool:
        """Whether the challenge has closed by now."""
        return self.challenge.is_closed(time.time())

    @property
    def pre_close_split(self) -> EvaluationSplit:
        """The split whose scores teams see until the challenge closes."""
        return self.splits.get("open") or self.splits["all"]

    @property
    def visible_split(self) -> EvaluationSplit:
        """The only split whose scores may leave the server now."""
        return self.splits["secret"] if "secret" in self.splits and self.is_closed else self.pre_close_split


type SnapshotGetter = Callable[[], BenchmarkSnapshot]
"""Returns the snapshot that is current when it is called."""


def _compute_split_key(scorer: Scorer) -> str:
    """Stored events contain this key, so the hashed text is part of storage format 1."""
    identity = scorer.manifest.labels_revision, sorted(scorer.manifest.protocol.items()), scorer.slices["all"]
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
