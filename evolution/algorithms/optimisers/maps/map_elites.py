"""MAP-Elites, with variation along the line between two elites (Vassiliades and Mouret 2018)."""

import numpy as np

from evolution.algorithms.algorithm import Asking, population_setting
from evolution.algorithms.descent import NOBODY
from evolution.algorithms.moment import Indices, Moment
from evolution.algorithms.optimisers.maps.archive import ArchiveState
from evolution.algorithms.optimisers.maps.mapping import Mapping
from evolution.algorithms.optimisers.strategies import gaussian_noise
from sim.networks.shapes import Weights
from sim.settings import EVOYARD, setting


class MapElites(Mapping, kind="map-elites", title="MAP-Elites"):
    """Keeps the best controller for each kind of behaviour, and breeds from all alike (Mouret and Clune 2015)."""

    breeds = True

    population: int = population_setting(50, EVOYARD)
    sigma: float = setting(0.1, ge=0, le=100, source=EVOYARD, help="The standard deviation added to every gene.")
    line_sigma: float = setting(
        0.2, ge=0, le=10, source=EVOYARD, help="That of a step toward another elite, as a share of the way there."
    )

    def step(self, state: ArchiveState, now: Moment) -> Asking:
        if state.genomes is None:
            batch, parents = state.founders, np.full((self.population, 2), NOBODY)
        else:
            batch, parents = self._breed(state.genomes, now)
        yield from self.place(state, batch, parents, now)
        return self.map_metrics(state, now)

    def _breed(self, elites: Weights, now: Moment) -> tuple[Weights, Indices]:
        rng, children = now.rng("variation"), gaussian_noise(self.population, elites.shape[1], now)
        parents = rng.integers(len(elites), size=(self.population, 2))
        own, steps = elites[parents[:, 0]], self.line_sigma * rng.standard_normal((self.population, 1), np.float32)
        children *= self.sigma
        children += own
        if self.line_sigma:
            children += steps * (elites[parents[:, 1]] - own)
        else:
            parents[:, 1] = NOBODY
        return children, parents
