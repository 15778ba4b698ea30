"""What a task supplies so that its episodes can be run."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.lanes import Lanes, Memory, Record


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

    def shown(self) -> np.dtype[np.void]:
        """The frame as others see it. A task may rename its knobs and measures here, and hide spare room."""
        return self.frame.dtype()

    def knob_rows(self) -> dict[str, int]:
        knobs, first = self.shown()["knobs"], self.frame.row_of("knobs")
        return {name: first + field[1] // 4 for name, field in (knobs.fields or {}).items()}

    def furnish(self, memory: Memory) -> None:
        """Point a new world's shared fields at their tables."""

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


def restated(record: np.dtype[np.void], **kinds: Any) -> np.dtype[np.void]:
    """The same memory, with some fields seen as other, smaller types."""
    fields = (record.fields or {}).items()
    return laid_over(record, {name: (kinds.get(name, field[0]), field[1]) for name, field in fields})


def laid_over(record: np.dtype[np.void], fields: dict[str, tuple[Any, int]]) -> np.dtype[np.void]:
    """A record of the same size with these fields, each a type and an offset in bytes."""
    kinds, offsets = zip(*fields.values(), strict=True)
    return np.dtype({"names": list(fields), "formats": kinds, "offsets": offsets, "itemsize": record.itemsize})
