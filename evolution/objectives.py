"""What evolution maximises: one or more formulas over an episode's measures."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from evolution.formulas import Formula, FormulaError
from sim.results import Replay, Scores
from sim.task import Task

OWN = "fitness"  # the task's own score, as an objective
MAX_OBJECTIVES = 8
WORST = -1e9  # no score lies further from 0


class Objective:
    """Formulas, parted by semicolons. Wherever one number is needed, it is their sum."""

    def __init__(self, text: str, task: Task) -> None:
        """Raises FormulaError."""
        self.task, self.formulas, names = task, list[Formula](), task.measures
        offset = 0
        for part in text.rstrip("; \n").split(";"):
            if len(self.formulas) == MAX_OBJECTIVES:
                raise FormulaError(f"there are more than {MAX_OBJECTIVES} formulas.", (offset, len(text)))
            self.formulas.append(Formula(part, names, offset))
            offset += len(part) + 1
        self.names = list(dict.fromkeys(name for formula in self.formulas for name in formula.names))
        self.is_own = len(self.formulas) == 1 and self.formulas[0].text.lower() == OWN

    def __len__(self) -> int:
        return len(self.formulas)

    def values(self, scores: Scores | Replay) -> np.ndarray:
        """Each formula's value, along a new last axis.

        An episode that diverged, or for which a formula has no value, gets the worst: it must never pay to blow up.
        """
        if self.is_own:
            return np.asarray(scores.fitness)[..., None]
        task = self.task
        measures: dict[str, Any] = {name: np.asarray(task.measured(scores, name), float) for name in self.names}
        values = np.empty((*np.shape(scores.fitness), len(self)))
        for index, formula in enumerate(self.formulas):
            values[..., index] = formula(measures)
        sound = np.isfinite(values) & (np.asarray(scores.outcome) != len(task.outcomes) - 1)[..., None]
        return np.where(sound, values.clip(WORST, -WORST), WORST)

    def columns(self, scores: Scores) -> dict[str, np.ndarray]:
        """For a table: the objective and, if there are several, each of them."""
        values = self.values(scores)
        each = {f"objective_{index + 1}": values[..., index] for index in range(len(self))}
        return {"objective": values.sum(axis=-1), **(each if len(self) > 1 else {})}

    def applied(self, scores: Scores) -> Scores:
        """As an algorithm is given them: `fitness` is the objective, and the task's own is among the `extras`."""
        if self.is_own:
            return scores
        values, extras = self.values(scores), scores.extras | {OWN: scores.fitness}
        return replace(scores, fitness=values.sum(axis=-1), extras=extras, objectives=values if len(self) > 1 else None)


@lru_cache(maxsize=256)
def objective_of(text: str, task: Task) -> Objective:
    return Objective(text, task)
