"""What every algorithm offers. An algorithm sees genomes and scores, and never a task."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from evolution.algorithms.moment import Fitness, Moment
from sim.networks.shapes import Genome, Genomes, Layered, Network, Weights
from sim.settings import Part, Source, setting

MAX_POPULATION = 5_000

State = dict[str, Any]  # always has "fitness", the latest population's (individuals, cases) scores, after a step
Score = Callable[[Genomes], Fitness]  # scores genomes on this generation's cases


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


def population_setting(default: int, source: Source, least: int = 2) -> int:
    return setting(default, ge=least, le=MAX_POPULATION, source=source, help="The individuals in each generation.")


class Algorithm(Part):
    """How a population changes from one generation to the next."""

    evolves: ClassVar[type[Network]] = Layered
    generational: ClassVar[bool] = False  # a step scores one batch, and leaves those genomes as the population
    population: int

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

    def begin(self, founders: Genomes, shape: Shape, now: Moment) -> State:
        return {"genomes": np.array(founders, np.float32)}

    def continues(self, other: "Algorithm") -> bool:
        """Whether this can carry on from the other's state."""
        return (self.kind, self.population) == (other.kind, other.population)

    def step(self, state: State, now: Moment, score: Score) -> dict[str, float]:
        """Run one generation on `state`, in place, and return any metrics of its own."""
        raise NotImplementedError

    def forget_scores(self, state: State) -> None:
        """Fitness is about to change its meaning, so drop whatever compares new scores with old."""

    def genomes(self, state: State, now: Moment) -> Genomes:
        """The latest population, in the order of `state["fitness"]`."""
        return state["genomes"]

    def points(self, state: State, now: Moment) -> Weights:
        """The latest population as rows of numbers, between which distances are measured."""
        return np.asarray(self.genomes(state, now))

    def favourites(self, state: State, now: Moment, count: int) -> list[Genome]:
        """The genomes most likely to do well on unseen cases, likeliest first."""
        genomes = self.genomes(state, now)
        return [genomes[i] for i in np.argsort(-now.combine(state["fitness"]), kind="stable")[:count]]

    def pack(self, state: State) -> State:
        """`state` as arrays and JSON values."""
        return state

    def unpack(self, packed: State, shape: Shape) -> State:
        return packed
