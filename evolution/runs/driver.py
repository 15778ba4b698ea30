"""Runs ask for scores, and the driver gets them. What several runs ask for at once is one flat list of episodes."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from sim.cases import Case
from sim.episodes import Episodes
from sim.networks.shapes import Genomes, Network
from sim.results import Scores
from sim.task import Task
from sim.workers import Prefetch, Workers

T = TypeVar("T")


@dataclass(eq=False)
class Request:
    """Every genome on every case."""

    task: Task
    network: Network
    genomes: Genomes
    cases: Sequence[Case]
    prefetch: Sequence[Prefetch] = ()  # as for `Workers.share`
    sensing: bool = False  # whether `Scores.sensed` is wanted
    known: Scores | None = None  # flat. Only the episodes that are pending in it are run.
    running: tuple[Episodes, int] | None = None  # the list that its episodes are in, and where they start

    @property
    def size(self) -> int:
        return len(self.genomes) * len(self.cases)

    def episodes(self) -> Episodes:
        every = Episodes.grid(self.network, self.genomes, self.cases, self.sensing and len(self.task.sensors))
        return every if self.known is None else every.only(self.known.steps < 0)

    def with_scores(self, scores: Scores, first: int) -> Scores:
        """`known`, with its pending episodes taken from `scores`, from `first` on."""
        if self.known is None:
            return scores if len(scores.steps) == self.size else scores[first : first + self.size]
        whole, pending = self.known.map(np.copy), self.known.steps < 0
        whole[pending] = scores[first : first + np.count_nonzero(pending)]
        return whole

    def so_far(self) -> Scores | None:
        """Any thread may ask, while the episodes run."""
        if (running := self.running) and (so_far := running[0].so_far):
            return self.with_scores(so_far(), running[1])
        return self.known


Asker = Generator[Request, Scores, T]  # it is sent (genomes, cases) scores, and ends with a result


def drive(askers: Sequence[Asker[T]], workers: Workers | None) -> list[T]:
    """No asker's scores depend on the others'."""
    results: list[Any] = [None] * len(askers)
    answers: dict[int, Any] = dict.fromkeys(range(len(askers)))
    while answers:
        alike: dict[object, dict[int, Request]] = {}
        for index, answer in answers.items():
            try:
                request = askers[index].send(answer)
            except StopIteration as ended:
                results[index] = ended.value
            else:
                alike.setdefault(len(askers) == 1 or (request.task, request.network, request.sensing), {})[index] = (
                    request
                )
        answers = {}
        for requests in alike.values():
            answers.update(zip(requests, _answer(list(requests.values()), workers), strict=True))
    return results


def _answer(requests: list[Request], workers: Workers | None) -> list[Scores]:
    wanted = [each for each in requests if each.known is None or (each.known.steps < 0).any()]
    if wanted:
        parts = [each.episodes() for each in wanted]
        episodes, firsts = Episodes.joined(parts), [sum(map(len, parts[:place])) for place in range(len(parts))]
        for request, first in zip(wanted, firsts, strict=True):
            request.running = episodes, first
        prefetch = [job for each in wanted for job in each.prefetch]
        scores = wanted[0].task.open_engine().score(episodes, workers, prefetch)
        for request, first in zip(wanted, firsts, strict=True):
            whole = request.with_scores(scores, first)
            request.running, request.known = None, whole
    return [_as_grid(each) for each in requests]


def _as_grid(request: Request) -> Scores:
    assert request.known
    shape = len(request.genomes), len(request.cases)
    return request.known.map(lambda values: values.reshape(*shape, *values.shape[1:]))
