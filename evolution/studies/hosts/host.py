"""Where slices run: this machine's cores, or a Dask cluster."""

import logging
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from time import monotonic
from typing import Any, Protocol

from evolution.plugins import loaded_plugins, require_plugins
from evolution.studies.hosts.slices import Job, Slice, load_plugins, treatment_of, work
from sim.errors import UserError
from sim.task import FAST
from sim.workers import Workers, core_count, kill, process_pool

MAX_WORKERS = 1_024
THREADS_FIRST = 10.0  # s. Processes scale further than threads, but take too long to start for a short study.


class Dropped(Exception):
    """A slice was given up through no fault of its run."""


class Host(Protocol):
    slice_seconds: float

    def slots(self) -> int:
        """How many slices can run at once."""

    def submit(self, job: Job, rank: int, among: int) -> Future[Slice]:
        """`job` is number `rank`, from 0, of the `among` runs that share the host."""

    def result(self, future: Future[Slice]) -> Slice:
        """Raises the run's own error, or Dropped."""

    def drop(self, future: Future[Slice]) -> None:
        """Give a slice up. Its result will not be asked for."""

    def close(self) -> None: ...


class Cores:
    """One run gets every core, and many get one each."""

    slice_seconds = 0.25

    def __init__(self, count: int | None, settings: Iterable[str]) -> None:
        if count is not None and not 1 <= count <= MAX_WORKERS:
            raise UserError(f"workers is {count:,}, but must be from 1 to {MAX_WORKERS:,}.")
        self.count, self._settings, self._began = count or core_count(), settings, monotonic()
        self._threads = ThreadPoolExecutor(2 * self.count, thread_name_prefix="evoyard-run")  # some may be dropping
        self._spare: list[Workers] = []
        self._drops: dict[Future[Slice], Event] = {}
        self._processes: Any = None
        self._greetings: list[Future[None]] = []

    def slots(self) -> int:
        return self.count

    def submit(self, job: Job, rank: int, among: int) -> Future[Slice]:
        cores = self.count // among + (rank < self.count % among)
        # Reference engines start processes of their own.
        if among > 1 and treatment_of(job.settings).task.engine == FAST and rank < self._ready_processes(among):
            try:
                return self._processes.submit(_work_in_process, job, cores)
            except BrokenExecutor:
                self._greetings = []
        workers, dropped = self._workers(cores), Event()
        future = self._threads.submit(self._work_in_thread, job, workers, dropped)
        self._drops[future] = dropped
        return future

    def result(self, future: Future[Slice]) -> Slice:
        in_thread = self._drops.pop(future, None)
        if not in_thread and isinstance(future.exception(), BrokenExecutor):
            raise Dropped  # a process was killed; threads take over
        return future.result()

    def drop(self, future: Future[Slice]) -> None:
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

    def _work_in_thread(self, job: Job, workers: Workers, dropped: Event) -> Slice:
        def watch(_: float) -> None:
            if dropped.is_set():
                raise Dropped

        workers.watch = watch
        try:
            done = work(job, workers)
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


def _load(settings: list[str], plugins: list[str]) -> None:
    load_plugins(plugins)
    for each in settings:
        require_plugins(treatment_of(each))
    for task in {task.kind: task for task in (treatment_of(each).task for each in settings)}.values():
        task.replace(engine=FAST).prepare()


def _work_in_process(job: Job, cores: int) -> Slice:
    with Workers(cores) as workers:
        return work(job, workers if cores > 1 else None)


class Cluster:
    """Each thread of a Dask worker takes one run. The scheduler sends a lost worker's slice to another."""

    slice_seconds = 2.0

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UserError('A scheduler needs Dask. Install Evoyard with its "cluster" extra.') from None
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(f"No Dask scheduler answers at {address}: {error}") from None
        self._address, self._slots, self._counted = address, 0, -1.0
        self._executor: Executor = self._client.get_executor(pure=False)

    def slots(self) -> int:
        self._require_scheduler()
        if monotonic() - self._counted > 1:
            with suppress(OSError):  # if the scheduler has gone, the client soon says so
                self._slots, self._counted = sum(self._client.nthreads().values()), monotonic()
        return self._slots

    def submit(self, job: Job, rank: int, among: int) -> Future[Slice]:
        try:
            return self._executor.submit(work, job)
        except Exception:
            self._require_scheduler()
            raise

    def result(self, future: Future[Slice]) -> Slice:
        if future.cancelled() or isinstance(future.exception(), CancelledError):
            raise Dropped
        return future.result()

    def drop(self, future: Future[Slice]) -> None:
        future.cancel()

    def close(self) -> None:
        log = logging.getLogger("distributed.client")
        log.disabled = True  # it logs a traceback if it is closed while trying to reconnect
        self._client.close()
        log.disabled = False

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise UserError(f"The scheduler at {self._address} has gone. Finished generations are saved: resume later.")
