"""NSGA-II, which keeps the trade-offs between several objectives."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from evolution.algorithms.algorithm import Algorithm, Asking, Shape, population_setting
from evolution.algorithms.descent import NOBODY, Descent
from evolution.algorithms.moment import Indices, Moment
from evolution.algorithms.optimisers.genetic import mutated_loci
from evolution.algorithms.pareto import crowding, front_ranks
from evolution.algorithms.state import State, array, sometimes
from sim.networks.shapes import Genomes, Weights
from sim.settings import EVOYARD, setting

MAX_SORTED = 2_000  # twice as many are all compared with each other
DRAWS = 2**16  # a gene's crossover is one of so many, evenly spaced in probability


@dataclass
class FrontState(State):
    """The population is in order of front, and within a front from the least crowded."""

    ranks: Any = array("population")
    crowding: Any = array("population")
    objectives: Any = sometimes("population", "any", "any")  # (individuals, cases, objectives), if there are several
    founders: Any = sometimes("parents", "genes")


class Nsga2(Algorithm, kind="nsga2", title="NSGA-II"):
    """Keeps the best trade-offs between objectives, which are parted by semicolons (Deb et al. 2002).

    Parents meet each generation's cases again, beside their children.
    """

    breeds = True
    state_type = FrontState

    population: int = population_setting(50, EVOYARD, most=MAX_SORTED)
    crossover: float = setting(
        0.9, ge=0, le=1, source=EVOYARD, advanced=True, help="The chance that a child has two parents, and not one."
    )
    closeness: float = setting(
        15.0,
        ge=1,
        le=1_000,
        source=EVOYARD,
        advanced=True,
        help="The index of simulated binary crossover. The higher it is, the nearer a gene stays to one parent's.",
    )
    mutations: float = setting(
        20.0, ge=0, le=1e6, source=EVOYARD, unit="genes", help="How many of a child's genes mutate, on average."
    )
    mutation_size: float = setting(
        0.2, gt=0, le=100, source=EVOYARD, advanced=True, help="The standard deviation of a mutation."
    )

    @property
    def evaluations(self) -> int:
        return 2 * self.population

    @property
    def founders(self) -> int:
        return 2 * self.population

    def begin(self, founders: Genomes, shape: Shape, now: Moment) -> State:
        return FrontState(founders=np.array(founders, np.float32))

    def step(self, state: FrontState, now: Moment) -> Asking:
        former, size = state.genomes, self.population
        if former is None:
            rivals, state.founders = state.founders, None
        else:
            children, parents = self._breed(state, now.rng("variation"))
            rivals = np.concatenate([former, children])
        scores = yield rivals
        each = scores.fitness[..., None] if scores.objectives is None else scores.objectives
        objectives = np.column_stack([now.combine(each[..., index]) for index in range(each.shape[2])])
        ranks = front_ranks(objectives)
        distances = crowding(objectives, ranks)
        kept = np.lexsort((-distances, ranks))[:size]
        state.genomes, state.fitness = rivals[kept], scores.fitness[kept]
        state.ranks, state.crowding = ranks[kept].astype(np.int32), distances[kept]
        state.objectives = None if scores.objectives is None else scores.objectives[kept]
        combined = now.combine(scores.fitness)
        if former is None:
            state.descent = Descent.of_founders(combined, kept)
        else:
            state.descent = Descent(size, parents, combined[size:], kept, former)
        return {"front_size": float(np.count_nonzero(state.ranks == 0))}

    def choose_parents(self, state: FrontState, count: int, rng: np.random.Generator) -> Indices:
        """Each is the better of two different members: by front, then by crowding, then by chance."""
        one = rng.integers(self.population, size=count)
        other = (one + rng.integers(1, self.population, count)) % self.population
        ranks, room = state.ranks, state.crowding
        return np.where(
            np.where(ranks[one] == ranks[other], room[one] >= room[other], ranks[one] < ranks[other]), one, other
        )

    def _breed(self, state: FrontState, rng: np.random.Generator) -> tuple[Weights, Indices]:
        count, genes = state.genomes.shape
        parents = self.choose_parents(state, 2 * count, rng).reshape(count, 2)
        crossed = rng.random(count) < self.crossover
        children = state.genomes[parents[:, 0]]
        pulls = _pulls(self.closeness)[rng.integers(DRAWS, size=(count, genes), dtype=np.uint16)]
        pulls *= crossed[:, None]
        children += pulls * (state.genomes[parents[:, 1]] - children)
        loci = mutated_loci(children.size, min(1.0, self.mutations / genes), rng)
        children.reshape(-1)[loci] += self.mutation_size * rng.standard_normal(len(loci), np.float32)
        parents[~crossed, 1] = NOBODY
        return children, parents


@lru_cache(maxsize=8)
def _pulls(closeness: float) -> Weights:
    """How far a gene moves toward the mate's: half stay, and the rest land near one parent's or the other's."""
    chances = (np.arange(DRAWS // 4) + 0.5) / (DRAWS // 4)
    spreads = np.where(chances < 0.5, 2 * chances, 0.5 / (1 - chances)) ** (1 / (closeness + 1))
    return np.concatenate([np.zeros(DRAWS // 2), (1 - spreads) / 2, (1 + spreads) / 2], dtype=np.float32)
