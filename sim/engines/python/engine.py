"""Runs a plain Python task's episodes one after another, with the compiled network."""

from collections.abc import Sequence
from functools import cache
from math import isfinite

import numpy as np

from sim.cases import Case
from sim.engine import Engine
from sim.engines.python.episode import Ended, Episode, RecordedEpisode
from sim.engines.python.kernels import KERNELS, LoneNetwork, warm_up
from sim.engines.python.task import PythonTask
from sim.episodes import Episodes
from sim.errors import UserError
from sim.networks.packing import Packed, pack
from sim.networks.shapes import Genome, Genomes, Network
from sim.results import Replay, Scores
from sim.workers import Prefetch, Workers


class PythonEngine(Engine):
    task: PythonTask

    def compiled(self) -> bool:
        return KERNELS.is_whole()

    def prepare(self, workers: Workers | None) -> None:
        KERNELS.ensure(workers)

    def play(self, episode: Episode, pictures: bool) -> str:
        return self.task.run(episode)

    def run(self, episodes: Episodes, workers: Workers | None, prefetch: Sequence[Prefetch]) -> Scores:
        task, cases, packed = self.task, episodes.cases, self._pack(episodes.network, episodes.genomes)
        task.check(*cases)
        scores = Scores.pending(len(episodes), task.extras, episodes.sensors)
        for place, (genome, case) in enumerate(zip(episodes.genome.tolist(), episodes.case.tolist(), strict=True)):
            network = LoneNetwork(packed, genome, sensing=scores.sensed is not None)
            episode = Episode(task, network, cases[case])
            scores.fitness[place], scores.outcome[place] = self._finish(episode, pictures=False)
            scores.steps[place] = episode.step
            if scores.sensed is not None:
                scores.sensed[place] = network.moments
            for name, value in episode.measures.items():
                scores.extras[name][place] = value
        return scores

    def record(self, network: Network, genome: Genome, case: Case, pictures: bool) -> Replay:
        task, packed = self.task, self._pack(network, [genome])
        episode = RecordedEpisode(task, LoneNetwork(packed, 0), case, pictures)
        fitness, outcome = self._finish(episode, pictures)
        episode.finish()
        frame = [
            ("score", [(name, np.float32) for name in ("steps", "fitness", *task.extras)]),
            ("knobs", [(name, np.float32) for name in task.knobs]),
            ("sensors", np.float32, (len(task.sensors),)),
            ("outputs", np.float32, (len(task.actuators),)),
        ]
        frames = np.array(list(episode.rows.values()), frame)
        activity = np.array(list(episode.values.values()))[:, packed.activity]
        return Replay(case, fitness, outcome, episode.step, episode.measures, frames, activity, episode.pictures)

    def _pack(self, network: Network, genomes: Genomes) -> Packed:
        _load()
        return pack(network, genomes, len(self.task.sensors), len(self.task.actuators), self.task.choice)

    def _finish(self, episode: Episode, pictures: bool) -> tuple[float, int]:
        task, names = self.task, [outcome.name for outcome in self.task.outcomes]
        try:
            ending = self.play(episode, pictures)
        except Ended as ended:
            ending = str(ended)
        if ending not in names:
            raise UserError(f'The task "{task.kind}" ended with {ending!r}, but its outcomes are: {", ".join(names)}.')
        if unknown := episode.measures.keys() - set(task.extras):
            raise UserError(f'The task "{task.kind}" measured "{min(unknown)}", which is not among its extras.')
        episode.measures = {name: float(episode.measures.get(name, 0)) for name in task.extras}
        episode.measures |= {name: 0.0 for name, value in episode.measures.items() if not isfinite(value)}
        if ending == names[-1] or not isfinite(episode.fitness):
            return task.worst_fitness, len(names) - 1
        return float(episode.fitness), names.index(ending)


@cache
def _load() -> None:
    KERNELS.ensure()
    warm_up()
