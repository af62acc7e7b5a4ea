"""Formatting a comparison of two methods, for the terminal and the Compare page."""

from dpd300.evaluation.comparison import Comparison, Difference, Verdict
from dpd300.metrics.registry import METRICS
from dpd300.protocol import CONFIDENCE

VERDICT_TEXTS: frozendict[Verdict, str] = frozendict(
    {
        "a": "A is better",
        "b": "B is better",
        "unclear": "Cannot be told apart",
        "too few": "Too few images",
        "untested": "Not tested yet",
    }
)
P_VALUE_DECIMALS = 3
COLUMN_HEADINGS = ("A", "B", "A − B", f"{CONFIDENCE:.0%} interval", "Verdict")
MULTIPLE_TESTS_NOTE = (
    f"Each row is a separate test at the {1 - CONFIDENCE:.0%} level, so between equal methods about "
    f"one row in {1 / (1 - CONFIDENCE):.0f} still names a winner."
)


def format_overall_verdict(comparison: Comparison) -> str:
    """Summarise the slice `all` of `comparison` in one sentence, with the metrics grouped by verdict."""
    overall = comparison["slices"]["all"]
    clauses = []
    for verdict, text in VERDICT_TEXTS.items():
        titles = [METRICS[key].title for key, result in overall["metrics"].items() if result["verdict"] == verdict]
        if titles:
            clauses.append(f"{text if verdict in ('a', 'b') else text.lower()} ({', '.join(titles)})")
    split_name = comparison.get("share", "all")
    images = f"all {overall['n']} images" if split_name == "all" else f"the {overall['n']} {split_name} images"
    return f"Over {images}: {'; '.join(clauses)}."


def format_difference(metric_key: str, difference: Difference) -> tuple[str, str, str, str, str]:
    """Return the cells under `COLUMN_HEADINGS` for `difference`, in the format of `METRICS[metric_key]`."""
    metric, p_value = METRICS[metric_key], difference["p_value"]
    return (
        metric.format_value(difference["a"]),
        metric.format_value(difference["b"]),
        metric.format_value(difference["difference"], signed=True),
        metric.format_interval(difference["interval"]) if p_value is None else f"p = {p_value:.{P_VALUE_DECIMALS}f}",
        VERDICT_TEXTS[difference["verdict"]],
    )
