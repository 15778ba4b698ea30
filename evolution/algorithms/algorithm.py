"""What every algorithm offers. An algorithm sees genomes and scores, and never a task."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from evolution.algorithms.grid import Grid
from evolution.algorithms.moment import Indices, Moment
from evolution.algorithms.state import State
from sim.networks.shapes import Genome, Genomes, Layered, Network, Weights
from sim.pluggable import Pluggable
from sim.results import Scores
from sim.settings import EVOYARD, Part, Source, setting
from sim.task import Task

MAX_POPULATION = 5_000

Asking = Generator[Genomes, Scores, dict[str, float] | None]  # genomes go out, and their scores on the cases come back


@dataclass(frozen=True)
class Shape:
    """A network, fitted to so many sensors and actuators."""

    network: Network
    inputs: int
    outputs: int

    @property
    def genes(self) -> int:
        """0 if the number varies."""
        return self.network.genes(self.inputs, self.outputs) if isinstance(self.network, Layered) else 0


def population_setting(default: int, source: Source, least: int = 2, most: int = MAX_POPULATION) -> int:
    return setting(default, ge=least, le=most, source=source, help="The individuals in each generation.")


class Algorithm(Pluggable, Part):
    """How a population changes from one generation to the next."""

    evolves: ClassVar[type[Network]] = Layered
    generational: ClassVar[bool] = False  # a step scores one batch, and leaves those genomes as the population
    breeds: ClassVar[bool] = False  # individuals have parents, which each step leaves in `state.descent`
    keeps_scores: ClassVar[bool] = False  # from one generation to the next, so its cases must never change
    normalises: ClassVar[bool] = False  # whether its sensors are normalised, unless the encoding says otherwise
    state_type: ClassVar[type[State]] = State
    unshared = ("crossover", "elites", "learning_rate", "mutation_rate")

    population: int = population_setting(30, EVOYARD)

    @property
    def evaluations(self) -> int:
        """How many genomes one generation scores."""
        return self.population

    @property
    def founders(self) -> int:
        """How many genomes `begin` takes."""
        return self.population

    def check(self, genes: int) -> None:
        """Raise ValueError if this cannot evolve genomes of that length."""

    def grid(self, task: Task) -> Grid | None:
        """The map that it keeps, if any. Raises ValueError if that does not fit the task."""
        return None

    def begin(self, founders: Genomes, shape: Shape, now: Moment) -> State:
        return self.state_type(genomes=np.array(founders, np.float32))

    def continues(self, other: "Algorithm") -> bool:
        """Whether this can carry on from the other's state."""
        return (self.kind, self.population) == (other.kind, other.population)

    def step(self, state: Any, now: Moment) -> Asking:
        """Run one generation on `state`, in place: `scores = yield genomes`, as often as it needs.

        It leaves the population in `state.genomes` and its scores in `state.fitness`, and may return its own metrics.
        """
        raise NotImplementedError

    def forget_scores(self, state: Any) -> None:
        """Fitness is about to change its meaning, so drop whatever compares new scores with old."""

    def genomes(self, state: Any, now: Moment) -> Genomes:
        """The latest population, in the order of `state.fitness`."""
        return state.genomes

    def points(self, state: Any, now: Moment) -> Weights:
        """The latest population as rows of numbers, between which distances are measured."""
        return np.asarray(self.genomes(state, now))

    def favourites(self, state: Any, now: Moment, count: int) -> list[Genome]:
        """The genomes most likely to do well on unseen cases, likeliest first."""
        genomes = self.genomes(state, now)
        return [genomes[i] for i in self.ranked(state, now)[:count]]

    def ranked(self, state: Any, now: Moment) -> Indices:
        """The population's members, best first."""
        return np.argsort(-now.combine(state.fitness), kind="stable")

    def pack(self, state: Any) -> dict[str, Any]:
        """`state` as arrays and JSON values."""
        return state.saved()

    def unpack(self, packed: dict[str, Any], shape: Shape, genes: int) -> State:
        """Raises ValueError if it does not fit."""
        sizes = {"population": self.population, "parents": 2 * self.population, "genes": genes}
        return self.state_type.restored(packed, sizes)
