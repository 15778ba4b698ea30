"""Cases as the arrays that the episode loop reads. They depend on no genome, so one layout serves many batches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.engines.compiled.simulator import Simulator
from sim.lanes import as_floats
from sim.task import Task

NEVER = 2**40  # a step that no episode reaches
CHANGE = np.dtype([("step", np.int64), ("row", np.int64), ("value", np.float64)])
CASE = np.dtype(
    [
        ("seed", np.int64),  # of the sensors' noise
        ("first_change", np.int64),
        ("leader", np.int64),
        ("fork", np.int64),  # which of a genome's forks this case leaves or takes up, or -1
    ]
)


class Layout(NamedTuple):
    order: NDArray[np.int64]  # leaders first
    cases: NDArray[np.void]
    starts: NDArray[np.float32]  # (cases, state rows)
    tables: NDArray[np.float32]
    changes: NDArray[np.void]  # each case's in order of step, then one that is never due
    leaders: int  # the cases that others follow


def new_layout(task: Task, simulator: Simulator, cases: Sequence[Case], fork: bool) -> Layout:
    task.check(*cases)
    knobs, rows = task.knobs, simulator.frame.rows_of("knobs")
    states = np.zeros(len(cases), simulator.state.dtype())
    starts = as_floats(states)
    starts[:, [rows[name] for name in knobs]] = [knob.neutral for knob in knobs.values()]
    states["case"] = range(len(cases))

    leaders = simulator.leaders(cases) if fork else list(range(len(cases)))
    followed = sorted({leader for case, leader in enumerate(leaders) if leader != case})
    forks = {leader: index for index, leader in enumerate(followed)}
    changes: list[tuple[int, int, float]] = []
    plans = []
    for index, case in enumerate(cases):
        plans.append(((case.seed or 0), len(changes), leaders[index], forks.get(leaders[index], -1)))
        # A momentary knob is put back first, so that a change in the very next step still counts.
        due = [(c.step + 1, rows[c.knob], knobs[c.knob].neutral) for c in case.changes if knobs[c.knob].momentary]
        for change in case.changes:
            if change.step:
                due.append((change.step, rows[change.knob], change.value))
            else:
                starts[index, rows[change.knob]] = change.value
        changes += [*sorted(due, key=lambda change: change[0]), (NEVER, 0, 0.0)]
    tables = simulator.start(cases, states)

    return Layout(
        order=np.array(sorted(range(len(cases)), key=lambda case: case not in forks), np.int64),
        cases=np.array(plans, CASE),
        starts=starts,
        tables=np.zeros((len(cases), 1), np.float32) if tables is None else tables,
        changes=np.array(changes, CHANGE),
        leaders=len(forks),
    )
