"""`dpd300 build`."""

from collections import Counter

import dpd300
from dpd300_cli.command_group import CommandGroup
lazy from dpd300.dataset.builder import BuildReport
lazy from dpd300.manifest import get_caveats
lazy from dpd300.text import format_bullet_list, format_count


def register_command(commands: CommandGroup) -> None:
    parser = commands.add_command("build", "Build the public dataset and the private ground truth.", _build_dataset)
    parser.add_argument(
        "source", nargs="?", help="a directory or zip with dataset/, mask/ and groundtruth/ (default: from Kaggle)"
    )
    parser.add_argument("--sample", action="store_true", help="build the built-in sample of 40 triplets")
    parser.add_argument("--name", help="the benchmark's name (default: the source's)")
    parser.add_argument(
        "--categories", metavar="CSV", help="labels, in the columns id and category; a model labels the rest"
    )
    parser.add_argument(
        "--features", metavar="F", help="fid (the default), torchvision (the sample's), or a copy of either's file"
    )
    parser.add_argument(
        "--replace", action="store_true", help="build over another benchmark; its private directory is kept"
    )
    parser.add_argument(
        "--allow-gaps", action="store_true", help="build even if over a tenth of the triplets are left out"
    )
    parser.add_argument("--dry-run", action="store_true", help="read the source and report, but change nothing")


def _build_dataset(
    *,
    source: str | None,
    sample: bool,
    name: str | None,
    categories: str | None,
    features: str | None,
    replace: bool,
    allow_gaps: bool,
    dry_run: bool,
) -> None:
    report = dpd300.build(
        source,
        sample=sample,
        name=name,
        categories=categories,
        features=features,
        replace=replace,
        allow_gaps=allow_gaps,
        dry_run=dry_run,
    )
    _print_build_report(report)


def _print_build_report(report: BuildReport) -> None:
    is_dry_run = report.manifest is None
    print(f"{'Would build' if is_dry_run else 'Built'} {report.name!r}: {format_count(report.triplets, 'triplet')}")
    print(f"Fingerprint: {report.fingerprint}")
    label_counts = Counter(
        f"{label.category} ({'model-labelled' if label.source == 'model' else 'provided'})"
        for label in report.labels.values()
    )
    label_counts["for the model to label"] = report.triplets - len(report.labels)
    print("Categories:", ", ".join(f"{count} {label}" for label, count in sorted(label_counts.items()) if count))
    if report.left_out:
        print(format_bullet_list(f"Left out {format_count(len(report.left_out), 'triplet')}:", report.left_out))
    if report.entries_leaving:
        entries = format_count(report.entries_leaving, "entry", "entries")
        print(f"{entries} {'would leave' if is_dry_run else 'left'} the leaderboard. Nothing is deleted from .dpd300/.")
    if report.manifest:
        for note in get_caveats(report.manifest.result_metadata):
            print(note)
        print('Next: `dpd300 serve`, or `load_dataset("dpd300")` from the workspace.')
