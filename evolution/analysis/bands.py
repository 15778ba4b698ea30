"""Means with 95% intervals. Live plots use this, so it avoids scipy.stats, which takes a second to import."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Floats = NDArray[np.float64]
CONFIDENCE = 0.95


def mean_band(series: Floats) -> tuple[Floats, Floats]:
    """The mean of each column of (replicates, points), ignoring NaN, and half of its Student's t interval.

    Each column must have a number. With fewer than three its interval is NaN: that of two would swamp a plot.
    """
    counts, means = np.isfinite(series).sum(axis=0), np.nanmean(series, axis=0)
    freedom = np.where(counts > 2, counts - 1, np.nan)
    errors = np.sqrt(np.nansum((series - means) ** 2, axis=0) / freedom / counts)
    distinct, which = np.unique(counts, return_inverse=True)
    return means, stdtrit(distinct - 1, (1 + CONFIDENCE) / 2)[which] * errors
