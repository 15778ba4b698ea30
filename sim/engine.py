"""What every engine offers. A task describes episodes, and one of its engines runs them."""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from math import ceil
from typing import Any, ClassVar

from sim.cases import Case, PreparedCases
from sim.episodes import Episodes
from sim.networks.shapes import Genome, Network
from sim.pluggable import portable
from sim.results import Replay, Scores
from sim.workers import Prefetch, Workers


class Engine:
    """No episode's result depends on the others, or on the workers. An engine holds nothing that cannot be pickled."""

    holds_gil: ClassVar[bool] = True  # so it is spread over processes, and not over threads
    job_size: ClassVar[int] = 16  # the most episodes that a process is sent at once, so that progress shows

    def __init__(self, task: Any) -> None:
        self.task = task

    def require(self) -> None:
        """Raise UserError, saying what to install, if it cannot run here."""

    def compiled(self) -> bool:
        """Whether `prepare` will be quick."""
        return True

    def prepare(self, workers: Workers | None) -> None:
        """Load whatever the first episode would wait for."""

    def lay_out(self, cases: PreparedCases) -> None:
        """Work out the cases' starts now, if that saves time later."""

    def run(self, episodes: Episodes, workers: Workers | None, prefetch: Sequence[Prefetch]) -> Scores:
        """In this process. An engine that holds the GIL is given no workers."""
        raise NotImplementedError

    def record(self, network: Network, genome: Genome, case: Case, pictures: bool) -> Replay:
        """One episode in this process, exactly as `run` has it."""
        raise NotImplementedError

    def score(self, episodes: Episodes, workers: Workers | None, prefetch: Sequence[Prefetch] = ()) -> Scores:
        """Flat scores. `prefetch` is as for `Workers.share`."""
        if not (workers and self.holds_gil):
            return self.run(episodes, workers, prefetch)
        self._prepare_for_processes(workers)
        size = min(self.job_size, ceil(len(episodes) / workers.count))
        jobs: dict[int, Future[Scores]] = {
            first: workers.processes.submit(portable(self.run, episodes.only(slice(first, first + size)), None, ()))
            for first in range(0, len(episodes), size)
        }
        episodes.so_far = so_far = partial(self._finished, len(episodes), episodes.sensors, size, jobs)
        try:
            workers.gather(list(jobs.values()), lambda: sum(job.done() for job in jobs.values()) / len(jobs))
        finally:
            for job in jobs.values():
                job.cancel()
        return so_far()

    def replay(self, network: Network, genome: Genome, case: Case, workers: Workers | None, pictures: bool) -> Replay:
        if not (workers and self.holds_gil):
            return self.record(network, genome, case, pictures)
        self._prepare_for_processes(workers)
        # Wait for a process to be free, so that replays which were given up never queue.
        workers.gather([workers.processes.submit(int)], lambda: 0.0)
        job = workers.processes.submit(portable(self.record, network, genome, case, pictures))
        return workers.gather([job], lambda: 0.0)[0]

    def _prepare_for_processes(self, workers: Workers) -> None:
        if not self.compiled():
            self.prepare(workers)

    def _finished(self, count: int, sensors: int, size: int, jobs: dict[int, Future[Scores]]) -> Scores:
        scores = Scores.pending(count, self.task.extras, sensors)
        for first, job in jobs.items():
            if job.done() and not job.cancelled() and not job.exception():
                scores[first : first + size] = job.result()
        return scores
