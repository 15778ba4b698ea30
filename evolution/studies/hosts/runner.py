"""Runs a study. The commands, the API and the window's thread all host this."""

import json
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from time import monotonic, sleep

from evolution.plugins import loaded_plugins, require_plugins
from evolution.runs.advance import one_blas_thread
from evolution.studies.environment import check_can_continue, physics
from evolution.studies.hosts.host import Cluster, Cores, Dropped, Host
from evolution.studies.hosts.progress import Pace, Phase, Progress
from evolution.studies.hosts.saver import Saver
from evolution.studies.hosts.slices import Job, Slice
from evolution.studies.store.database import check_integrity
from evolution.studies.store.locking import sole_writer
from evolution.studies.store.rows import RunInfo, Status
from evolution.studies.study import Study
from sim.errors import UserError
from sim.workers import Workers

TICK = 0.05  # s
REPORT_GAP = 0.2  # s
GRACE = 0.75  # s beyond its length that a slice gets to end when its run is stopped
WANTED = (Status.WAITING, Status.RUNNING)
Ids = Iterable[int] | None  # None means every run


@dataclass
class RunningSlice:
    """A slice that is under way."""

    run: int
    began: float
    among: int  # how many runs shared the host
    deadline: float = inf


class Runner:
    """`run` blocks. The other methods return at once, and may be called from any thread or a signal handler.

    An order that is given while `run` is not going takes effect when it is next called. `report` is called in `run`'s
    thread, about five times a second.
    """

    def __init__(
        self,
        path: str | Path,
        workers: int | None = None,
        scheduler: str | None = None,
        report: Callable[[Progress], None] | None = None,
    ) -> None:
        self.study, self.workers, self.scheduler, self.report = Study(path), workers, scheduler, report
        self._orders: deque[tuple[tuple[Status, ...], Status, set[int] | None]] = deque()
        self._stopping = False

    def pause(self, runs: Ids = None) -> None:
        self._order(WANTED, Status.PAUSED, runs)

    def resume(self, runs: Ids = None) -> None:
        self._order((Status.PAUSED,), Status.WAITING, runs)

    def cancel(self, runs: Ids = None) -> None:
        """Finished generations are kept, and `retry` goes on from them."""
        self._order((*WANTED, Status.PAUSED), Status.CANCELLED, runs)

    def retry(self, runs: Ids = None) -> None:
        """Carry failed and cancelled runs on from their last checkpoints."""
        self._order((Status.FAILED, Status.CANCELLED), Status.WAITING, runs)

    def carry_on(self) -> None:
        """Resume every paused run and retry every failed one. Cancelled runs stay as they are."""
        self._order((Status.PAUSED, Status.FAILED), Status.WAITING, None)

    def stop(self) -> None:
        """Make `run` save every finished generation and return. Unfinished runs go on at the next `run`."""
        self._stopping = True

    @property
    def has_orders(self) -> bool:
        """Whether an order came too late for the last `run`."""
        return bool(self._orders)

    def run(self, linger: bool = False) -> Progress:
        """Run until nothing is waiting. With `linger`, also stay, as the study's writer, while any run is paused."""
        with ExitStack() as stack:
            stack.callback(setattr, self, "_stopping", False)
            stack.enter_context(sole_writer(self.study.path))
            stack.enter_context(one_blas_thread())
            check_integrity(self.study.path)
            self._runs = {run.id: run for run in self.study.runs()}
            self._running: dict[Future[Slice], RunningSlice] = {}
            self._checkpoints: dict[int, bytes] = {}  # of unfinished runs; they are newer than the file's
            self._settings: dict[str, str] = {}
            self._checked: set[int] = set()
            self._were_busy: set[int] = set()
            self._pace, self._reported = Pace(), -inf
            self.saver = stack.enter_context(closing(Saver(self.study)))
            self._report(Phase.PREPARING)
            with suppress(Dropped):
                self._take_orders(everything=True)
                self._run_slices(stack.enter_context(closing(self._open_host())), linger)
        return self._report(Phase.STOPPED, now=True)

    def _order(self, old: tuple[Status, ...], new: Status, runs: Ids) -> None:
        self._orders.append((old, new, None if runs is None else set(runs)))

    def _open_host(self) -> Host:
        return Cluster(self.scheduler) if self.scheduler else Cores(self.workers, self._settings.values())

    def _take_orders(self, everything: bool = False) -> None:
        if not self._orders and not everything:
            return
        while self._orders:
            old, new, ids = self._orders.popleft()
            for run in list(self._runs.values()):
                if run.status in old and (ids is None or run.id in ids):
                    self._update(run.id, status=new, error="")
        wanted = [run for run in self._runs.values() if run.status in WANTED]
        self._queue = [run.id for run in sorted(wanted, key=lambda run: run.replicate)]  # each treatment's first, first
        for run in wanted:
            if run.id not in self._checked:
                check_can_continue(self.study, run)
                self._checked.add(run.id)
        for name in dict.fromkeys(run.treatment for run in wanted if run.treatment not in self._settings):
            self._prepare(name)

    def _prepare(self, name: str) -> None:
        treatment = self.study.treatment(name)
        require_plugins(treatment)
        if not self.scheduler:
            phase = Phase.PREPARING if treatment.task.compiled() else Phase.COMPILING

            def watch(_: float) -> None:
                self._report(phase)
                if self._stopping:
                    raise Dropped

            self._report(phase, now=phase is Phase.COMPILING)
            with Workers(1, watch) as workers:
                treatment.task.prepare(workers)
        self._settings[name] = json.dumps(self.study.settings(name))
        self._pace.episodes[name] = treatment.episodes_per_generation

    def _run_slices(self, host: Host, linger: bool) -> None:
        try:
            while True:
                self._take_orders()
                active = [] if self._stopping else self._queue[: host.slots()]
                self._drop_overdue(host)
                self._launch(host, active)
                self.saver.tick()
                if not self._running and (self._stopping or not (self._queue or (linger and self._any_paused()))):
                    return
                idle = Phase.NO_WORKERS if self._queue else Phase.PAUSED
                self._report(Phase.RUNNING if active or self._stopping else idle)
                if not self._running:
                    sleep(TICK)
                for future in wait(self._running, TICK, FIRST_COMPLETED).done:
                    self._collect(host, future)
        finally:
            self._mark_running(set())

    def _any_paused(self) -> bool:
        return any(run.status is Status.PAUSED for run in self._runs.values())

    def _drop_overdue(self, host: Host) -> None:
        """A slice that is no longer wanted is given time to end, unless it is inside one long generation."""
        for future, running in list(self._running.items()):
            if not self._stopping and self._runs[running.run].status in WANTED:
                running.deadline = inf
            elif monotonic() > running.deadline:
                host.drop(future)
                del self._running[future]
            else:
                running.deadline = min(running.deadline, monotonic() + host.slice_seconds + GRACE)

    def _launch(self, host: Host, active: list[int]) -> None:
        busy = {running.run for running in self._running.values()}
        for rank, run_id in enumerate(active):
            if run_id not in busy and len(busy) < len(active):
                run = self._runs[run_id]
                checkpoint = self._checkpoints.get(run_id) or (self.study.checkpoint(run) if run.generations else None)
                settings, task = self._settings[run.treatment], self.study.task(run.treatment)
                job = Job(run, settings, physics(task), loaded_plugins(), checkpoint, host.slice_seconds)
                self._running[host.submit(job, rank, len(active))] = RunningSlice(run_id, monotonic(), len(active))
                busy.add(run_id)
        self._mark_running(busy)

    def _mark_running(self, busy: set[int]) -> None:
        for run_id in busy | self._were_busy:
            status = Status.RUNNING if run_id in busy else Status.WAITING
            if self._runs[run_id].status in WANTED and self._runs[run_id].status is not status:
                self._update(run_id, status=status)
        self._were_busy = busy

    def _collect(self, host: Host, future: Future[Slice]) -> None:
        running = self._running.pop(future)
        run = self._runs[running.run]
        try:
            done = host.result(future)
        except Dropped:
            return
        except Exception as error:  # whatever befalls one run, the others go on
            reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
            self._end(run.id, Status.FAILED, reason)
            return
        self._pace.add(run.treatment, len(done.records), (monotonic() - running.began) / running.among)
        self._checkpoints[run.id] = done.checkpoint
        run = self._update(run.id, generations=done.start + len(done.records), seconds=done.records[-1]["seconds"])
        self.saver.add(run, done)
        if run.generations >= run.target:
            del self._checkpoints[run.id]
            self._end(run.id, Status.DONE)

    def _end(self, run: int, status: Status, error: str = "") -> None:
        self._update(run, status=status, error=error)
        with suppress(ValueError):
            self._queue.remove(run)

    def _update(self, run: int, **changes: object) -> RunInfo:
        self._runs[run] = self._runs[run].changed(**changes)
        self.saver.add(self._runs[run])
        return self._runs[run]

    def _report(self, phase: Phase, now: bool = False) -> Progress:
        if now or monotonic() - self._reported >= REPORT_GAP:
            runs = tuple(self._runs.values())
            self.progress = Progress(phase, runs, self._pace.seconds_for(run for run in runs if run.status in WANTED))
            self._reported = monotonic()
            if self.report:
                self.report(self.progress)
        return self.progress
