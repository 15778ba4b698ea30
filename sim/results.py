"""What running episodes gives back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case


@dataclass(frozen=True)
class Scores:
    """Each array is (controllers, cases), or flat if an engine gave it. Fitness is finite, and higher is better."""

    fitness: NDArray[np.float64]
    outcome: NDArray[np.int64]  # indexes the task's `outcomes`
    steps: NDArray[np.int64]
    extras: dict[str, NDArray[np.float64]] = field(default_factory=dict)  # named by the task's `extras`
    objectives: NDArray[np.float64] | None = None  # along a last axis, if there are several; `fitness` is their sum
    # If asked for, along a last axis: how many times the controller read its sensors, each sensor's mean, and then each
    # one's sum of squared departures from its mean.
    sensed: NDArray[np.float32] | None = None

    @classmethod
    def pending(cls, count: int, extras: Iterable[str], sensors: int = 0) -> Self:
        """Of episodes that have not ended, which have -1 steps. `sensors` is how many to make room for in `sensed`."""
        named = {name: np.zeros(count) for name in extras}
        sensed = np.zeros((count, 1 + 2 * sensors), np.float32) if sensors else None
        return cls(np.zeros(count), np.zeros(count, np.int64), np.full(count, -1, np.int64), named, None, sensed)

    def map(self, change: Callable[[Any], Any]) -> "Scores":
        extras = {name: change(values) for name, values in self.extras.items()}
        objectives, sensed = (None if values is None else change(values) for values in (self.objectives, self.sensed))
        return Scores(change(self.fitness), change(self.outcome), change(self.steps), extras, objectives, sensed)

    def __getitem__(self, index: Any) -> "Scores":
        return self.map(lambda values: values[index])

    def __setitem__(self, index: Any, part: "Scores") -> None:
        for name, values in part.extras.items():
            self.extras[name][index] = values
        if self.sensed is not None:
            self.sensed[index] = part.sensed
        self.fitness[index], self.outcome[index], self.steps[index] = part.fitness, part.outcome, part.steps


@dataclass(frozen=True)
class Replay:
    """One recorded episode.

    `frames` has `steps + 1` records: frame t holds the state after t steps, what the controller sensed there, and what
    it did next. Every task has the fields `sensors`, `outputs`, `knobs` and `score`; its `Frame` lists the rest.
    """

    case: Case
    fitness: float
    outcome: int
    steps: int
    extras: dict[str, float]
    frames: NDArray[np.void]
    activity: NDArray[np.float32]  # (frames, values) inside the network; its `layout` names the columns
    pictures: dict[int, bytes] = field(default_factory=dict)  # JPEG files by step, if the task draws itself
