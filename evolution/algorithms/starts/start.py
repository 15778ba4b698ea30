"""Where a run's first genomes come from."""

from typing import ClassVar

import numpy as np

from evolution.algorithms.algorithm import Shape
from evolution.algorithms.encoding import Code, Frozen
from sim.networks.shapes import Genomes, Network
from sim.settings import AUTHORS, Part, setting


class Start(Part):
    """The first generation's genomes."""

    drawn: ClassVar[bool] = True  # its founders are random numbers, and not a controller's weights
    has_metrics: ClassVar[bool] = False

    @classmethod
    def suits(cls, network: Network) -> bool:
        return True

    def check(self, shape: Shape, code: Code) -> None:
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
        1.0,
        ge=0,
        le=100,
        source=AUTHORS,
        label="First weights",
        help="Weights start within ± this (assumed for the lander), except NEAT's.",
    )

    def founders(self, shape: Shape, count: int, rng: np.random.Generator) -> Genomes:
        return self.spread * (2 * rng.random((count, shape.genes), np.float32) - 1) if shape.genes else []
