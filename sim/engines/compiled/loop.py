"""The episode loop. A lane that finishes takes the next episode, so that none waits for its neighbours."""

from collections.abc import Callable
from typing import Any

from sim.engines.compiled.batch import CASE, FORK, GENOME, PLACE, Batch, LaneState
from sim.engines.compiled.simulator import Score
from sim.lanes import WIDTH, Memory, any_lane, columns, is_finite, kernel, maximum, routine, template, where
from sim.lanes.arrays import add_atomically
from sim.networks.forward import forward
from sim.networks.noise import add_gumbel_noise, impair
from sim.networks.packing import SAMPLE, PackedNetworks
from sim.networks.sensing import note_sensors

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
def _fork_for(batch: Batch, number: int) -> int:
    """What this episode can expect of its leader."""
    fork = batch.episodes[number, FORK]
    return add_atomically(batch.fork_states, fork, 0) if fork >= 0 and number >= len(batch.forks) else NO_FORK


@routine
def _refill(lanes: LaneState, batch: Batch, score: Memory) -> bool:
    """Give idle lanes the next episodes. Return True if the next one must wait for its leader, which is under way."""
    episodes, rows = len(batch.episodes), batch.starts.shape[1]
    for lane in range(WIDTH):
        if lanes.network_state.genome[lane] >= 0:
            continue
        number = batch.claimed[0]
        if number >= episodes:
            break
        if _fork_for(batch, number) == PENDING:
            return True
        number = add_atomically(batch.claimed, 0, 1)
        if number >= episodes:
            break
        case, fork = batch.episodes[number, CASE], batch.episodes[number, FORK]
        plan, values = batch.cases[case], lanes.network_state.values[lane]
        lanes.network_state.genome[lane], lanes.place[lane] = (
            batch.episodes[number, GENOME],
            batch.episodes[number, PLACE],
        )
        lanes.case[lane], lanes.next_change[lane] = case, plan.first_change
        lanes.fork[lane] = fork if number < len(batch.forks) else -1
        # Another thread may have claimed first, and left an early follower. It walks the shared stretch itself.
        resumes = _fork_for(batch, number) == READY
        for row in range(rows):
            own = batch.starts[case, row]
            shared = resumes and own == batch.starts[plan.leader, row]
            lanes.memory[row, lane] = batch.forks[fork, row] if shared else own
        for i in range(len(values)):
            values[i] = batch.forks[fork, rows + i] if resumes else 0.0
        for i in range(len(lanes.moments)):
            lanes.moments[i, lane] = batch.forks[fork, rows + len(values) + i] if resumes else 0.0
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
    knobs, score = world.knobs, world.score
    sensors, outputs = columns(world.sensors)[: networks.inputs], columns(world.outputs)[: networks.outputs]
    for lane in range(WIDTH):
        lanes.network_state.dead_neuron[lane] = knobs.dead_neuron[lane]
        if lanes.fork[lane] >= 0 and (world.parted + score.done)[lane] > 0:
            _leave_fork(lanes, batch, lane)
    if any_lane((knobs.sensor_noise + knobs.wipe_memory > 0.0) | (knobs.dead_sensor >= 0.0)):
        _impair(knobs, score, sensors, len(world.sensors), lanes, batch)
    if len(lanes.moments):
        note_sensors(sensors, score.steps + 1.0, lanes.moments)
    forward(networks, lanes.network_state, sensors, outputs)
    if networks.choice == SAMPLE:
        _sample(score, outputs, lanes, batch)

    check = score.fitness
    for i in range(networks.inputs):
        check += world.sensors[i]
    for i in range(networks.outputs):
        check += world.outputs[i]
    score.done = where(is_finite(check), score.done, 1.0)
    score.outcome = where(is_finite(check), score.outcome, DIVERGED)


@routine
def _leave_fork(lanes: LaneState, batch: Batch, lane: int) -> None:
    fork, rows = lanes.fork[lane], batch.starts.shape[1]
    for row in range(rows):
        batch.forks[fork, row] = lanes.memory[row, lane]
    values = lanes.network_state.values[lane]
    for i in range(len(values)):
        batch.forks[fork, rows + i] = values[i]
    for i in range(len(lanes.moments)):
        batch.forks[fork, rows + len(values) + i] = lanes.moments[i, lane]
    add_atomically(batch.fork_states, fork, READY)
    lanes.fork[lane] = -1


@routine
def _impair(knobs: Any, score: Any, sensors: Memory, room: int, lanes: LaneState, batch: Batch) -> None:
    """`room` is the frame's rows for sensors, so that a sensor's noise is the same however many are in use."""
    for lane in range(WIDTH):
        if lanes.network_state.genome[lane] >= 0:
            faults = knobs.sensor_noise[lane], knobs.dead_sensor[lane], knobs.wipe_memory[lane]
            seed, step = batch.cases[lanes.case[lane]].seed, int(score.steps[lane])
            impair(sensors, lane, lanes.network_state.values[lane], seed, step * room, faults)


@routine
def _sample(score: Any, outputs: Memory, lanes: LaneState, batch: Batch) -> None:
    for lane in range(WIDTH):
        if lanes.network_state.genome[lane] >= 0:
            add_gumbel_noise(outputs, lane, batch.cases[lanes.case[lane]].seed, int(score.steps[lane]))


@routine
def _report(lanes: LaneState, batch: Batch, score: Memory) -> None:
    """Record the step if this is a replay, and hand in the episodes that have ended."""
    for lane in range(WIDTH):
        if lanes.network_state.genome[lane] < 0:
            continue
        if len(batch.recording):
            frame, values = batch.recording[int(score[STEPS, lane])], lanes.network_state.values[lane]
            rows = len(frame) - len(values)
            for row in range(len(frame)):
                frame[row] = lanes.memory[row, lane] if row < rows else values[row - rows]
        if score[DONE, lane] > 0:
            for row in range(len(score)):
                batch.results[lanes.place[lane], row] = score[row, lane]
            for row in range(len(lanes.moments)):
                batch.sensed[lanes.place[lane], row] = lanes.moments[row, lane]
            add_atomically(batch.ended, lanes.place[lane], 1)
            if lanes.fork[lane] >= 0:  # it diverged before it parted
                add_atomically(batch.fork_states, lanes.fork[lane], NO_FORK)
            lanes.network_state.genome[lane] = lanes.fork[lane] = -1
