"""Non-dominated fronts and crowding distances (Deb et al. 2002). Every objective is maximised."""

import numpy as np

from evolution.algorithms.moment import Fitness, Indices


def front_ranks(objectives: Fitness) -> Indices:
    """For each row: 0 if no other dominates it, 1 if only those do, and so on."""
    no_worse = np.ones((len(objectives),) * 2, bool)
    for column in objectives.T:
        no_worse &= column[:, None] >= column
    dominates = no_worse & ~no_worse.T
    betters, ranks, rank = dominates.sum(axis=0), np.empty(len(objectives), np.intp), 0
    while len(front := np.flatnonzero(betters == 0)):
        ranks[front], betters[front], rank = rank, -1, rank + 1
        betters -= dominates[front].sum(axis=0)
    return ranks


def crowding(objectives: Fitness, ranks: Indices) -> Fitness:
    """The gap between each row's neighbours in its front, as a share of the front's span, summed over objectives."""
    distances = np.zeros(len(objectives))
    sizes = np.bincount(ranks)
    lasts = sizes.cumsum() - 1
    firsts = lasts - sizes + 1
    for column in objectives.T:
        order = np.lexsort((column, ranks))
        values = column[order]
        spans = (values[lasts] - values[firsts]).repeat(sizes)
        gaps = (np.roll(values, -1) - np.roll(values, 1)) / np.where(spans > 0, spans, np.inf)
        gaps[firsts] = gaps[lasts] = np.inf
        distances[order] += gaps
    return distances
