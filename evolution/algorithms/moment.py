"""Where a run is, and the only source of its randomness."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from evolution.algorithms.grid import Grid
from sim.cases import Case
from sim.networks.shapes import Genomes

Fitness = NDArray[np.float64]
Indices = NDArray[np.intp]
Combining = Literal["mean", "worst-weighted", "linear"]


@dataclass(frozen=True)
class Scored:
    """A generation that has ended."""

    genomes: Genomes
    cases: list[Case]
    fitness: Fitness  # (individuals, cases)


@dataclass(frozen=True)
class Moment:
    seed: int
    replicate: int
    generation: int  # the first is 1
    horizon: int  # the generations over which schedules are spread
    combining: Combining = "mean"
    memories: dict[str, dict[str, Any]] = field(default_factory=dict)  # what plug-ins keep, by their place
    look_back: Callable[[], Scored] | None = None
    grid: Grid | None = None  # of an algorithm that keeps a map

    @property
    def previous(self) -> Scored | None:
        """For a plug-in's schedule: the last generation, or None in a run's first."""
        return self.look_back() if self.look_back else None

    @property
    def memory(self) -> dict[str, Any]:
        """For a plug-in's schedule: its own, which checkpoints keep."""
        return self.memory_of("cases")

    def memory_of(self, place: str) -> dict[str, Any]:
        return self.memories.setdefault(place, {})

    @property
    def progress(self) -> float:
        """0 in the first generation, and 1 from the horizon on."""
        return min(1.0, (self.generation - 1) / max(1, self.horizon - 1))

    def rng(self, purpose: str, generation: int | None = None) -> np.random.Generator:
        """A new stream, the same whenever it is asked for. `generation` defaults to this one."""
        key = (self.replicate, crc32(purpose.encode()), self.generation if generation is None else generation)
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))

    def combine(self, fitness: Fitness) -> Fitness:
        """One score for each row of (individuals, cases)."""
        if self.combining == "mean":
            return fitness.sum(axis=1) / fitness.shape[1]
        return np.einsum("ij,j->i", np.sort(fitness), _worst_first_weights(self.combining, fitness.shape[1]))


@cache
def _worst_first_weights(combining: Combining, cases: int) -> Fitness:
    ranks = np.arange(1.0, cases + 1)
    weights = 1 / ranks if combining == "worst-weighted" else ranks[::-1]
    return weights / weights.sum()
