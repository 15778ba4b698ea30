"""The episode loop. A lane that finishes takes the next episode, so that none waits for its neighbours."""

from collections.abc import Callable
from math import cos, log, pi, sqrt
from typing import Any

import numpy as np

from sim.engines.compiled.batch import Batch, LaneState
from sim.engines.compiled.simulator import Score
from sim.lanes import WIDTH, Memory, any_lane, columns, is_finite, kernel, maximum, routine, template, where
from sim.lanes.arrays import add_atomically
from sim.networks.forward import forward
from sim.networks.packing import PackedNetworks

DIVERGED = -1
PENDING, READY, NO_FORK = 0, 1, -1  # the states of a fork
STEPS, DONE = Score.row_of("steps"), Score.row_of("done")


@template
def run_episodes(
    world: Any,
    lanes: LaneState,
    batch: Batch,
    networks: PackedNetworks,
    by_hand: bool,
    observe: Callable[..., None],
    act: Callable[..., None],
    move: Callable[..., None],
) -> bool:
    """Run episodes until the batch has none left, and return False.

    `observe(world)` sets the sensors and the score from the bodies. `act(world)` turns the outputs into what the motors
    do. `move(world, tables)` is the fast engine's step. If `by_hand`, return True in its place, for the caller to move
    the bodies and call again.
    """
    while True:
        world.score.steps += 1.0
        if any_lane(world.score.done > 0.0):
            waiting = _refill(lanes, batch, columns(world.score))
            if not any_lane(world.score.done == 0.0):
                if waiting:
                    continue
                return False
        _apply_changes(lanes, batch, columns(world.score)[STEPS])
        idle = world.score.done
        observe(world)
        world.score.done = maximum(world.score.done, idle)
        _control(world, lanes, batch, networks)
        act(world)
        if len(batch.recording) or any_lane(world.score.done > 0.0):
            _report(lanes, batch, columns(world.score))
        if by_hand:
            return True
        move(world, batch.tables)


@kernel
def _episode(batch: Batch, number: int) -> tuple[int, int, int]:
    """Its genome, case and fork. All leaders come first, so that most have parted before their followers' turn."""
    genomes, cases, _ = batch.results.shape
    leaders, later = len(batch.forks) // genomes, number - len(batch.forks)
    genome, turn = divmod(number, leaders) if later < 0 else divmod(later, cases - leaders)
    case = batch.order[turn if later < 0 else leaders + turn]
    fork = batch.cases[case].fork
    return genome, case, fork * genomes + genome if fork >= 0 else -1


@kernel
def _fork_for(batch: Batch, case: int, fork: int) -> int:
    """What this episode can expect of its leader."""
    return NO_FORK if batch.cases[case].leader == case else add_atomically(batch.fork_states, fork, 0)


@routine
def _refill(lanes: LaneState, batch: Batch, score: Memory) -> bool:
    """Give idle lanes the next episodes. Return True if the next one must wait for its leader, which is under way."""
    episodes, rows = batch.results.shape[0] * batch.results.shape[1], batch.starts.shape[1]
    for lane in range(WIDTH):
        if lanes.network_state.genome[lane] >= 0:
            continue
        number = batch.claimed[0]
        if number >= episodes:
            break
        _, case, fork = _episode(batch, number)
        if _fork_for(batch, case, fork) == PENDING:
            return True
        number = add_atomically(batch.claimed, 0, 1)
        if number >= episodes:
            break
        genome, case, fork = _episode(batch, number)
        plan, values = batch.cases[case], lanes.network_state.values[lane]
        lanes.network_state.genome[lane], lanes.case[lane], lanes.next_change[lane] = genome, case, plan.first_change
        lanes.fork[lane] = fork if plan.leader == case else -1
        # Another thread may have claimed first, and left an early follower. It walks the shared stretch itself.
        resumes = _fork_for(batch, case, fork) == READY
        for row in range(rows):
            own = batch.starts[case, row]
            shared = resumes and own == batch.starts[plan.leader, row]
            lanes.memory[row, lane] = batch.forks[fork, row] if shared else own
        for i in range(len(values)):
            values[i] = batch.forks[fork, rows + i] if resumes else 0.0
        score[DONE, lane] = 0.0
    return False


@kernel
def _apply_changes(lanes: LaneState, batch: Batch, steps: Memory) -> None:
    if len(batch.changes) > len(batch.cases):
        for lane in range(WIDTH):
            while lanes.network_state.genome[lane] >= 0 and batch.changes[lanes.next_change[lane]].step <= steps[lane]:
                change = batch.changes[lanes.next_change[lane]]
                lanes.memory[change.row, lane] = change.value
                lanes.next_change[lane] += 1


@kernel
def _control(world: Any, lanes: LaneState, batch: Batch, networks: PackedNetworks) -> None:
    knobs, score, sensors = world.knobs, world.score, columns(world.sensors)
    for lane in range(WIDTH):
        lanes.network_state.dead_neuron[lane] = knobs.dead_neuron[lane]
        if lanes.fork[lane] >= 0 and (world.parted + score.done)[lane] > 0:
            _leave_fork(lanes, batch, lane)
    if any_lane((knobs.sensor_noise + knobs.wipe_memory > 0.0) | (knobs.dead_sensor >= 0.0)):
        _impair(knobs, score, sensors, lanes, batch)
    forward(networks, lanes.network_state, sensors, columns(world.outputs))

    check = score.fitness
    for i in range(len(world.sensors)):
        check += world.sensors[i]
    for i in range(len(world.outputs)):
        check += world.outputs[i]
    score.done = where(is_finite(check), score.done, 1.0)
    score.outcome = where(is_finite(check), score.outcome, DIVERGED)


@routine
def _leave_fork(lanes: LaneState, batch: Batch, lane: int) -> None:
    fork, rows = lanes.fork[lane], batch.starts.shape[1]
    for row in range(rows):
        batch.forks[fork, row] = lanes.memory[row, lane]
    for i in range(lanes.network_state.values.shape[1]):
        batch.forks[fork, rows + i] = lanes.network_state.values[lane, i]
    add_atomically(batch.fork_states, fork, READY)
    lanes.fork[lane] = -1


@routine
def _impair(knobs: Any, score: Any, sensors: Memory, lanes: LaneState, batch: Batch) -> None:
    for lane in range(WIDTH):
        if lanes.network_state.genome[lane] < 0:
            continue
        if knobs.sensor_noise[lane] > 0:
            stream = _scramble(np.uint64(batch.cases[lanes.case[lane]].seed))
            for i in range(len(sensors)):
                draw = np.uint64(int(score.steps[lane]) * len(sensors) + i)
                sensors[i, lane] += knobs.sensor_noise[lane] * _normal(_scramble(stream + draw))
        if knobs.dead_sensor[lane] >= 0:
            sensors[int(knobs.dead_sensor[lane]), lane] = 0.0
        if knobs.wipe_memory[lane] > 0:
            for i in range(lanes.network_state.values.shape[1]):
                lanes.network_state.values[lane, i] = 0.0


@kernel
def _scramble(bits: np.uint64) -> np.uint64:
    """SplitMix64. Noise is a function of seed, step and sensor, so it is the same whenever it is switched on."""
    bits = (bits + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _normal(bits: np.uint64) -> float:
    """Box and Muller's method, on the two halves of `bits`."""
    high, low = float(bits >> np.uint64(32)), float(bits & np.uint64(0xFFFFFFFF))
    return sqrt(-2 * log((high + 1) / 2**32)) * cos(2 * pi * low / 2**32)


@routine
def _report(lanes: LaneState, batch: Batch, score: Memory) -> None:
    """Record the step if this is a replay, and hand in the episodes that have ended."""
    for lane in range(WIDTH):
        genome = lanes.network_state.genome[lane]
        if genome < 0:
            continue
        if len(batch.recording):
            frame, values = batch.recording[int(score[STEPS, lane])], lanes.network_state.values[lane]
            rows = len(frame) - len(values)
            for row in range(len(frame)):
                frame[row] = lanes.memory[row, lane] if row < rows else values[row - rows]
        if score[DONE, lane] > 0:
            for row in range(len(score)):
                batch.results[genome, lanes.case[lane], row] = score[row, lane]
            if lanes.fork[lane] >= 0:  # it diverged before it parted
                add_atomically(batch.fork_states, lanes.fork[lane], NO_FORK)
            lanes.network_state.genome[lane] = lanes.fork[lane] = -1
