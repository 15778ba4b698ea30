"""The running mean and spread of each sensor, over every step that a run has trained on (Mania et al. 2018)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evolution.algorithms.moment import Fitness, Indices
from sim.networks.shapes import Weights

LEAST_VARIANCE = 1e-8  # a sensor that varies less keeps its own scale, as dividing would only magnify rounding


@dataclass(frozen=True, eq=False)
class SensorMoments:
    """A row as in `Scores.sensed`: the count of readings, the means, and the sums of squared departures."""

    row: Fitness

    @classmethod
    def none(cls, sensors: int) -> Self:
        return cls(np.zeros(1 + 2 * sensors))

    def __bool__(self) -> bool:
        return bool(self.row[0])

    def including(self, episodes: Weights) -> Self:
        rows = np.vstack([self.row, episodes[np.isfinite(episodes).all(axis=1)]])
        counts, (means, squares) = rows[:, :1], np.hsplit(rows[:, 1:], 2)
        if not (count := counts.sum()):
            return self
        mean = (counts * means).sum(axis=0) / count
        return type(self)(np.r_[count, mean, (squares + counts * (means - mean) ** 2).sum(axis=0)])

    def scales(self, centred: bool, mirror: tuple[Indices, Weights] | None) -> Weights:
        """(2, sensors): what to take from each sensor, and what then to divide it by.

        With a `mirror`, they are those of the readings together with their mirror images.
        """
        means, squares = np.split(self.row[1:], 2)
        variances = squares / self.row[0]
        if mirror:
            images = means[mirror[0]] * mirror[1]
            variances = (variances + variances[mirror[0]]) / 2 + ((means - images) / 2) ** 2
            means = (means + images) / 2
        if not centred:
            means, variances = np.zeros_like(means), variances + means**2
        return np.array([means, np.sqrt(np.where(variances < LEAST_VARIANCE, 1, variances))], np.float32)
