"""Mann and Whitney's test and Wilcoxon's, exactly: over every way to deal the values, or their signs, ties and all."""

from functools import lru_cache

import numpy as np
from scipy import stats

from evolution.analysis.bands import Floats

MOST_WORK = 20_000  # the smaller sample's size times the pooled size, which 100 a side just reach
MOST_PAIRS = 100


def mann_whitney(a: Floats, b: Floats) -> tuple[float, float]:
    """U of `a`, and its two-sided p. Past MOST_WORK the normal approximation reaches any p that could matter."""
    ranks = (2 * stats.rankdata(np.r_[a, b])).astype(int)  # doubled, as tied ones end in a half
    u, size = ranks[: len(a)].sum() / 2 - len(a) * (len(a) + 1) / 2, min(len(a), len(b))
    if size * len(ranks) > MOST_WORK:
        return u, float(stats.mannwhitneyu(a, b).pvalue) if np.ptp(ranks) else 1.0
    unit = 1 if (ranks % 2).any() else 2
    chances = _rank_sums(tuple(np.sort(ranks // unit).tolist()), size)
    found = (ranks[:size] if len(a) == size else ranks[-size:]).sum() // unit
    return u, min(1.0, 2 * float(min(chances[: found + 1].sum(), chances[found:].sum())))


@lru_cache(maxsize=32)
def _rank_sums(ranks: tuple[int, ...], size: int) -> Floats:
    """The chance of each sum of `size` of the rising `ranks`."""
    ways, totals = np.zeros((size + 1, sum(ranks[-size:]) + 1)), np.cumsum((0, *ranks))
    ways[0, 0] = 1
    for seen, rank in enumerate(ranks):
        for taken in range(min(seen, size - 1), max(0, size - len(ranks) + seen) - 1, -1):
            low, high = totals[taken], totals[seen] - totals[seen - taken] + 1
            ways[taken + 1, low + rank : high + rank] += ways[taken, low:high]
    return ways[size] / ways[size].sum()


def wilcoxon(differences: Floats) -> tuple[float, float]:
    """The sum of the positive differences' ranks, and its two-sided p. Zeros drop out."""
    differences = differences[differences != 0]
    ranks = (2 * stats.rankdata(np.abs(differences))).astype(int)
    found = int(ranks[differences > 0].sum())
    if len(ranks) > MOST_PAIRS:
        return found / 2, float(stats.wilcoxon(differences, method="approx").pvalue)
    chances = np.ones(1)
    for rank in ranks:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return found / 2, min(1.0, 2 * float(min(chances[: found + 1].sum(), chances[found:].sum())))
