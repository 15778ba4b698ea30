"""What a run checks of whatever plug-ins give it, so that their mistakes are named."""

from collections.abc import Collection
from typing import Any

import numpy as np

from evolution.algorithms.algorithm import Algorithm
from evolution.algorithms.state import State
from evolution.metrics import Metrics
from evolution.runs import checkpoints
from sim.errors import UserError
from sim.networks.shapes import Layered

RUNS_OWN = ("generation", "seconds", "episodes", "steps", "best_fitness", "mean_fitness", "diverged", "stage")


def checked_metrics(given: Metrics, taken: Collection[str], giver: str) -> Metrics:
    for name in given:
        if name in taken or name in RUNS_OWN:
            raise UserError(f'{giver} gives "{name}", but that name is already taken.')
    return {name: float(value) for name, value in given.items()}


def settle_state(algorithm: Algorithm, state: State, cases: int) -> None:
    rows = len(state.fitness) if algorithm.keeps_scores else algorithm.population
    if np.shape(state.fitness) != (rows, cases):
        raise UserError(
            f'The algorithm "{algorithm.kind}" must leave state.fitness with a row for each of its population, '
            f"{algorithm.population}, and a column for each case."
        )
    if algorithm.keeps_scores:
        return  # its columns are views of its archive
    if algorithm.evolves is Layered and state.genomes is not None:
        state.genomes = np.asarray(state.genomes, np.float32)
    vars(state).update(checkpoints.as_restored(state.saved(), f'The algorithm "{algorithm.kind}"'))


def settle_memories(memories: dict[str, dict[str, Any]]) -> None:
    for place, memory in memories.items():
        if memory:
            kept = dict(sorted((str(name), value) for name, value in memory.items()))
            memories[place] = checkpoints.as_restored(kept, f"The plug-in for {place}")
