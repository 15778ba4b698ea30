"""Lexicase selection: a pool is thinned one case at a time, in random order, until one is left."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from evolution.algorithms.moment import Fitness, Indices
from evolution.algorithms.selection import Candidates, Pooled, Selected, shuffled
from evolution.algorithms.tiebreaks import RandomTiebreak, Tiebreak
from sim.errors import UserError
from sim.settings import EVOYARD, PAPER, setting

Mask = NDArray[np.bool_]
ROUNDING = 1e-12  # relative; a score exactly on the edge of the band is inside it


@dataclass(frozen=True)
class Thinned(Selected):
    """Every step of every event."""

    pools: Indices  # (events, pool) individuals
    orders: Indices  # (events, cases) the case looked at in each step
    floors: Fitness  # (events, cases) the lowest score that survived each step; NaN once the event was decided
    survived: Indices  # (events, pool) the step that removed each member; for those left, a step never reached
    tied: Mask  # (events, pool) who was left at the end

    def metrics(self) -> dict[str, float]:
        left = self.tied.sum(axis=1)
        depth = int(np.count_nonzero(~np.isnan(self.floors))) / len(left)
        return {"tiebreaks": float(left[left > 1].sum()), "selection_depth": depth}

    def deciding(self) -> Indices:
        depths = np.count_nonzero(~np.isnan(self.floors), axis=1)
        events = np.flatnonzero((depths > 0) & (self.tied.sum(axis=1) == 1))
        return self.orders[events, depths[events] - 1]


class Thinning(Pooled):
    """The kinds of lexicase selection differ only in how far below the best a score may be."""

    tiebreak: Tiebreak = setting(RandomTiebreak(), source=PAPER, help="Who wins if several are left after every case.")
    shuffle: Literal["each selection", "each generation"] = setting(
        "each selection",
        source=PAPER,
        advanced=True,
        help="How often the order of cases is drawn. The authors' code draws it once a generation.",
    )

    def floor(self, scores: Fitness, cases: Indices, fitness: Fitness) -> Fitness:
        """The lowest score that survives in each event.

        `scores` is (pool, events), with NaN for those already out; `cases` is each event's column of `fitness`.
        """
        raise NotImplementedError

    def select(self, candidates: Candidates, events: int, rng: np.random.Generator) -> Thinned:
        fitness = candidates.fitness
        population, cases = fitness.shape
        pools = self.draw_pools(population, events, rng)
        orders = np.broadcast_to(
            shuffled(events if self.shuffle == "each selection" else 1, cases, rng), (events, cases)
        )
        members = np.ascontiguousarray(pools.T)  # NumPy reduces far faster across long rows than along short ones
        cells, left = members * cases, np.ones(members.shape, bool)
        survived = np.zeros(members.shape, np.intp)
        floors = np.full((events, cases), np.nan)
        for step, case in enumerate(orders.T):
            scores = np.where(left, fitness.take(cells + case), np.nan)
            floors[:, step] = floor = self.floor(scores, case, fitness)
            left = scores >= floor - ROUNDING * np.abs(floor)
            survived += left
            if np.count_nonzero(left) == events:
                break
        # An event is decided at the step that removes its runner-up.
        runner_up = np.sort(survived, axis=0)[-2] if len(members) > 1 else np.full(events, -1)
        floors[np.arange(cases) > runner_up[:, None]] = np.nan
        # Pools are in random order, so the first of equal merit is a fair draw.
        merit = np.asarray(self.tiebreak.merit(candidates))
        if merit.shape != (population,):
            raise UserError(
                f'The tiebreak "{self.tiebreak.kind}" must give {population} numbers, one for each individual.'
            )
        winners = np.where(left, merit[members], -np.inf).argmax(axis=0)
        return Thinned(pools[np.arange(events), winners], pools, orders, floors, survived.T, left.T)


class FuzzyLexicase(Thinning, kind="lexicase", title="Lexicase"):
    """Lexicase selection in which near-best scores count as ties (Moore and Stanton 2018, Algorithm 1)."""

    fuzz: float = setting(
        1.1,
        ge=1,
        le=100,
        source=PAPER,
        label="Fuzz factor",
        help="Scores within this factor of the best are tied. 1 means exact ties only.",
    )

    def floor(self, scores: Fitness, cases: Indices, fitness: Fitness) -> Fitness:
        best = np.fmax.reduce(scores)
        return best - (self.fuzz - 1) * np.abs(best)


class EpsilonLexicase(Thinning, kind="epsilon-lexicase", title="Epsilon-lexicase"):
    """Scores within a case's median absolute deviation of the best count as ties (La Cava et al. 2019)."""

    variant: Literal["static", "semi-dynamic", "dynamic"] = setting(
        "semi-dynamic",
        source=EVOYARD,
        help="static takes the best score and epsilon from the population, semi-dynamic takes the best from those "
        "still in the pool, and dynamic takes both from them.",
    )

    def floor(self, scores: Fitness, cases: Indices, fitness: Fitness) -> Fitness:
        best = np.fmax.reduce(scores)
        if self.variant == "dynamic":
            return best - _deviation(scores)
        used, column = np.unique(cases, return_inverse=True)
        epsilon = _deviation(fitness[:, used])[column]
        if self.variant == "semi-dynamic":
            return best - epsilon
        floor = fitness.max(axis=0)[cases] - epsilon
        # A case that nobody in the pool passes removes nobody.
        return np.where(best >= floor - ROUNDING * np.abs(floor), floor, np.fmin.reduce(scores))


def _deviation(scores: Fitness) -> Fitness:
    """The median absolute deviation of each column, ignoring NaN."""
    count, columns = np.count_nonzero(~np.isnan(scores), axis=0), np.arange(scores.shape[1])

    def median(values: Fitness) -> Fitness:  # many times quicker than np.nanmedian
        ordered = np.sort(values, axis=0)
        return (ordered[(count - 1) // 2, columns] + ordered[count // 2, columns]) / 2

    return median(np.abs(scores - median(scores)))
