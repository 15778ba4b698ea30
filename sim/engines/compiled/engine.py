"""The engines of a task that has kernels: its fast one, and its reference, in which Python moves the bodies."""

from collections.abc import Sequence
from functools import lru_cache, partial
from math import ceil
from pkgutil import resolve_name

import numpy as np

from sim.cases import Case, PreparedCases
from sim.engine import Engine
from sim.engines.compiled.batch import Batch, LaneState, new_batch, new_lanes
from sim.engines.compiled.layout import Layout, joined_layouts, new_layout
from sim.engines.compiled.loop import DIVERGED
from sim.engines.compiled.simulator import Reference, Simulator, restated
from sim.engines.compiled.task import CompiledTask
from sim.episodes import Episodes
from sim.lanes import WIDTH
from sim.networks.packing import Packed, pack
from sim.networks.shapes import Genome, Genomes, Linear, Network
from sim.results import Replay, Scores
from sim.workers import Prefetch, Workers, in_turn

CASES_AT_ONCE = 2048  # bounds the memory that cases' starts and tables take

_loaded: set[str] = set()  # the kinds of task whose kernels this process holds


@lru_cache(maxsize=64)
def simulator_of(task: CompiledTask) -> Simulator:
    if task.kind not in _loaded:
        task.kernels.ensure()
    simulator = resolve_name(task.simulator)(task)
    if task.kind not in _loaded:  # all at once, while the cache is known to be whole
        _loaded.add(task.kind)
        network, quick = Linear(), task.quickest()
        genome = np.zeros(network.genes(len(task.sensors), len(task.actuators)), np.float32)
        quick.evaluate(network, [genome], [task.showcase()])
        simulator.load_other_kernels()
    return simulator


class FastEngine(Engine):
    """Threads take episodes from one pile, with the GIL released."""

    holds_gil = False
    task: CompiledTask

    def compiled(self) -> bool:
        return self.task.kind in _loaded or self.task.kernels.is_whole()

    def prepare(self, workers: Workers | None) -> None:
        if self.task.kind not in _loaded:
            self.task.kernels.ensure(workers)
        simulator_of(self.task)

    def lay_out(self, cases: PreparedCases) -> None:
        self._layout(cases)

    def run(self, episodes: Episodes, workers: Workers | None, prefetch: Sequence[Prefetch]) -> Scores:
        if episodes.case_count > CASES_AT_ONCE:
            return self._run_in_parts(episodes, workers)
        simulator, packed = simulator_of(self.task), self._pack(episodes.network, episodes.genomes)
        batch = self._batch(simulator, packed, episodes, record=False)
        episodes.so_far = partial(self._so_far, simulator, batch)
        if workers is None:
            self._simulate(simulator, batch, packed, episodes)
            return self._scores(simulator, batch)
        job, size = partial(self._simulate, simulator, batch, packed, episodes), len(episodes)
        try:
            workers.share(job, ceil(size / WIDTH), prefetch, lambda: min(1.0, batch.claimed.item() / size))
        finally:
            batch.claimed[0] = size  # if the work was dropped, lanes take no more of it
        return self._scores(simulator, batch)

    def record(self, network: Network, genome: Genome, case: Case, pictures: bool) -> Replay:
        simulator, episodes = simulator_of(self.task), Episodes.grid(network, [genome], [case])
        packed, frame = self._pack(network, [genome]), simulator.frame
        batch = self._batch(simulator, packed, episodes, record=True)
        self._simulate(simulator, batch, packed, episodes)
        scores = self._scores(simulator, batch)
        recording = batch.recording[: scores.steps.item() + 1]
        frames = (
            recording[:, : frame.rows()].copy().view(_with_sensors(simulator.shown(), len(self.task.sensors)))[:, 0]
        )
        activity = recording[:, frame.rows() + packed.activity]
        extras = {name: values.item() for name, values in scores.extras.items()}
        return Replay(case, scores.fitness.item(), scores.outcome.item(), scores.steps.item(), extras, frames, activity)

    def _simulate(self, simulator: Simulator, batch: Batch, packed: Packed, episodes: Episodes) -> None:
        type(simulator).run(self._lanes(simulator, batch, packed), batch, packed.networks, False)

    def _lanes(self, simulator: Simulator, batch: Batch, packed: Packed) -> LaneState:
        lanes = new_lanes(simulator, batch, packed)
        simulator.furnish(lanes.memory)
        return lanes

    def _pack(self, network: Network, genomes: Genomes) -> Packed:
        return pack(network, genomes, len(self.task.sensors), len(self.task.actuators), self.task.choice)

    def _layout(self, cases: Sequence[Case]) -> Layout:
        known, task = cases.layouts if isinstance(cases, PreparedCases) else {}, self.task
        if (layout := known.get(task)) is None:
            layout = known[task] = new_layout(task, simulator_of(task), cases, fork=not self.holds_gil)
        return layout

    def _batch(self, simulator: Simulator, packed: Packed, episodes: Episodes, record: bool) -> Batch:
        layout = joined_layouts([self._layout(cases) for cases in episodes.case_lists])
        return new_batch(simulator, packed, layout, episodes, record)

    def _run_in_parts(self, episodes: Episodes, workers: Workers | None) -> Scores:
        scores = Scores.pending(len(episodes), self.task.extras, episodes.sensors)
        firsts = range(0, episodes.case_count, CASES_AT_ONCE)
        episodes.so_far = lambda: scores.map(np.copy)
        for first, portion in in_turn(firsts, workers) if workers else ((first, None) for first in firsts):
            if len(chosen := np.flatnonzero(episodes.case // CASES_AT_ONCE == first // CASES_AT_ONCE)):
                scores[chosen] = self.run(episodes.only(chosen), portion, ())
        return scores

    def _so_far(self, simulator: Simulator, batch: Batch) -> Scores:
        pending = batch.ended == 0  # read first, as more may end while the results are copied
        scores = self._scores(simulator, batch._replace(results=batch.results.copy(), sensed=batch.sensed.copy()))
        scores.steps[pending] = -1
        return scores

    def _scores(self, simulator: Simulator, batch: Batch) -> Scores:
        results, last = batch.results, len(self.task.outcomes) - 1
        score = results.view(simulator.shown()["score"])[..., 0]
        diverged = (score["outcome"] == DIVERGED) | (score["outcome"] == last)
        finite = np.where(np.isfinite(results), results, np.float32(0)).view(score.dtype)[..., 0]
        return Scores(
            fitness=np.where(diverged, simulator.worst_fitness, score["fitness"].astype(float)),
            outcome=np.where(diverged, last, score["outcome"]).astype(np.int64),
            steps=score["steps"].astype(np.int64),
            extras={name: finite[name].astype(float) for name in self.task.extras},
            sensed=batch.sensed if batch.sensed.size else None,
        )


class ReferenceEngine(FastEngine):
    """The same loop, sensors, networks and score. It returns at every step, for the task's own library to move."""

    holds_gil = True
    job_size = 4 * WIDTH

    def require(self) -> None:
        self.task.require_reference()

    def _simulate(self, simulator: Simulator, batch: Batch, packed: Packed, episodes: Episodes) -> None:
        lanes, cases = self._lanes(simulator, batch, packed), episodes.cases
        worlds: dict[int, Reference] = {}
        while type(simulator).run(lanes, batch, packed.networks, True):
            states = simulator.state.read(lanes.memory)
            score = states["score"]
            for lane in np.flatnonzero(score["done"] == 0).tolist():
                if score["steps"][lane] == 0:
                    worlds[lane] = simulator.open_reference(cases[lanes.case[lane]], states[lane])
                worlds[lane].move(states[lane])
            simulator.state.write(lanes.memory, states)


def _with_sensors(frame: np.dtype[np.void], count: int) -> np.dtype[np.void]:
    """The same layout, showing only the sensors that the task's settings give to the controller."""
    return restated(frame, sensors=(np.float32, (count,)))
