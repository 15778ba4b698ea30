"""Choosing parents. All of a generation's selection events happen at once, one to a row."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evolution.algorithms.moment import Fitness, Indices
from sim.networks.shapes import Weights
from sim.pluggable import Pluggable
from sim.settings import PAPER, Part, Source, setting

MAX_POOL_MEMBERS = 2_000_000  # population x pool size


@dataclass(frozen=True)
class Candidates:
    """A scored population. Higher is better."""

    genomes: Weights  # (individuals, genes)
    fitness: Fitness  # (individuals, cases)
    combined: Fitness  # (individuals,)
    memory: dict[str, Any] = field(default_factory=dict)  # a plug-in's own, which checkpoints keep


@dataclass(frozen=True)
class Selected:
    """What selection did."""

    parents: Indices  # (events,)

    def metrics(self) -> dict[str, float]:
        return {}

    def deciding(self) -> Indices | None:
        """The case that decided each event that one did, if cases play separate parts."""
        return None


class Selection(Pluggable, Part):
    """How parents are chosen."""

    def check(self, population: int) -> None:
        """Raise ValueError if this cannot select from so many."""

    def select(self, candidates: Candidates, events: int, rng: np.random.Generator) -> Selected:
        raise NotImplementedError


def pool_setting(default: int, source: Source) -> int:
    help = "How many compete to be each parent. 0 means everyone."
    return setting(default, ge=0, le=5_000, source=source, label="Pool size", help=help)


class Pooled(Selection):
    """Each parent wins a contest within a pool of its own."""

    pool: int = pool_setting(5, PAPER)

    def check(self, population: int) -> None:
        if self.pool > population:
            raise ValueError(f"pool is {self.pool}, but must be at most the population, {population}.")
        if (self.pool or population) * population > MAX_POOL_MEMBERS:
            most = MAX_POOL_MEMBERS // population
            raise ValueError(f"pool is {self.pool}, but must be from 1 to {most} in a population of {population}.")

    def draw_pools(self, population: int, events: int, rng: np.random.Generator) -> Indices:
        """(events, pool), each row drawn without replacement and in random order."""
        size = self.pool or population
        if size * size > population:
            return shuffled(events, population, rng)[:, :size]
        # In a small pool a repeat is unlikely, so it is quicker to discard the rows that have one.
        pools = np.empty((0, size), np.intp)
        while len(pools) < events:
            drawn = rng.integers(population, size=(2 * events, size))
            ordered = np.sort(drawn, axis=1)
            pools = np.concatenate([pools, drawn[(ordered[:, 1:] != ordered[:, :-1]).all(axis=1)]])
        return pools[:events]


class Tournament(Pooled, kind="tournament", title="Tournament"):
    """The best combined score in the pool wins."""

    def select(self, candidates: Candidates, events: int, rng: np.random.Generator) -> Selected:
        pools = self.draw_pools(len(candidates.combined), events, rng)
        return Selected(pools[np.arange(events), candidates.combined[pools].argmax(axis=1)])


def shuffled(rows: int, length: int, rng: np.random.Generator) -> Indices:
    """A different permutation in each row."""
    return rng.permuted(np.broadcast_to(np.arange(length), (rows, length)), axis=1)
