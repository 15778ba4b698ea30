"""Genomes and cases as the arrays that the episode loop reads and fills. Threads share one batch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engines.compiled.layout import Layout
from sim.engines.compiled.simulator import Simulator
from sim.lanes import WIDTH, Memory, allocate
from sim.networks.forward import NetworkState
from sim.networks.packing import Packed


class Batch(NamedTuple):
    """Episodes go genome by genome, so that lanes share cached weights."""

    claimed: NDArray[np.int64]  # one counter: how many episodes lanes have taken
    order: NDArray[np.int64]  # this and the next four are the layout's
    cases: NDArray[np.void]
    starts: NDArray[np.float32]
    tables: NDArray[np.float32]
    changes: NDArray[np.void]
    forks: NDArray[np.float32]  # (genomes x leaders, state rows + network values)
    fork_states: NDArray[np.int64]
    results: NDArray[np.float32]  # (genomes, cases, score rows)
    recording: NDArray[np.float32]  # (steps + 1, frame rows + network values), or empty

    @property
    def size(self) -> int:
        return self.results.shape[0] * self.results.shape[1]


class LaneState(NamedTuple):
    """One thread's lanes."""

    memory: Memory
    network_state: NetworkState
    case: NDArray[np.int64]
    next_change: NDArray[np.int64]
    fork: NDArray[np.int64]  # where the lane is to leave its fork, or -1


def new_lanes(simulator: Simulator, batch: Batch, packed: Packed) -> LaneState:
    memory = allocate(simulator.world.rows())
    memory[: batch.starts.shape[1]] = batch.starts[0, :, None]  # so that idle lanes hold sensible numbers
    memory[simulator.frame.rows_of("score")["done"]] = 1
    genome, dead_neuron, case, next_change, fork = np.full((5, WIDTH), -1)
    return LaneState(memory, NetworkState(genome, dead_neuron, allocate(WIDTH, packed.values)), case, next_change, fork)


def new_batch(simulator: Simulator, packed: Packed, layout: Layout, record: bool) -> Batch:
    frame, genomes = simulator.frame, len(packed.networks.starts)
    return Batch(
        claimed=np.zeros(1, np.int64),
        order=layout.order,
        cases=layout.cases,
        starts=layout.starts,
        tables=layout.tables,
        changes=layout.changes,
        forks=np.empty((genomes * layout.leaders, layout.starts.shape[1] + packed.values), np.float32),
        fork_states=np.zeros(genomes * layout.leaders, np.int64),
        results=np.zeros((genomes, len(layout.cases), frame.dtype()["score"].itemsize // 4), np.float32),
        recording=np.zeros((simulator.max_steps + 1 if record else 0, frame.rows() + packed.values), np.float32),
    )
