"""Where a run's first genomes come from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evolution.algorithms.algorithm import Shape
from sim.controllers.networks import Genomes, Network, Weights
from sim.settings import AUTHORS, Part, setting


@dataclass(frozen=True)
class Frozen:
    """Genes that never change. Algorithms see only the others."""

    template: Weights  # (genes,)
    free: NDArray[np.intp]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frozen) and np.array_equal(self.free, other.free)

    def fill(self, genomes: Genomes) -> Weights:
        whole = np.tile(self.template, (len(genomes), 1))
        whole[:, self.free] = np.asarray(genomes)
        return whole


class Start(Part):
    """The first generation's genomes."""

    @classmethod
    def suits(cls, network: Network) -> bool:
        return True

    def check(self, shape: Shape) -> None:
        """Raise ValueError if this cannot start such a network."""

    def founders(self, shape: Shape, count: int, rng: np.random.Generator) -> Genomes:
        """Whole genomes. Giving no graphs leaves them to the algorithm."""
        raise NotImplementedError

    def frozen(self, shape: Shape) -> Frozen | None:
        return None

    def metrics(self, shape: Shape, genomes: Genomes) -> dict[str, float]:
        return {}


class RandomStart(Start, kind="random", title="Random"):
    """Weights drawn uniformly."""

    spread: float = setting(
        1.0, ge=0, le=100, source=AUTHORS, help="Weights start within ± this (assumed for the lander), except NEAT's."
    )

    def founders(self, shape: Shape, count: int, rng: np.random.Generator) -> Genomes:
        return self.spread * (2 * rng.random((count, shape.genes), np.float32) - 1) if shape.genes else []
