"""NEAT as one of Evoyard's algorithms."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evolution.algorithms.algorithm import Algorithm, Asking, Shape
from evolution.algorithms.descent import NOBODY, Descent
from evolution.algorithms.moment import Moment
from evolution.algorithms.optimisers.neat.settings import NeatSettings
from evolution.algorithms.state import State, unsaved
from sim.networks.shapes import Genomes, Weights


@dataclass
class NeatState(State):
    version = 2

    genomes: Any = unsaved()
    population: Any = unsaved()  # a `NeatPopulation`, which packs itself
    forget: bool = False  # whether fitness has changed its meaning since the last generation

    @classmethod
    def upgraded(cls, saved: dict[str, Any], version: int) -> dict[str, Any]:
        """Version 1 had no responses, and no activations but the network's."""
        if version != 1:
            return super().upgraded(saved, version)
        return saved | {"responses": np.ones(len(saved["nodes"])), "activations": np.full(len(saved["nodes"]), -1)}


class Neat(NeatSettings, kind="neat", title="NEAT"):
    """Evolves a network's shape with its weights, in species (Stanley and Miikkulainen 2002)."""

    breeds = True
    state_type = NeatState

    def continues(self, other: Algorithm) -> bool:
        """More species than there is now room for could not each be given their least size."""
        return super().continues(other) and isinstance(other, Neat) and self.species_limit >= other.species_limit

    def begin(self, founders: Genomes, shape: Shape, now: Moment) -> State:
        from evolution.algorithms.optimisers.neat.population import NeatPopulation

        return NeatState(population=NeatPopulation.found(self, shape, founders, now))

    def step(self, state: NeatState, now: Moment) -> Asking:
        numbers, former, ancestors = {}, [], {}
        if state.fitness is not None:
            numbers, former = {key: i for i, key in enumerate(state.population.members)}, state.population.graphs
            ancestors = state.population.reproduce(now.combine(state.fitness), now)
        if state.forget:  # after reproducing, which would otherwise note an old score
            state.population.reset_stagnation(now)
            state.forget = False
        state.fitness = (yield state.population.graphs).fitness
        keys = list(state.population.members)
        new = [place for place, key in enumerate(keys) if key not in numbers]
        parents = [[numbers[key] for key in ancestors.get(keys[place], ())] or [NOBODY, NOBODY] for place in new]
        numbers |= {keys[place]: number for number, place in enumerate(new, len(former))}
        members, born = np.array([numbers[key] for key in keys]), now.combine(state.fitness)[new]
        state.descent = Descent(len(former), np.array(parents, np.intp).reshape(-1, 2), born, members, former)
        return state.population.metrics()

    def forget_scores(self, state: NeatState) -> None:
        state.forget = True

    def genomes(self, state: NeatState, now: Moment) -> Genomes:
        return state.population.graphs

    def points(self, state: NeatState, now: Moment) -> Weights:
        return state.population.points()

    def pack(self, state: NeatState) -> dict[str, Any]:
        return state.saved() | state.population.pack()

    def unpack(self, packed: dict[str, Any], shape: Shape, genes: int) -> State:
        from evolution.algorithms.optimisers.neat.population import PACKED, NeatPopulation

        state = super().unpack({name: value for name, value in packed.items() if name not in PACKED}, shape, genes)
        assert isinstance(state, NeatState)
        state.population = NeatPopulation.unpack(self, shape, packed)
        return state
