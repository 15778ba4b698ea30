"""Where a run's first genomes come from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.controllers.networks import Genomes, Layered, Network, Weights
from sim.settings import AUTHORS, Part, setting
from sim.task import Task


@dataclass(frozen=True)
class Shape:
    """A network fitted to a task."""

    network: Network
    inputs: int
    outputs: int

    @classmethod
    def of(cls, network: Network, task: Task) -> "Shape":
        return cls(network, len(task.sensors), len(task.actuators))

    @property
    def genes(self) -> int:
        """0 if the number varies."""
        return self.network.genes(self.inputs, self.outputs) if isinstance(self.network, Layered) else 0


@dataclass(frozen=True)
class Frozen:
    """Genes that never change. Algorithms see only the others."""

    template: Weights  # (genes,)
    free: NDArray[np.intp]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frozen) and np.array_equal(self.free, other.free)

    def fill(self, genomes: Genomes) -> Weights:
        whole = np.tile(self.template, (len(genomes), 1))
        whole[:, self.free] = genomes
        return whole


class Start(Part):
    """The first generation's genomes."""

    @classmethod
    def suits(cls, network: Network) -> bool:
        return True

    def check(self, shape: Shape) -> None:
        """Raise ValueError if this cannot start such a network."""

    def founders(self, shape: Shape, count: int, rng: np.random.Generator) -> Any:
        """Whole genomes. Graphs may be left to the algorithm, by giving the shape in their place."""
        raise NotImplementedError

    def frozen(self, shape: Shape) -> Frozen | None:
        return None

    def metrics(self, shape: Shape, genomes: Genomes) -> dict[str, float]:
        return {}


class RandomStart(Start, kind="random", title="Random"):
    """Weights drawn uniformly."""

    spread: float = setting(
        1.0, ge=0, le=100, source=AUTHORS, help="Weights start between minus and plus this. NEAT draws its own."
    )

    def founders(self, shape: Shape, count: int, rng: np.random.Generator) -> Any:
        return self.spread * (2 * rng.random((count, shape.genes), np.float32) - 1) if shape.genes else shape
