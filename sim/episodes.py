"""What an engine is asked to run: a flat list of episodes, each of which pairs a genome with a case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case
from sim.networks.shapes import Genomes, Network
from sim.results import Scores

Indices = NDArray[np.int64]


@dataclass(eq=False)
class Episodes:
    network: Network
    genomes: Genomes
    case_lists: Sequence[Sequence[Case]]  # kept apart, so that `PreparedCases` keep their starts
    genome: Indices  # of each episode
    case: Indices  # of each episode, counted through the lists
    sensors: int = 0  # how many the task has, if `Scores.sensed` is wanted
    so_far: Callable[[], Scores] | None = None  # set while an engine runs them; any thread may call it

    @classmethod
    def grid(cls, network: Network, genomes: Genomes, cases: Sequence[Case], sensors: int = 0) -> Self:
        """Every genome on every case, genome by genome."""
        return cls(network, genomes, [cases], *_grid(len(genomes), len(cases)), sensors)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """One after another. They have the same network and `sensors`."""
        if len(parts) == 1:
            return parts[0]
        genome, case, genomes, cases = [], [], 0, 0
        for part in parts:
            genome.append(part.genome + genomes)
            case.append(part.case + cases)
            genomes, cases = genomes + len(part.genomes), cases + part.case_count
        every = [each for part in parts for each in part.genomes]
        lists = [each for part in parts for each in part.case_lists]
        return cls(parts[0].network, every, lists, np.concatenate(genome), np.concatenate(case), parts[0].sensors)

    def __len__(self) -> int:
        return len(self.genome)

    @property
    def case_count(self) -> int:
        return sum(map(len, self.case_lists))

    @property
    def cases(self) -> Sequence[Case]:
        return self.case_lists[0] if len(self.case_lists) == 1 else list(chain.from_iterable(self.case_lists))

    def only(self, chosen: slice | NDArray[Any]) -> "Episodes":
        """Some of them, with just the genomes and cases that those need."""
        genomes, genome = np.unique(self.genome[chosen], return_inverse=True)
        cases, case = np.unique(self.case[chosen], return_inverse=True)
        every, kept = self.cases, [self.genomes[i] for i in genomes]
        return Episodes(self.network, kept, [[every[i] for i in cases]], genome, case, self.sensors)


@lru_cache(maxsize=16)
def _grid(genomes: int, cases: int) -> tuple[Indices, Indices]:
    return np.divmod(np.arange(genomes * cases), cases)
