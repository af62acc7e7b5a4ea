"""A report on submissions that are scored against the local ground truth."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dpd300.errors import BenchmarkError
from dpd300.evaluation.measurements import ImageScores
from dpd300.evaluation.scorer import Scorer
from dpd300.evaluation.submission import Submission
from dpd300.protocol import Leaderboard, LeaderboardEntry, SplitName, get_reading_flags
lazy from dpd300.report.figures.grids import EntryOutputs
lazy from dpd300.report.writer import write_report_files


class ScoredEntry(NamedTuple):
    """A row of the report, with the outputs and per-image scores that the image grids are drawn from."""

    entry: LeaderboardEntry
    submission: Submission
    image_scores: ImageScores


def write_local_report(
    output_directory: Path,
    scorer: Scorer,
    submissions: Sequence[tuple[str, Submission]],
    stored_entries: Sequence[ScoredEntry] = (),
    *,
    split_name: SplitName = "all",
    lpips: bool = False,
    with_image_grids: bool = True,
    with_ground_truth: bool = False,
) -> Path:
    """Score `submissions`, write the report, and return the path of its HTML page.

    Args:
        output_directory: Receives the report's files, in place of an earlier report's.
        scorer: Scores the submissions, on the same rows as `stored_entries`.
        submissions: Each submission, with its name in the report.
        stored_entries: Entries that a leaderboard has already scored.
        split_name: The images that `scorer` is restricted to, which every table and plot names.
        lpips: Whether to compute LPIPS for `submissions`.
        with_image_grids: Whether to draw Figures 7 and 9, which rank individual images.
        with_ground_truth: Whether those figures show the ground truth.

    Raises:
        BenchmarkError: There are no entries, a submission is invalid, or the files cannot be written.
    """
    # Report a later submission's errors before spending time on scoring the first.
    for _, submission in submissions[1:]:
        submission.check(scorer.dataset)
    scored_entries = list(stored_entries)
    for number, (name, submission) in enumerate(submissions, 1):
        measurements = scorer.measure(submission, lpips=lpips)
        result = scorer.summarize(measurements)
        entry = LeaderboardEntry(
            id=f"given-{number}",
            name=name,
            kind="submission",
            **get_reading_flags(result),
            slices=result["slices"],
            intervals=result["intervals"],
        )
        scored_entries.append(ScoredEntry(entry, submission, measurements.scores))
    if not scored_entries:
        raise BenchmarkError(
            "There is nothing to report. Pass a submission, or let `dpd300 serve` score the baselines."
        )
    entries = [scored_entry.entry for scored_entry in scored_entries]
    leaderboard: Leaderboard = {**scorer.manifest.result_metadata, "share": split_name, "entries": entries}
    outputs = {
        entry["id"]: EntryOutputs(submission, image_scores)
        for entry, submission, image_scores in scored_entries
        if with_image_grids
    }
    read_ground_truth = scorer.read_ground_truth if with_ground_truth else None
    return write_report_files(
        output_directory, leaderboard, dataset=scorer.dataset, outputs=outputs, read_ground_truth=read_ground_truth
    )


def parse_named_path(argument: str) -> tuple[str, Path]:
    """Split `argument`, of the form `NAME=PATH` or `PATH`, into a name and a path.

    Hyperparameter sweeps create directories such as `lr=0.1`, so an `argument` that exists as a path is not split.
    """
    name, separator, remainder = argument.partition("=")
    path = Path(argument)
    if separator and name and not path.exists():
        return name, Path(remainder).expanduser()
    return path.resolve().name.removesuffix(".zip"), path
