"""Score and outcome against one knob."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from evolution.analysis.scoring import outcome_shares, paired_starts, score
from evolution.analysis.wiring import hidden_count
from sim.cases import Case, Change
from sim.controllers.controller import Controller
from sim.task import Task
from sim.workers import Workers, in_turn

POINTS = 100


@dataclass(frozen=True)
class KnobSweep:
    """Gives a knob each of `values` from `step` on, in `case` and from `starts` - 1 other starts."""

    case: Case
    knob: str
    values: tuple[float, ...]
    step: int = 0
    starts: int = 1

    def cases(self, task: Task) -> list[Case]:
        """By value, then by start."""
        starts = paired_starts(task, self.case, self.starts)
        changes = (Change(knob=self.knob, value=value, step=self.step) for value in self.values)
        return [start.changed(change) for change in changes for start in starts]


@dataclass(frozen=True)
class Curve:
    name: str
    task: Task
    fitness: NDArray[np.float64]  # (controllers, values, starts)
    outcome: NDArray[np.int64]

    @property
    def mean(self) -> NDArray[np.float64]:
        return self.fitness.mean(axis=(0, 2))

    @property
    def quartiles(self) -> NDArray[np.float64]:
        """(2, values): the middle half of the controllers' means or, for one controller, of its starts."""
        samples = self.fitness.mean(axis=2) if len(self.fitness) > 1 else self.fitness[0].T
        return np.percentile(samples, (25, 75), axis=0)

    @property
    def shares(self) -> NDArray[np.float64]:
        """(values, outcomes)"""
        return outcome_shares(self.task, self.outcome).mean(axis=0)

    @property
    def success(self) -> NDArray[np.float64]:
        return self.task.succeeded(self.outcome).mean(axis=(0, 2))


def sweep_of(
    controller: Controller, case: Case, knob: str, step: int = 0, starts: int = 1, given: Sequence[float] | None = None
) -> KnobSweep:
    """By default, over a knob's usual range or its choices. It overrides whatever `case` does to it from `step`."""
    known = controller.task.knobs[knob]
    low, high = known.usual or (known.low, known.high)
    if knob == "dead_neuron":
        high = hidden_count(controller) - 1
    values = np.arange(low, high + 1) if known.choices else np.linspace(low, high, POINTS).round(6)
    values = values if given is None else np.array(given, float)
    step = 0 if known.start_only else step
    others = tuple(change for change in case.changes if change.knob != knob or change.step < step)
    return KnobSweep(case.replace(changes=others), knob, tuple(values.tolist()), step, starts)


def robustness(
    task: Task, groups: Mapping[str, Sequence[Controller]], trial: KnobSweep, workers: Workers
) -> list[Curve]:
    """One curve for each named group of controllers. All meet `task`'s world, cases and marking."""
    cases = trial.cases(task)
    curves = []
    for (name, controllers), portion in in_turn(groups.items(), workers):
        marked = [replace(each, task=each.task.tested_as(task)) for each in controllers]
        scores = score(marked, cases, portion)
        shape = (len(controllers), len(trial.values), trial.starts)
        curves.append(Curve(name, task, scores.fitness.reshape(shape), scores.outcome.reshape(shape)))
    return curves
