"""Diversely aggregated lexicase selection: each event weighs the cases in its own way."""

from dataclasses import dataclass

import numpy as np

from evolution.algorithms.moment import Fitness, Indices
from evolution.algorithms.selection import Candidates, Pooled, Selected, pool_setting
from sim.settings import EVOYARD, setting


@dataclass(frozen=True)
class Weighed(Selected):
    weights: Fitness  # (events, cases)

    def deciding(self) -> Indices:
        return self.weights.argmax(axis=1)


class Dalex(Pooled, kind="dalex", title="DALex"):
    """The best weighted sum wins, with very uneven weights that are drawn for each parent (Ni et al. 2024)."""

    pool: int = pool_setting(0, EVOYARD)
    pressure: float = setting(
        3.0,
        ge=0,
        le=1_000,
        source=EVOYARD,
        label="Particularity pressure",
        help="The spread of the weights' logarithms. 0 takes the mean, and 200 is close to strict lexicase.",
    )
    equal_spreads: bool = setting(
        True, source=EVOYARD, advanced=True, help="Divide each case's scores by their standard deviation."
    )

    def select(self, candidates: Candidates, events: int, rng: np.random.Generator) -> Weighed:
        fitness = candidates.fitness
        shortfalls = fitness - fitness.max(axis=0)  # exactly 0 for a case's best, so that lighter cases can part them
        if self.equal_spreads:
            spreads = shortfalls.std(axis=0)
            shortfalls /= np.where(spreads > 0, spreads, 1)
        importances = self.pressure * rng.standard_normal((events, fitness.shape[1]))
        weights = np.exp(importances - importances.max(axis=1, keepdims=True))  # a softmax, but for its scale
        pools = self.draw_pools(len(fitness), events, rng)
        sums = np.take_along_axis(weights @ shortfalls.T, pools, axis=1)
        return Weighed(pools[np.arange(events), sums.argmax(axis=1)], weights)
