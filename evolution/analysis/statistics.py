"""Statistics on one number from each replicate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import nan

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from evolution.analysis.bands import CONFIDENCE, Floats
from evolution.analysis.power import FEWEST_REPLICATES, MOST_FOR_ALL_PAIRS, least_p
from evolution.analysis.rank_test import mann_whitney, wilcoxon

RESAMPLES = 9_999


@dataclass(frozen=True)
class Comparison:
    """`first` less `second`. Whatever the replicates are too few or too alike to give is NaN."""

    first: str
    second: str
    sizes: tuple[int, int]
    difference: float  # of the means
    interval: tuple[float, float] = (nan, nan)
    hedges_g: float = nan
    superiority: float = nan  # Vargha and Delaney's A: the chance that a replicate of `first` is higher, ties halved
    t: float = nan
    t_p: float = nan
    u: float = nan
    u_p: float = nan
    holm_p: float = nan  # `u_p`, corrected for every comparison that was tested
    first_is_higher: bool = False  # by the ranks
    paired: bool = False  # then `t` is the paired one, `u` is Wilcoxon's W, and A is the share of pairs won

    @property
    def tested(self) -> bool:
        return min(self.sizes) >= FEWEST_REPLICATES

    @property
    def least_p(self) -> float:
        return least_p(self.sizes, self.paired)


def bootstrap_interval(sample: ArrayLike, less: ArrayLike | None = None) -> tuple[float, float]:
    """The percentile interval of a mean, or of the difference between two independent means. It is repeatable."""
    samples = [np.asarray(each, float) for each in (sample, less) if each is not None]
    if min(map(len, samples)) < FEWEST_REPLICATES:
        return nan, nan

    def statistic(first: Floats, *second: Floats, axis: int) -> Floats:
        return first.mean(axis) - sum(each.mean(axis) for each in second)

    low, high = stats.bootstrap(
        samples,
        statistic,
        n_resamples=RESAMPLES,
        batch=1000,
        confidence_level=CONFIDENCE,
        method="percentile",
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return float(low), float(high)


def compare(first: str, second: str, a: Floats, b: Floats) -> Comparison:
    plain = Comparison(first, second, (len(a), len(b)), float(a.mean() - b.mean()))
    if not plain.tested:
        return plain
    u, u_p = mann_whitney(a, b)
    ranked = replace(plain, interval=bootstrap_interval(a, b), superiority=u / (len(a) * len(b)), u=u, u_p=u_p)
    ranked = replace(ranked, first_is_higher=ranked.superiority > 0.5)
    if np.ptp(a) == np.ptp(b) == 0:
        return ranked
    freedom = len(a) + len(b) - 2
    pooled = np.sqrt((a.var() * len(a) + b.var() * len(b)) / freedom)
    t, t_p = stats.ttest_ind_from_stats(a.mean(), a.std(ddof=1), len(a), b.mean(), b.std(ddof=1), len(b), False)
    return replace(ranked, hedges_g=_unbiasing(freedom) * plain.difference / pooled, t=t, t_p=t_p)


def compare_paired(first: str, second: str, a: Floats, b: Floats) -> Comparison:
    """`a` and `b` are the replicates that both treatments have, in one order. g is of the differences."""
    gaps = a - b
    plain = Comparison(first, second, (len(a), len(b)), float(gaps.mean()) if len(gaps) else nan, paired=True)
    if not plain.tested:
        return plain
    w, w_p = wilcoxon(gaps)
    wins = float(np.mean(0.5 + 0.5 * np.sign(gaps)))
    ranked = replace(plain, interval=bootstrap_interval(gaps), superiority=wins, u=w, u_p=w_p)
    ranked = replace(ranked, first_is_higher=4 * w > (n := int(np.count_nonzero(gaps))) * (n + 1))
    if np.ptp(gaps) == 0:
        return ranked
    t, t_p = stats.ttest_1samp(gaps, 0)
    return replace(ranked, hedges_g=_unbiasing(len(gaps) - 1) * plain.difference / gaps.std(ddof=1), t=t, t_p=t_p)


def _unbiasing(freedom: int) -> float:
    return special.poch((freedom - 1) / 2, 0.5) / np.sqrt(freedom / 2)


def pairs(names: Sequence[str]) -> list[tuple[str, str]]:
    """Every pair or, past MOST_FOR_ALL_PAIRS, the first against each of the others."""
    return list(combinations(names, 2)) if len(names) <= MOST_FOR_ALL_PAIRS else [(names[0], n) for n in names[1:]]


def corrected(comparisons: Sequence[Comparison]) -> list[Comparison]:
    adjusted = iter(holm([each.u_p for each in comparisons if each.tested]))
    return [replace(each, holm_p=next(adjusted)) if each.tested else each for each in comparisons]


def holm(p_values: ArrayLike) -> Floats:
    """Holm's step-down correction, in the order given."""
    p = np.asarray(p_values, float)
    order, adjusted = np.argsort(p), np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted
