"""Who was born in a generation, and of whom."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evolution.algorithms.moment import Fitness, Indices

NOBODY = -1


@dataclass(frozen=True)
class Descent:
    """Individuals are numbered through the population as it was, and then through the newborn."""

    elders: int  # the size of the population as it was
    parents: Indices  # (newborn, 2). The first is the one that the child mostly comes from.
    scores: Fitness  # (newborn,) combined
    members: Indices  # the population as it now is
    former: Any = ()  # gives the genome of each elder that has left, by its number

    @classmethod
    def of_founders(cls, scores: Fitness, members: Indices | None = None) -> "Descent":
        everyone = np.arange(len(scores))
        return cls(0, np.full((len(scores), 2), NOBODY), scores, everyone if members is None else members)
