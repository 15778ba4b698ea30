"""Genomes and cases as the arrays that the episode loop reads and fills. Threads share one batch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engines.compiled.layout import Layout
from sim.engines.compiled.simulator import Simulator
from sim.episodes import Episodes
from sim.lanes import WIDTH, Memory, allocate
from sim.networks.forward import NetworkState
from sim.networks.packing import Packed

GENOME, CASE, FORK, PLACE = range(4)  # an episode's columns. PLACE is where it stands in the list that was asked for.


class Batch(NamedTuple):
    claimed: NDArray[np.int64]  # one counter: how many episodes lanes have taken
    episodes: NDArray[np.int64]  # all leaders come first, so that most have parted before their followers' turn
    cases: NDArray[np.void]  # this and the next three are the layout's
    starts: NDArray[np.float32]
    tables: NDArray[np.float32]
    changes: NDArray[np.void]
    forks: NDArray[np.float32]  # (leaders, state rows + network values + sensed)
    fork_states: NDArray[np.int64]
    results: NDArray[np.float32]  # (episodes, score rows)
    sensed: NDArray[np.float32]  # (episodes, as in `Scores.sensed`), with no columns unless that is wanted
    ended: NDArray[np.int64]  # 1 once an episode's results are whole
    recording: NDArray[np.float32]  # (steps + 1, frame rows + network values), or empty


class LaneState(NamedTuple):
    """One thread's lanes."""

    memory: Memory
    network_state: NetworkState
    moments: Memory  # a row for each column of `sensed`
    place: NDArray[np.int64]
    case: NDArray[np.int64]
    next_change: NDArray[np.int64]
    fork: NDArray[np.int64]  # where the lane is to leave its fork, or -1


def new_lanes(simulator: Simulator, batch: Batch, packed: Packed) -> LaneState:
    memory = allocate(simulator.world.rows())
    memory[: batch.starts.shape[1]] = batch.starts[0, :, None]  # so that idle lanes hold sensible numbers
    memory[simulator.frame.rows_of("score")["done"]] = 1
    genome, dead_neuron, place, case, next_change, fork = np.full((6, WIDTH), -1)
    network_state = NetworkState(genome, dead_neuron, allocate(WIDTH, packed.values))
    return LaneState(memory, network_state, allocate(batch.sensed.shape[1]), place, case, next_change, fork)


def new_batch(simulator: Simulator, packed: Packed, layout: Layout, episodes: Episodes, record: bool) -> Batch:
    frame, (table, leaders) = simulator.frame, _in_order(layout, episodes)
    moments = 1 + 2 * episodes.sensors if episodes.sensors else 0
    return Batch(
        claimed=np.zeros(1, np.int64),
        episodes=table,
        cases=layout.cases,
        starts=layout.starts,
        tables=layout.tables,
        changes=layout.changes,
        forks=np.empty((leaders, layout.starts.shape[1] + packed.values + moments), np.float32),
        fork_states=np.zeros(leaders, np.int64),
        results=np.zeros((len(table), frame.dtype()["score"].itemsize // 4), np.float32),
        sensed=np.zeros((len(table), moments), np.float32),
        ended=np.zeros(len(table), np.int64),
        recording=np.zeros((simulator.max_steps + 1 if record else 0, frame.rows() + packed.values), np.float32),
    )


def _in_order(layout: Layout, episodes: Episodes) -> tuple[NDArray[np.int64], int]:
    """The episodes' rows, and how many lead. A follower whose leader is not among them goes all the way itself."""
    genome, case = episodes.genome, episodes.case
    table = np.empty((len(case), 4), np.int64)
    table[:, GENOME], table[:, CASE], table[:, FORK], table[:, PLACE] = genome, case, -1, np.arange(len(case))
    if not layout.shares:
        return table, 0
    leader = layout.cases["leader"][case]
    leads, family = (leader == case) & (layout.cases["followed"][case] > 0), genome * len(layout.cases) + leader
    if len(families := family[leads]):  # they rise, as episodes go genome by genome
        fork = families.searchsorted(family).clip(max=len(families) - 1)
        table[:, FORK] = np.where(families[fork] == family, fork, -1)
    return table[np.argsort(~leads, kind="stable")], len(families)
