"""How a run's population did on each case over the generations, and which cases decided its selections."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from evolution.algorithms.moment import Fitness
from evolution.runs.history.case_scores import DECIDED, MET, SCORE, SPANS, CaseScores
from evolution.runs.run import Run
from sim.errors import UserError
from sim.task import Task

FILLED, FEWEST_ROWS = 0.8, 10
NOT_RECORDED = "This run's history was not recorded."


@dataclass(frozen=True, eq=False)
class CaseHistory:
    """Each array is (spans, cases), with NaN where a case was not met in a span."""

    generations: int
    span: int  # the generations in each
    axis: str  # what the cases are listed by
    values: Fitness  # of that, for each case. They are evenly spaced.
    scores: Fitness  # the population's mean
    deciding: Fitness | None  # the share of selections that a case decided, of the generations that it was in

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """The left, right, bottom and top of a picture with generations across."""
        half = (np.ptp(self.values) / (len(self.values) - 1) if len(self.values) > 1 else 1) / 2
        return 0.5, len(self.scores) * self.span + 0.5, self.values[0] - half, self.values[-1] + half


def case_history(runs: Iterable[Run]) -> CaseHistory:
    """Pooled over runs of one treatment."""
    records, generations = [], 0
    for run in runs:
        if run.recorder and run.recorder.cases.sums.any():
            records.append(run.recorder.cases)
            generations = max(generations, run.totals.generation)
    if not records:
        raise UserError(NOT_RECORDED)
    span, sums = max(record.span for record in records), np.zeros(records[0].sums.shape)
    for record in records:
        np.add.at(sums, np.arange(SPANS) * record.span // span, record.sums)
    sums = sums[: np.flatnonzero(sums[..., MET].any(axis=1))[-1] + 1]
    axis, values = _axis(records[0], run.task)
    # Where few cases are met in a span, neighbours are pooled until the picture is mostly whole.
    for size in (size for size in range(1, max(2, len(values) // 4)) if not len(values) % size):
        groups = sums.reshape(len(sums), -1, size, 3).sum(axis=2)
        if (groups[..., MET] > 0).mean() >= FILLED or len(values) // size <= FEWEST_ROWS:
            break
    sums, values = groups, values.reshape(-1, size).mean(axis=1)
    met = np.where(sums[..., MET] > 0, sums[..., MET], np.nan)
    events = 2 * run.algorithm.population
    deciding = sums[..., DECIDED] / met / events if sums[..., DECIDED].any() else None
    return CaseHistory(generations, span, axis, values, sums[..., SCORE] / met, deciding)


def _axis(record: CaseScores, task: Task) -> tuple[str, Fitness]:
    """By a knob, if the cases differ only in even steps of it, and otherwise by number."""
    columns, starts = record.sums.shape[1], [case.at_start() for case in record.graded]
    varied = [name for name in (starts[0] if starts else ()) if len({start.get(name) for start in starts}) > 1]
    if len(varied) == 1 and all(varied[0] in start for start in starts):
        values, knob = np.array([start[varied[0]] for start in starts]), task.knobs[varied[0]]
        if values[1] > values[0] and np.allclose(np.diff(values), values[1] - values[0], rtol=1e-3):
            return knob.label + f" ({knob.unit})" * bool(knob.unit), np.linspace(values[0], values[-1], columns)
    name = "Case, easiest first" if record.ranked else "Case"
    return name, np.linspace(1, record.cases, columns)
