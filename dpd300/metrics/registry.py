"""The registry of metrics, with their display format and direction, and ranking by a metric."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dpd300.protocol import Scores

MISSING_VALUE_TEXT = "–"


@dataclass(frozen=True)
class Metric:
    """How a metric's values are displayed and ordered."""

    title: str
    decimals: int
    higher_is_better: bool = True
    scale: int = 1
    """The factor that tables and plots apply. JSON and the leaderboard's CSV hold unscaled values."""

    @property
    def label(self) -> str:
        """The title with its scale, such as "KID×1000"."""
        return self.title if self.scale == 1 else f"{self.title}×{self.scale}"

    @property
    def heading(self) -> str:
        """The label, with an arrow in the better direction."""
        return f"{self.label} {'↑' if self.higher_is_better else '↓'}"

    def format_value(self, value: float | None, *, signed: bool = False) -> str:
        """Scale and round `value`, with a leading + or - if `signed`. None gives `MISSING_VALUE_TEXT`."""
        if value is None:
            return MISSING_VALUE_TEXT
        return f"{value * self.scale:{'+' if signed else ''}z.{self.decimals}f}"

    def format_interval(self, interval: Sequence[float] | None) -> str:
        """Format the unscaled (lower, upper) `interval` in brackets. None gives an empty string."""
        return f"[{self.format_value(interval[0])}, {self.format_value(interval[1])}]" if interval else ""

    def get_sort_key(self, value: float | None) -> float:
        """Return a key for `value` that sorts the best first and None last."""
        return math.inf if value is None else -value if self.higher_is_better else value


METRICS = frozendict(
    fid=Metric("FID", 2, higher_is_better=False),
    kid=Metric("KID", 2, higher_is_better=False, scale=1000),
    ssim=Metric("SSIM", 4),
    psnr=Metric("PSNR", 2),
    hole_psnr=Metric("Hole PSNR", 2),
    hole_ssim=Metric("Hole SSIM", 4),
    lpips=Metric("LPIPS", 4, higher_is_better=False),
)


def get_present_metrics(results: Iterable[Scores]) -> dict[str, Metric]:
    """Return the items of `METRICS`, in order, whose key is in the slice `all` of any of `results`."""
    present_keys = {*result["slices"]["all"] for result in results}
    return {key: metric for key, metric in METRICS.items() if key in present_keys}


def rank_entries[T: Scores](entries: Iterable[T], metric_key: str = "fid", slice_name: str = "all") -> list[T]:
    """Sort `entries` stably, best first, by the metric `metric_key` on `slice_name`, which all of them must have."""
    metric = METRICS[metric_key]
    return sorted(entries, key=lambda entry: metric.get_sort_key(entry["slices"][slice_name].get(metric_key)))
