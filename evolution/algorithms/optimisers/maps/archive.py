"""The best individual so far in each cell of a grid."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evolution.algorithms.moment import Fitness, Indices
from evolution.algorithms.state import State, array, sometimes, unsaved

EMPTY = -1
COLUMNS = ("genomes", "fitness", "combined", "behaviours", "cells", "found")


@dataclass
class ArchiveState(State):
    """The population is the elites, in the order in which their cells were first filled."""

    genomes: Any = array("any", "genes")
    fitness: Any = array("any", "any")
    combined: Any = array("any")
    behaviours: Any = array("any", "any")  # (elites, measures)
    cells: Any = array("any")
    found: Any = array("any")  # the generation in which each was born
    floor: Any = None  # the score that adds nothing to the QD-score
    stale: bool = False  # whether the scores have lost their meaning
    founders: Any = sometimes("any", "genes")
    newest: Any = unsaved()  # the latest batch
    archive: Any = unsaved()


def best_in_each(cells: Indices, scores: Fitness) -> Indices:
    """The row with the highest score in each of the cells that occur. The first wins a tie."""
    order = np.lexsort((-scores, cells))
    return order[np.diff(cells[order], prepend=EMPTY) > 0]


class Archive:
    """It has room for every cell, so that growing copies nothing. The state's columns are views of that room."""

    def __init__(self, state: ArchiveState, size: int) -> None:
        self._state, self._size, self._count = state, size, 0
        self._room: dict[str, Any] = {}
        self.slots = np.full(size, EMPTY)  # each cell's row
        if state.cells is not None and not state.stale:
            self._put(np.arange(len(state.cells)), {name: getattr(state, name) for name in COLUMNS})

    def __len__(self) -> int:
        return self._count

    def offer(self, batch: dict[str, Any], eligible: Indices) -> tuple[Indices, Indices, dict[int, Any]]:
        """Take in those of the eligible rows that fill a cell or beat its elite.

        It gives those rows, their slots, and the genomes that they put out, by slot.
        """
        state, cells, scores = self._state, batch["cells"], batch["combined"]
        rows = eligible[best_in_each(cells[eligible], scores[eligible])]
        slots, displaced = self.slots[cells[rows]], {}
        if self._count:
            better = (slots == EMPTY) | (scores[rows] > state.combined[slots])
            rows, slots = rows[better], slots[better]
            taken = slots[slots != EMPTY]
            displaced = dict(zip(taken.tolist(), state.genomes[taken], strict=True))
        slots[slots == EMPTY] = self._count + np.arange(len(slots) - len(displaced))
        self._put(slots, {name: values[rows] for name, values in batch.items()})
        return rows, slots, displaced

    def _put(self, slots: Indices, columns: dict[str, Any]) -> None:
        self._count = max(self._count, int(slots.max(initial=EMPTY)) + 1)
        self.slots[columns["cells"]] = slots
        for name, values in columns.items():
            if name not in self._room:
                self._room[name] = np.empty((self._size, *values.shape[1:]), values.dtype)
            self._room[name][slots] = values
            setattr(self._state, name, self._room[name][: self._count])


def qd_score(scores: Fitness, floor: float) -> float:
    """Of elites. One below the floor adds nothing, so that filling a cell never lowers it."""
    return float(np.maximum(scores - floor, 0).sum())
