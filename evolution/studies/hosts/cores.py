"""Runs slices on this machine's cores."""

from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from threading import Event
from time import monotonic
from typing import Any

from evolution.runs.journal import Journal
from evolution.studies.hosts.host import Dropped
from evolution.studies.hosts.slices import Job, Slice, treatment_of, work
from sim.errors import UserError
from sim.pluggable import Plugin, loaded_plugins, require_plugins
from sim.workers import Workers, core_count, kill, process_pool

MAX_WORKERS = 1_024
THREADS_FIRST = 10.0  # s. Processes scale further than threads, but take too long to start for a short study.


class Cores:
    """One run gets every core, and many get one each."""

    slice_seconds = 0.25

    def __init__(self, count: int | None, settings: Iterable[str]) -> None:
        if count is not None and not 1 <= count <= MAX_WORKERS:
            raise UserError(f"workers is {count:,}, but must be from 1 to {MAX_WORKERS:,}.")
        self.count, self._settings, self._began = count or core_count(), settings, monotonic()
        self._threads = ThreadPoolExecutor(2 * self.count, thread_name_prefix="evoyard-run")  # some may be dropping
        self._spare: list[Workers] = []
        self._drops: dict[Future[list[Slice]], Event] = {}
        self._processes: Any = None
        self._greetings: list[Future[None]] = []

    def slots(self) -> int:
        return self.count

    def submit(self, job: Job, rank: int, among: int, journal: Journal | None) -> Future[list[Slice]]:
        cores = self.count // among + (rank < self.count % among)
        # Slow generations keep a journal, and lose nothing to the GIL. Engines that hold it start their own processes.
        apart = among > 1 and not (journal or job.treatment.task.open_engine().holds_gil)
        if apart and rank < self._ready_processes(among):
            try:
                return self._processes.submit(_work_in_process, job, cores)
            except BrokenExecutor:
                self._greetings = []
        workers, dropped = self._workers(cores), Event()
        future = self._threads.submit(self._work_in_thread, job, workers, journal, dropped)
        self._drops[future] = dropped
        return future

    def result(self, future: Future[list[Slice]]) -> list[Slice]:
        in_thread = self._drops.pop(future, None)
        if not in_thread and isinstance(future.exception(), BrokenExecutor):
            raise Dropped  # a process was killed; threads take over
        return future.result()

    def drop(self, future: Future[list[Slice]]) -> None:
        if dropped := self._drops.pop(future, None):
            dropped.set()

    def close(self) -> None:
        for future in list(self._drops):
            self.drop(future)
        if self._processes:
            kill(self._processes)
        self._threads.shutdown(cancel_futures=True)
        for workers in self._spare:
            workers.close()

    def _workers(self, cores: int) -> Workers:
        """They are kept from slice to slice, as a reference engine's processes take seconds to start."""
        if fitting := next((workers for workers in self._spare if workers.count == cores), None):
            self._spare.remove(fitting)
            return fitting
        while self._spare:
            self._spare.pop().close()
        return Workers(cores)

    def _work_in_thread(self, job: Job, workers: Workers, journal: Journal | None, dropped: Event) -> list[Slice]:
        def watch(_: float) -> None:
            if dropped.is_set():
                raise Dropped

        workers.watch = watch
        try:
            done = work(job, workers, journal)
        except BaseException:
            workers.close()
            raise
        self._spare.append(workers)
        return done

    def _ready_processes(self, runs: int) -> int:
        """Threads go on until all are ready, and for good if they cannot load a treatment, or die."""
        if self._processes is None and monotonic() - self._began >= THREADS_FIRST:
            self._processes = process_pool(runs)
            self._greetings = [
                self._processes.submit(_load, list(self._settings), loaded_plugins()) for _ in range(runs)
            ]
        ready = all(each.done() and not each.exception() for each in self._greetings)
        return len(self._greetings) if ready else 0


def _load(settings: list[str], plugins: tuple[Plugin, ...]) -> None:
    treatments = [treatment_of(each, plugins) for each in settings]
    for treatment in treatments:
        require_plugins(treatment)
    for task in {each.task.kind: each.task for each in treatments}.values():
        if not task.quickest().open_engine().holds_gil:
            task.quickest().prepare()


def _work_in_process(job: Job, cores: int) -> list[Slice]:
    with Workers(cores) as workers:
        return work(job, workers if cores > 1 else None)
