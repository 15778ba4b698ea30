"""Who wins when lexicase selection runs out of cases."""

import numpy as np

from evolution.algorithms.diversity import mean_distances
from evolution.algorithms.moment import Fitness
from evolution.algorithms.selection import Candidates
from sim.pluggable import Pluggable
from sim.settings import Part


class Tiebreak(Pluggable, Part):
    """How a tie is settled."""

    def merit(self, candidates: Candidates) -> Fitness:
        """A number for each individual. The highest among the tied wins, and chance settles what is left."""
        raise NotImplementedError


class RandomTiebreak(Tiebreak, kind="random", title="Random"):
    """Each of the tied is equally likely (Moore and Stanton 2018)."""

    def merit(self, candidates: Candidates) -> Fitness:
        return np.zeros(len(candidates.fitness))


class BestMean(Tiebreak, kind="best-mean", title="Best mean"):
    """The best mean over this generation's cases wins."""

    def merit(self, candidates: Candidates) -> Fitness:
        return candidates.fitness.mean(axis=1)


class MostDistant(Tiebreak, kind="most-distant", title="Most distant genome"):
    """The genome that is farthest, on average, from the rest of the population wins."""

    def merit(self, candidates: Candidates) -> Fitness:
        return mean_distances(candidates.genomes)[0]
