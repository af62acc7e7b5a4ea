"""Which values of a result or a comparison a caller receives. docs/server.md describes the same rules."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from typing import override

from dpd300.evaluation.comparison import ComparedSlice, Comparison, Difference
from dpd300.metrics.registry import METRICS
from dpd300.protocol import MASK_BINS, Result
from dpd300.report.comparison_text import P_VALUE_DECIMALS
from eval_server import limits
from eval_server.leaderboard.splits import EvaluationSplit
from eval_server.storage.entries import Entry


class Disclosure:
    """Discloses values as they are stored. This is for organisers, and for every caller of a local server."""

    is_restricted = False

    def is_slice_disclosed(self, split: EvaluationSplit, slice_name: str) -> bool:
        """Return whether the slice `slice_name` of `split` has scores, or only its image count."""
        return True

    def get_result(self, entry: Entry, split: EvaluationSplit) -> Result:
        """Return the result of `entry` on `split`, which it must have."""
        return entry.results[split.key]

    def filter_comparison(self, comparison: Comparison, split: EvaluationSplit) -> Comparison:
        """Return what is disclosed of `comparison`, which was made on `split`."""
        return comparison


class RestrictedDisclosure(Disclosure):
    """Rounds values as the pages do, and withholds those from which a few images' scores can be computed."""

    is_restricted = True

    def __init__(self) -> None:
        # By entry id: a stored result, and the restricted one. Each new event causes all entries to be ranked again.
        self._cache: dict[str, tuple[Result, Result]] = {}

    @override
    def is_slice_disclosed(self, split: EvaluationSplit, slice_name: str) -> bool:
        return slice_name in _get_disclosed_slices(split)

    @override
    def get_result(self, entry: Entry, split: EvaluationSplit) -> Result:
        stored_result, cached = entry.results[split.key], self._cache.get(entry.id)
        if cached is None or cached[0] is not stored_result:
            cached = self._cache[entry.id] = stored_result, _restrict_result(stored_result, split)
        return cached[1]

    @override
    def filter_comparison(self, comparison: Comparison, split: EvaluationSplit) -> Comparison:
        slices: dict[str, ComparedSlice] = {}
        for name, compared in comparison["slices"].items():
            differences = compared["metrics"] if self.is_slice_disclosed(split, name) else {}
            slices[name] = {
                "n": compared["n"],
                "metrics": {key: _round_difference(key, difference) for key, difference in differences.items()},
            }
        return {**comparison, "slices": slices}


def select_disclosed_slices(slices: Mapping[str, Sequence[int]]) -> set[str]:
    """Return the names of the `slices`, each a list of row indices, whose scores may be published together.

    Omitting the small slices is not sufficient: `all` minus `human` is `non-human`. Larger slices are preferred.
    """
    disclosed: dict[str, set[int]] = {}
    for name in sorted(slices, key=lambda name: -len(slices[name])):
        candidates = disclosed | {name: set(slices[name])}
        if not _isolates_few_images(set(slices["all"]), candidates):
            disclosed = candidates
    return set(disclosed)


@lru_cache(maxsize=4)
def _get_disclosed_slices(split: EvaluationSplit) -> set[str]:
    return select_disclosed_slices(split.slices)


def _isolates_few_images(all_indices: set[int], slices: Mapping[str, set[int]]) -> bool:
    """Return whether a linear combination of the means of `slices` depends on too few images, but on at least one.

    Categories are disjoint, and so are mask bins. The smallest such set of images is therefore the symmetric difference
    of a union of categories and a union of mask bins.
    """
    mask_bins = [indices for name, indices in slices.items() if name in MASK_BINS]
    categories = [indices for name, indices in slices.items() if name not in ("all", *MASK_BINS)]
    categories.append(all_indices.difference(*categories))
    for selected_bins in [*combinations(mask_bins, count) for count in range(len(mask_bins) + 1)]:
        bin_union, difference_sizes = set[int]().union(*selected_bins), {0}
        for category in categories:
            increments = len(category & bin_union), len(category - bin_union)
            sizes = {size + increment for size in difference_sizes for increment in increments}
            difference_sizes = {size for size in sizes if size < limits.MIN_DISCLOSED_IMAGES}
        if any(difference_sizes):
            return True
    return False


def _restrict_result(result: Result, split: EvaluationSplit) -> Result:
    restricted: Result = {**result, "slices": {}, "intervals": {}}
    for name, scores in result["slices"].items():
        # A withheld score is null instead of absent, because installed clients look up every metric in every slice.
        restricted["slices"][name] = dict.fromkeys(scores) | {"n": scores["n"]}
        restricted["intervals"][name] = {}
        for key in scores if name in _get_disclosed_slices(split) else ():
            if key in METRICS and (score := scores[key]) is not None:
                restricted["slices"][name][key] = _round_score(key, score)
                if interval := _round_interval(key, score, result["intervals"][name].get(key)):
                    restricted["intervals"][name][key] = interval
    return restricted


def _round_difference(metric_key: str, difference: Difference) -> Difference:
    a, b = _round_score(metric_key, difference["a"]), _round_score(metric_key, difference["b"])
    p_value = difference["p_value"]
    return {
        "a": a,
        "b": b,
        # Rounding the exact difference would give further digits of `a`, through comparisons with many entries.
        "difference": _round_score(metric_key, a - b),
        "interval": _round_interval(metric_key, difference["difference"], difference["interval"]),
        "p_value": None if p_value is None else round(p_value, P_VALUE_DECIMALS),
        "verdict": difference["verdict"],
    }


def _round_interval(metric_key: str, mean: float, interval: Sequence[float] | None) -> list[float] | None:
    """An interval that is not symmetric about `mean` was clipped to one image's value, so it is withheld."""
    if interval and math.isclose(mean - interval[0], interval[1] - mean, rel_tol=1e-6, abs_tol=1e-10):
        return [_round_score(metric_key, bound) for bound in interval]
    return None


def _round_score(metric_key: str, value: float) -> float:
    metric = METRICS[metric_key]
    # Adding 0.0 removes the sign of -0.0.
    return round(value, metric.decimals + round(math.log10(metric.scale))) + 0.0
