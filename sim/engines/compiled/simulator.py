"""What a task supplies so that its episodes can be run."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.lanes import Lanes, Record


class Score(Record):
    """A task extends this with its `extras`. The loop counts `steps`; the task sets the rest."""

    steps: Lanes
    fitness: Lanes
    outcome: Lanes
    done: Lanes  # 1 once the episode is over, and in idle lanes, whose physics may then be skipped


class FaultKnobs(Record):
    """A task extends this with its `world_knobs`."""

    sensor_noise: Lanes
    dead_sensor: Lanes
    dead_neuron: Lanes
    wipe_memory: Lanes


class FrameHead(Record):
    """The top of every task's frame."""

    case: Lanes  # this lane's row of the tables
    parted: Lanes  # 1 once the cases that follow this one may differ from it; see `Simulator.leaders`


class Reference(Protocol):
    """One episode on the task's reference engine."""

    def move(self, state: Any) -> None:
        """Apply the knobs and actions in `state`, a NumPy record; take one step; write the bodies back into it."""


class Simulator:
    """A task's memory is three nested records, each extending the one before.

    `frame` is what a replay keeps. It extends `FrameHead` and has the fields `score`, `knobs`, and rows named `sensors`
    and `outputs`. `state` adds everything else that lasts from step to step, constants included. `world` adds scratch
    space, which must be written before it is read in each step.
    """

    frame: ClassVar[type[Record]]
    state: ClassVar[type[Record]]
    world: ClassVar[type[Record]]
    run: ClassVar[Callable[..., bool]]  # an `entry` that calls `loop.run_episodes`, as a staticmethod

    max_steps: int
    worst_fitness: float  # what a diverged episode scores

    def start(self, cases: Sequence[Case], states: NDArray[np.void]) -> NDArray[np.float32] | None:
        """Fill in each case's first state. It comes as zeros, but for its knobs.

        Return any tables: a row of numbers for each case, such as its noise, for kernels to `gather` from.
        """
        raise NotImplementedError

    def leaders(self, cases: Sequence[Case]) -> list[int]:
        """For each case, the case whose episodes its own repeat until those set `parted`; or itself.

        A follower's episode then begins from its leader's state at that step. This needs `observe` to give the same
        result when it is called again, and the two starts to differ only in values that never change.
        """
        return list(range(len(cases)))

    def load_other_kernels(self) -> None:
        """Call every `entry` that the task has beside `run`, so that none is first compiled in the window."""

    def open_reference(self, case: Case, state: Any) -> Reference:
        """Build the case, whose first state is `state`, on the reference engine."""
        raise NotImplementedError
