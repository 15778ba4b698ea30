"""What running episodes gives back."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case


@dataclass(frozen=True)
class Scores:
    """Each array is (controllers, cases). Fitness is finite, and higher is better."""

    fitness: NDArray[np.float64]
    outcome: NDArray[np.int64]  # indexes the task's `outcomes`
    steps: NDArray[np.int64]
    extras: dict[str, NDArray[np.float64]] = field(default_factory=dict)  # named by the task's `extras`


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
