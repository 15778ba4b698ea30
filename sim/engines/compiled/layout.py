"""Cases as the arrays that the episode loop reads. They depend on no genome, so one layout serves many batches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.engines.compiled.simulator import FrameHead, Simulator
from sim.lanes import as_floats
from sim.task import Task

NEVER = 2**40  # a step that no episode reaches
CHANGE = np.dtype([("step", np.int64), ("row", np.int64), ("value", np.float64)])
CASE_PLAN = np.dtype(
    [
        ("seed", np.int64),  # of the sensors' noise
        ("first_change", np.int64),
        ("leader", np.int64),
        ("followed", np.int64),  # 1 if other cases follow this one
    ]
)


class Layout(NamedTuple):
    cases: NDArray[np.void]
    starts: NDArray[np.float32]  # (cases, state rows)
    tables: NDArray[np.float32]
    changes: NDArray[np.void]  # each case's in order of step, then one that is never due
    shares: bool  # whether any case follows another


def new_layout(task: Task, simulator: Simulator, cases: Sequence[Case], fork: bool) -> Layout:
    task.check(*cases)
    knobs, rows = task.knobs, simulator.knob_rows()
    states = np.zeros(len(cases), simulator.state.dtype())
    starts = as_floats(states)
    starts[:, [rows[name] for name in knobs]] = [knob.neutral for knob in knobs.values()]
    states["case"] = range(len(cases))

    leaders = simulator.leaders(cases) if fork else list(range(len(cases)))
    followed = {leader for case, leader in enumerate(leaders) if leader != case}
    changes: list[tuple[int, int, float]] = []
    plans = []
    for index, case in enumerate(cases):
        plans.append(((case.seed or 0), len(changes), leaders[index], index in followed))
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
        cases=np.array(plans, CASE_PLAN),
        starts=starts,
        tables=np.zeros((len(cases), 1), np.float32) if tables is None else tables,
        changes=np.array(changes, CHANGE),
        shares=bool(followed),
    )


def joined_layouts(layouts: Sequence[Layout]) -> Layout:
    if len(layouts) == 1:
        return layouts[0]
    cases, starts, tables, changes = (
        np.concatenate(parts) for parts in zip(*(each[:4] for each in layouts), strict=True)
    )
    first = first_change = 0
    for layout in layouts:
        own = cases[first : first + len(layout.cases)]
        own["leader"] += first
        own["first_change"] += first_change
        first, first_change = first + len(own), first_change + len(layout.changes)
    starts[:, FrameHead.row_of("case")] = range(len(cases))
    return Layout(cases, starts, tables, changes, any(layout.shares for layout in layouts))
