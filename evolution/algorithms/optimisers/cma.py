"""CMA-ES, whose update is the `cmaes` library's."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from evolution.algorithms.algorithm import Algorithm, Asking, population_setting
from evolution.algorithms.moment import Fitness, Moment
from evolution.algorithms.optimisers.strategies import Centred, CentredState, gaussian_noise
from evolution.algorithms.state import array
from sim.networks.shapes import Weights
from sim.settings import EVOYARD, setting

AUTO_FULL_GENES = 200  # a full update takes about genes cubed steps
MAX_FULL_NUMBERS = 15_000_000  # the library's full update holds two arrays of population x genes x genes
SIGMA_RANGE = (1e-6, 1e3)  # outside it, float32 genes would all be equal, or could overflow
RIDGE = 1e-12  # keeps the covariance invertible

# The library saves itself only by pickling, so these of its attributes are carried from one generation to the next.
CARRIED = {"centre": "_mean", "sigma": "_sigma", "covariance": "_C", "path": "_pc", "sigma_path": "_p_sigma"}


@dataclass
class CmaState(CentredState):
    sigma: Any = None
    covariance: Any = None  # (genes, genes), or its diagonal
    path: Any = array("genes")
    sigma_path: Any = array("genes")
    moves: Any = None


class CmaStrategy(Centred, kind="cma-es", title="CMA-ES"):
    """An evolution strategy that learns its step size, and how genes should vary together (Hansen 2016)."""

    state_type = CmaState

    population: int = population_setting(32, EVOYARD, least=4)
    sigma: float = setting(0.5, ge=1e-6, le=100, source=EVOYARD, help="The samples' first standard deviation.")
    covariance: Literal["auto", "full", "diagonal"] = setting(
        "auto",
        source=EVOYARD,
        help=f"full learns how genes vary together, but is slow for many. auto uses it up to {AUTO_FULL_GENES} genes.",
    )

    def check(self, genes: int) -> None:
        if self.covariance == "full" and self.population * genes**2 > MAX_FULL_NUMBERS:
            raise ValueError(
                f'covariance is "full", but population x genes squared, {self.population} x {genes}², is over '
                f'{MAX_FULL_NUMBERS:,}. Choose "diagonal", or shrink the network.'
            )

    def continues(self, other: Algorithm) -> bool:
        return self == other

    def step(self, state: CmaState, now: Moment) -> Asking:
        optimiser, samples = self.draw(state, gaussian_noise(self.population, len(state.centre), now))
        state.genomes, sigma = samples.astype(np.float32), float(optimiser._sigma)
        state.fitness = (yield state.genomes).fitness
        self.learn(state, optimiser, samples, -now.combine(state.fitness))
        return {"sigma": sigma}

    def draw(self, state: CmaState, noise: Weights) -> tuple[Any, Fitness]:
        """The library's optimiser, and a sample for each row of unit noise."""
        optimiser = self._restore(state)
        if full := optimiser._C.ndim == 2:
            axes, lengths = optimiser._eigen_decomposition()
        # The library's own `ask` would multiply two matrices for every sample.
        steps = (noise * lengths) @ axes.T if full else noise * np.sqrt(optimiser._C)
        return optimiser, optimiser.mean + optimiser._sigma * steps

    def learn(self, state: CmaState, optimiser: Any, samples: Fitness, costs: Fitness) -> None:
        optimiser.tell(list(zip(samples, costs.tolist(), strict=True)))
        for name, attribute in CARRIED.items():
            setattr(state, name, getattr(optimiser, attribute))
        state.moves = optimiser.generation

        # The library expects to be stopped once it converges. Moving all scale into sigma lets one limit keep it sound.
        full, genes = state.covariance.ndim == 2, len(state.centre)
        variance = (state.covariance.diagonal() if full else state.covariance).mean()
        state.covariance = state.covariance / variance + RIDGE * (np.eye(genes) if full else 1)
        state.path = state.path / np.sqrt(variance)
        state.sigma = float(np.clip(state.sigma * np.sqrt(variance), *SIGMA_RANGE))

    def _restore(self, state: CmaState) -> Any:
        from cmaes import CMA, SepCMA

        genes = len(state.centre)
        affordable = genes <= AUTO_FULL_GENES and self.population * genes**2 <= MAX_FULL_NUMBERS
        kind = CMA if self.covariance == "full" or (self.covariance == "auto" and affordable) else SepCMA
        optimiser = kind(state.centre.astype(float), self.sigma, seed=0, population_size=self.population)
        optimiser._cmu = min(optimiser._cmu, 1 - optimiser._c1)  # SepCMA's can pass 1, making variances negative
        if state.moves is not None:
            optimiser._g = state.moves
            for name, attribute in CARRIED.items():
                setattr(optimiser, attribute, getattr(state, name))
        return optimiser
