"""Scores and records episodes, on either engine, in this thread or on workers."""

from collections.abc import Sequence
from functools import lru_cache, partial
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.cases import Case, PreparedCases
from sim.engines.compiled.batch import Batch, new_batch, new_lanes
from sim.engines.compiled.layout import Layout, new_layout
from sim.engines.compiled.loop import DIVERGED
from sim.engines.compiled.simulator import Reference, Simulator
from sim.engines.compiled.warmup import compile_elsewhere
from sim.errors import UserError
from sim.lanes import WIDTH
from sim.networks.packing import Packed, pack
from sim.networks.shapes import Genome, Genomes, Network
from sim.results import Replay, Scores
from sim.task import FAST, Task
from sim.workers import Prefetch, Workers

CASES_AT_ONCE = 2048  # bounds the memory that cases' starts and tables take
REFERENCE_JOB = 4 * WIDTH  # the most episodes in one job for another process, so that progress shows


@lru_cache(maxsize=64)
def simulator_of(task: Task) -> Simulator:
    compile_elsewhere(task)
    return task.simulator()


def layout_of(task: Task, cases: Sequence[Case]) -> Layout:
    known = cases.layouts if isinstance(cases, PreparedCases) else {}
    if (layout := known.get(task)) is None:
        layout = known[task] = new_layout(task, simulator_of(task), cases, fork=task.engine == FAST)
    return layout


def evaluate(
    task: Task,
    network: Network,
    genomes: Genomes,
    cases: Sequence[Case],
    workers: Workers | None,
    prefetch: Sequence[Prefetch],
) -> Scores:
    if not len(genomes) or not cases:
        raise UserError("There is nothing to evaluate: give at least one controller and one case.")
    task.require_engine()
    if workers and task.engine != FAST:
        return _scores(task, _score_in_processes(task, network, genomes, cases, workers))
    packed = pack(network, genomes, len(task.sensors), len(task.actuators))
    if len(cases) <= CASES_AT_ONCE:
        return _scores(task, _run(task, packed, cases, workers=workers, prefetch=prefetch).results)
    parts = []
    for first in range(0, len(cases), CASES_AT_ONCE):
        some = cases[first : first + CASES_AT_ONCE]
        span = (first / len(cases), len(some) / len(cases))
        parts.append(_run(task, packed, some, workers=workers, span=span).results)
    return _scores(task, np.concatenate(parts, axis=1))


def replay(task: Task, network: Network, genome: Genome, case: Case, workers: Workers | None) -> Replay:
    task.require_engine()
    if workers and task.engine != FAST:
        task.check(case)
        return workers.gather([workers.processes.submit(replay, task, network, genome, case, None)], lambda: 0.0)[0]
    packed = pack(network, [genome], len(task.sensors), len(task.actuators))
    batch = _run(task, packed, [case], record=True)
    scores, frame = _scores(task, batch.results), simulator_of(task).frame
    recording = batch.recording[: scores.steps.item() + 1]
    frames = recording[:, : frame.rows()].copy().view(_with_sensors(frame.dtype(), len(task.sensors)))[:, 0]
    activity = recording[:, frame.rows() + packed.activity]
    extras = {name: values.item() for name, values in scores.extras.items()}
    return Replay(case, scores.fitness.item(), scores.outcome.item(), scores.steps.item(), extras, frames, activity)


def _with_sensors(frame: np.dtype[np.void], count: int) -> np.dtype[np.void]:
    """The same layout, showing only the sensors that the task's settings give to the controller."""
    fields: Any = dict(frame.fields or {})
    fields["sensors"] = (np.dtype((np.float32, (count,))), fields["sensors"][1])
    return np.dtype(fields)


def _run(
    task: Task,
    packed: Packed,
    cases: Sequence[Case],
    record: bool = False,
    workers: Workers | None = None,
    span: tuple[float, float] = (0, 1),
    prefetch: Sequence[Prefetch] = (),
) -> Batch:
    """`span` is where this batch starts within the whole job, and its share of it."""
    simulator = simulator_of(task)
    batch = new_batch(simulator, packed, layout_of(task, cases), record)
    if task.engine != FAST:
        _run_reference(simulator, batch, packed, cases)
    elif workers is None:
        _run_fast(simulator, batch, packed)
    else:
        job, vectors = partial(_run_fast, simulator, batch, packed), ceil(batch.size / WIDTH)
        try:
            workers.share(
                job, vectors, prefetch, lambda: span[0] + span[1] * min(1.0, batch.claimed.item() / batch.size)
            )
        finally:
            batch.claimed[0] = batch.size  # if the work was dropped, lanes take no more of it
    return batch


def _run_fast(simulator: Simulator, batch: Batch, packed: Packed) -> None:
    type(simulator).run(new_lanes(simulator, batch, packed), batch, packed.networks, False)


def _run_reference(simulator: Simulator, batch: Batch, packed: Packed, cases: Sequence[Case]) -> None:
    lanes = new_lanes(simulator, batch, packed)
    worlds: dict[int, Reference] = {}
    while type(simulator).run(lanes, batch, packed.networks, True):
        states = simulator.state.read(lanes.memory)
        score = states["score"]
        for lane in np.flatnonzero(score["done"] == 0).tolist():
            if score["steps"][lane] == 0:
                worlds[lane] = simulator.open_reference(cases[lanes.case[lane]], states[lane])
            worlds[lane].move(states[lane])
        simulator.state.write(lanes.memory, states)


def _score_here(task: Task, network: Network, genomes: Genomes, cases: Sequence[Case]) -> NDArray[np.float32]:
    return _run(task, pack(network, genomes, len(task.sensors), len(task.actuators)), cases).results


def _score_in_processes(
    task: Task, network: Network, genomes: Genomes, cases: Sequence[Case], workers: Workers
) -> NDArray[np.float32]:
    size = min(REFERENCE_JOB, ceil(len(genomes) * len(cases) / workers.count))
    across = min(size, len(cases))
    down = max(1, size // across)
    grid = [
        [
            workers.processes.submit(_score_here, task, network, genomes[row : row + down], cases[at : at + across])
            for at in range(0, len(cases), across)
        ]
        for row in range(0, len(genomes), down)
    ]
    jobs = [job for row in grid for job in row]
    try:
        workers.gather(jobs, lambda: sum(job.done() for job in jobs) / len(jobs))
    finally:
        for job in jobs:
            job.cancel()
    return np.vstack([np.hstack([job.result() for job in row]) for row in grid])


def _scores(task: Task, results: NDArray[np.float32]) -> Scores:
    simulator = simulator_of(task)
    score = results.view(simulator.frame.dtype()["score"])[..., 0]
    diverged = (score["outcome"] == DIVERGED) | (score["outcome"] == len(task.outcomes) - 1)
    finite = np.where(np.isfinite(results), results, np.float32(0)).view(score.dtype)[..., 0]
    return Scores(
        fitness=np.where(diverged, simulator.worst_fitness, score["fitness"].astype(float)),
        outcome=np.where(diverged, len(task.outcomes) - 1, score["outcome"]).astype(np.int64),
        steps=score["steps"].astype(np.int64),
        extras={name: finite[name].astype(float) for name in task.extras},
    )
