"""Genomes and cases as the arrays that the episode loop reads and fills. Threads share one batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.controllers.packing import Packed
from sim.controllers.thinking import Minds
from sim.episodes.simulator import Simulator
from sim.lanes import WIDTH, Memory, allocate, as_floats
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


class Batch(NamedTuple):
    """Episodes go genome by genome, so that lanes share cached weights; or, to let leaders finish, case by case."""

    claimed: NDArray[np.int64]  # one counter: how many episodes lanes have taken
    order: NDArray[np.int64]
    cases: NDArray[np.void]
    starts: NDArray[np.float32]  # (cases, state rows)
    tables: NDArray[np.float32]
    changes: NDArray[np.void]  # each case's in order of step, then one that is never due
    forks: NDArray[np.float32]  # (genomes x leaders, state rows + network values)
    forks_ready: NDArray[np.int64]
    results: NDArray[np.float32]  # (genomes, cases, score rows)
    recording: NDArray[np.float32]  # (steps + 1, frame rows + network values), or empty

    @property
    def size(self) -> int:
        return self.results.shape[0] * self.results.shape[1]


class Crew(NamedTuple):
    """One thread's lanes."""

    memory: Memory
    minds: Minds
    case: NDArray[np.int64]
    next_change: NDArray[np.int64]
    fork: NDArray[np.int64]  # where the lane is to leave its fork, or -1


def new_crew(simulator: Simulator, batch: Batch, packed: Packed) -> Crew:
    memory = allocate(simulator.world.rows())
    memory[: batch.starts.shape[1]] = batch.starts[0, :, None]  # so that idle lanes hold sensible numbers
    memory[simulator.frame.rows_of("score")["done"]] = 1
    genome, dead_neuron, case, next_change, fork = np.full((5, WIDTH), -1)
    return Crew(memory, Minds(genome, dead_neuron, allocate(WIDTH, packed.values)), case, next_change, fork)


def new_batch(
    task: Task, simulator: Simulator, packed: Packed, cases: Sequence[Case], record: bool, fork: bool
) -> Batch:
    task.check(*cases)
    knobs, frame, genomes = task.knobs, simulator.frame, len(packed.brains.starts)
    rows = frame.rows_of("knobs")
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
    simulator.start(cases, states)

    return Batch(
        claimed=np.zeros(1, np.int64),
        order=np.array(sorted(range(len(cases)), key=lambda case: case not in forks), np.int64),
        cases=np.array(plans, CASE),
        starts=starts,
        tables=simulator.tables(cases),
        changes=np.array(changes, CHANGE),
        forks=np.empty((genomes * len(forks), starts.shape[1] + packed.values), np.float32),
        forks_ready=np.zeros(genomes * len(forks), np.int64),
        results=np.zeros((genomes, len(cases), frame.dtype()["score"].itemsize // 4), np.float32),
        recording=np.zeros((simulator.max_steps + 1 if record else 0, frame.rows() + packed.values), np.float32),
    )
