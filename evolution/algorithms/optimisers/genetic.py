"""The generational genetic algorithm of Moore and Stanton 2018."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evolution.algorithms.algorithm import Algorithm, Asking, population_setting
from evolution.algorithms.descent import NOBODY, Descent
from evolution.algorithms.lexicase import FuzzyLexicase
from evolution.algorithms.moment import Fitness, Indices, Moment
from evolution.algorithms.selection import Candidates, Selected, Selection
from evolution.algorithms.state import State, array, sometimes, unsaved
from sim.errors import UserError
from sim.networks.shapes import Weights
from sim.settings import AUTHORS, PAPER, setting


@dataclass
class GeneticState(State):
    parents: Any = array("parents")  # of the next generation
    objectives: Any = sometimes("population", "any", "any")  # (individuals, cases, objectives), if there are several
    selected: Any = unsaved()

    @property
    def trials(self) -> Fitness:
        """What selection looks at: a column for each case, or for each objective on each case."""
        return self.fitness if self.objectives is None else self.objectives.reshape(len(self.objectives), -1)


class Genetic(Algorithm, kind="ga", title="Genetic algorithm"):
    """Each generation is bred from the last, by one-point crossover and Gaussian mutation (Moore and Stanton 2018)."""

    breeds = generational = True
    state_type = GeneticState

    population: int = population_setting(50, PAPER)
    selection: Selection = setting(FuzzyLexicase(), source=PAPER, help="How parents are chosen.")
    crossover: float = setting(
        1.0, ge=0, le=1, source=AUTHORS, advanced=True, help="The chance that a child has two parents, and not one."
    )
    mutations: float = setting(
        2.0, ge=0, le=1e6, source=PAPER, unit="genes", help="How many of a child's genes mutate, on average."
    )
    mutation_size: float = setting(
        1.0, gt=0, le=100, source=AUTHORS, advanced=True, help="The standard deviation of a mutation."
    )
    elites: int = setting(
        0, ge=0, le=5_000, source=AUTHORS, advanced=True, help="How many of the best pass on unchanged."
    )

    def check(self, genes: int) -> None:
        self.selection.check(self.population)
        if self.elites >= self.population:
            raise ValueError(f"elites is {self.elites}, but must be below the population, {self.population}.")

    def step(self, state: GeneticState, now: Moment) -> Asking:
        former, size = state.genomes, self.population
        if state.parents is not None:
            state.genomes, couples, elites = self._breed(state, now)
        scores = yield state.genomes
        state.fitness, state.objectives = scores.fitness, scores.objectives
        if state.parents is None:
            state.descent = Descent.of_founders(now.combine(state.fitness))
        else:
            members = np.concatenate([np.arange(size, size + len(couples)), elites])
            state.descent = Descent(size, couples, now.combine(state.fitness)[: len(couples)], members, former)
        state.selected = selected = self.select(state, now)
        state.parents = parents = np.asarray(selected.parents, np.int32)
        if parents.shape != (2 * self.population,) or parents.min() < 0 or parents.max() >= self.population:
            raise UserError(
                f'The selection "{self.selection.kind}" must give {2 * self.population} parents, each numbered from 0 '
                f"to {self.population - 1}."
            )
        return selected.metrics()

    def select(self, state: GeneticState, now: Moment) -> Selected:
        """Events 2i and 2i + 1 choose the parents of the next generation's child i."""
        candidates = Candidates(state.genomes, state.trials, now.combine(state.fitness), now.memory_of("selection"))
        return self.selection.select(candidates, 2 * self.population, now.rng("selection"))

    def _breed(self, state: GeneticState, now: Moment) -> tuple[Weights, Indices, Indices]:
        """The next generation, the parents of its children, and the elites that follow those."""
        rng, genomes = now.rng("variation"), state.genomes
        count, genes = genomes.shape
        cuts = np.where(rng.random(count) < self.crossover, rng.integers(1, max(2, genes), count), genes)
        children = genomes[state.parents[0::2]]
        np.copyto(children, genomes[state.parents[1::2]], where=np.arange(genes) >= cuts[:, None])
        loci = mutated_loci(children.size, min(1.0, self.mutations / genes), rng)
        children.reshape(-1)[loci] += self.mutation_size * rng.standard_normal(len(loci), np.float32)
        elites = self.ranked(state, now)[: self.elites] if self.elites else np.zeros(0, np.intp)
        children[count - self.elites :] = genomes[elites]
        couples = state.parents.reshape(count, 2)
        couples = np.where(2 * cuts[:, None] >= genes, couples, couples[:, ::-1])
        couples[cuts >= genes, 1] = NOBODY
        return children, couples[: count - self.elites], elites


def mutated_loci(loci: int, chance: float, rng: np.random.Generator) -> Indices:
    """The same as a draw for every locus, at the cost of only those that mutate."""
    return rng.choice(loci, rng.binomial(loci, chance), replace=False, shuffle=False)
