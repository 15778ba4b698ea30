"""The population's score on each case, and how often that case decided a selection, in spans of generations."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evolution.algorithms.moment import Fitness, Indices
from sim.cases import Case
from sim.task import Task

SPANS = 40  # when they are full, each two become one
MOST_COLUMNS = 100  # beyond so many, neighbouring cases share one
MET, SCORE, DECIDED = range(3)


class CaseScores:
    """A column is one of the task's graded cases. Without those, it is a place in the generation's own list.

    That list is put in order, easiest first, unless it is the same in every generation.
    """

    def __init__(self, task: Task, count: int, fixed: bool) -> None:
        graded = task.graded_cases()
        self._knobs = {change.knob for case in graded for change in case.changes}
        self._places = {self._key(case): place for place, case in enumerate(graded)}
        self.graded = graded if len(self._places) > 1 and not fixed else []
        self.cases, self.ranked = len(self.graded) or count, not (self.graded or fixed)
        self.span = 1  # generations
        self.sums = np.zeros((SPANS, min(self.cases, MOST_COLUMNS), 3), np.float32)

    def add(self, generation: int, cases: Sequence[Case], fitness: Fitness, decided: Indices | None) -> None:
        """`decided` counts the selections that each case decided."""
        while generation > SPANS * self.span:
            merged = self.sums[0::2] + self.sums[1::2]
            self.sums, self.span = np.concatenate([merged, np.zeros_like(merged)]), 2 * self.span
        new = np.ones((len(cases), 3), np.float32)
        new[:, SCORE] = means = (fitness.sum(axis=0) / len(fitness)).clip(-1e30, 1e30)
        new[:, DECIDED] = 0 if decided is None else decided
        if self.graded:
            places = np.array([self._places.get(self._key(case), -1) for case in cases])
            places, new = places[places >= 0], new[places >= 0]
        else:
            places = (-means).argsort().argsort() if self.ranked else np.arange(len(cases))
        np.add.at(self.sums[(generation - 1) // self.span], places * self.sums.shape[1] // self.cases, new)

    def saved(self) -> dict[str, Any]:
        met = self.sums[..., MET] > 0
        return {"span": self.span, "met": np.packbits(met), "sums": self.sums[met]}

    def restore(self, saved: dict[str, Any]) -> None:
        met = np.unpackbits(saved["met"], count=self.sums[..., MET].size).reshape(SPANS, -1) > 0
        self.span, self.sums[met] = max(1, int(saved["span"])), saved["sums"]

    def _key(self, case: Case) -> tuple[Any, ...]:
        return tuple((change.knob, change.value) for change in case.changes if change.knob in self._knobs)
