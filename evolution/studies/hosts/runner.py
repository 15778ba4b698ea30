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

from evolution.runs.advance import one_blas_thread
from evolution.runs.journal import Journal
from evolution.studies.design.setting_paths import plain
from evolution.studies.environment import check_can_continue, check_same_plugins, environment, physics
from evolution.studies.hosts.cluster import Cluster
from evolution.studies.hosts.cores import Cores
from evolution.studies.hosts.grouping import gains_from_company, next_groups
from evolution.studies.hosts.host import Dropped, Host
from evolution.studies.hosts.progress import Pace, Phase, Progress
from evolution.studies.hosts.saver import Saver
from evolution.studies.hosts.slices import Job, Slice
from evolution.studies.store.database import check_integrity
from evolution.studies.store.locking import sole_writer
from evolution.studies.store.rows import RunInfo, Status
from evolution.studies.study import Study
from sim.errors import UserError
from sim.pluggable import loaded_plugins, require_plugins
from sim.workers import Workers

TICK = 0.05  # s
REPORT_GAP = 0.2  # s
GRACE = 0.75  # s beyond its length that a slice gets to end when its run is stopped
SLOW = 1.0  # s, after which a slice's progress is shown, and its journal is saved so often
BYTES_PER_SECOND, LONGEST_SLICE = 8e6, 2.0  # a large checkpoint gets a longer slice, to keep down the share spent on it
WANTED = (Status.WAITING, Status.RUNNING)
Ids = Iterable[int] | None  # None means every run


@dataclass
class RunningJob:
    """A job that is under way."""

    runs: list[int]
    journal: Journal | None
    began: float
    among: int  # how many jobs shared the host
    seconds: float  # its length
    noted: float  # when its journal was last saved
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
        edited_plugins: bool = False,
    ) -> None:
        self.study, self.workers, self.scheduler, self.report = Study(path), workers, scheduler, report
        self._orders: deque[tuple[tuple[Status, ...], Status, set[int] | None]] = deque()
        self._stopping = False
        self.edited_plugins = edited_plugins  # whether runs may go on with other code than they last met
        self.saver: Saver | None = None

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
            self._running: dict[Future[list[Slice]], RunningJob] = {}
            self._checkpoints: dict[int, bytes] = {}  # of unfinished runs; they are newer than the file's
            self._journals = self.study.journals()
            self._settings: dict[str, str] = {}
            self._quick: set[str] = set()  # treatments whose generations were last seen to be short
            self._sociable: set[str] = set()  # treatments whose runs may be advanced together
            self._checked: set[int] = set()
            self._were_busy: set[int] = set()
            self._pace, self._reported = Pace(), -inf
            self.saver = self._saver = stack.enter_context(closing(Saver(self.study)))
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
        unchecked = [run for run in wanted if run.id not in self._checked]
        for name in dict.fromkeys(run.treatment for run in unchecked):
            require_plugins(self.study.treatment(name))
        for run in unchecked:
            check_can_continue(self.study, run)
        if not self.edited_plugins:
            check_same_plugins(self.study, unchecked)
        self._checked |= {run.id for run in unchecked}
        for name in dict.fromkeys(run.treatment for run in wanted if run.treatment not in self._settings):
            self._prepare(name)

    def _prepare(self, name: str) -> None:
        treatment = self.study.treatment(name)
        if not self.scheduler:
            phase = Phase.PREPARING if treatment.task.compiled() else Phase.COMPILING

            def watch(_: float) -> None:
                self._report(phase)
                if self._stopping:
                    raise Dropped

            self._report(phase, now=phase is Phase.COMPILING)
            with Workers(1, watch) as workers:
                treatment.task.prepare(workers)
            if gains_from_company(treatment):
                self._sociable.add(name)
        self._settings[name] = json.dumps(plain(treatment))
        self._pace.episodes[name] = treatment.episodes_per_generation

    def _run_slices(self, host: Host, linger: bool) -> None:
        try:
            while True:
                self._take_orders()
                active = 0 if self._stopping else min(len(self._queue), host.slots())
                self._drop_overdue(host)
                self._launch(host, active)
                for running in self._running.values():
                    if monotonic() - running.noted > SLOW:
                        self._keep_journal(running)
                self._saver.tick()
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
        """A job that is no longer wanted is given time to end, unless it is inside one long generation."""
        for future, running in list(self._running.items()):
            if not self._stopping and any(self._runs[run].status in WANTED for run in running.runs):
                running.deadline = inf
            elif monotonic() > running.deadline:
                self._keep_journal(running)
                host.drop(future)
                del self._running[future]
            else:
                running.deadline = min(running.deadline, monotonic() + running.seconds + GRACE)

    def _keep_journal(self, running: RunningJob) -> None:
        running.noted = monotonic()
        if running.journal and (saved := running.journal.save()):
            self._journals[running.runs[0]] = saved
            self._saver.add_journal(self._runs[running.runs[0]], saved)

    def _launch(self, host: Host, slots: int) -> None:
        busy = {run for running in self._running.values() for run in running.runs}
        if len(self._running) < slots:
            groups = next_groups([self._runs[run] for run in self._queue], slots, self._may_join)
            for rank, group in enumerate(groups):
                if group[0].id not in busy and len(self._running) < slots:
                    free = [run for run in group if run.id not in busy]
                    self._submit(host, free, rank, slots)
                    busy |= {run.id for run in free}
        self._mark_running(busy)

    def _may_join(self, run: RunInfo) -> bool:
        return run.treatment in self._sociable and run.treatment in self._quick and run.id not in self._journals

    def _submit(self, host: Host, runs: list[RunInfo], rank: int, among: int) -> None:
        first, journal = runs[0], None
        treatment = self.study.treatment(first.treatment)
        if not self.scheduler and (first.id in self._journals or first.treatment not in self._quick):
            journal = Journal(self._journals.get(first.id), [first.generations, environment(treatment)])
        saved = {r: self._checkpoints.get(r.id) or (self.study.checkpoint(r) if r.generations else None) for r in runs}
        size = sum(len(checkpoint or b"") for checkpoint in saved.values())
        seconds = max(host.slice_seconds, min(size / BYTES_PER_SECOND, LONGEST_SLICE))
        job = Job(saved, self._settings[first.treatment], physics(treatment.task), loaded_plugins(), seconds)
        now, future = monotonic(), host.submit(job, rank, among, journal)
        self._running[future] = RunningJob([run.id for run in runs], journal, now, among, seconds, noted=now)

    def _mark_running(self, busy: set[int]) -> None:
        for run_id in busy | self._were_busy:
            status = Status.RUNNING if run_id in busy else Status.WAITING
            if self._runs[run_id].status in WANTED and self._runs[run_id].status is not status:
                self._update(run_id, status=status)
        self._were_busy = busy

    def _collect(self, host: Host, future: Future[list[Slice]]) -> None:
        running = self._running.pop(future)
        name = self._runs[running.runs[0]].treatment
        try:
            slices = host.result(future)
        except Dropped:
            return
        except Exception as error:  # whatever befalls one run, the others go on
            if len(running.runs) > 1:
                self._sociable.discard(name)  # they try again apart, so that only one fails
            else:
                reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
                self._end(running.runs[0], Status.FAILED, reason)
            return
        seconds, generations = monotonic() - running.began, sum(len(done.records) for done in slices)
        self._pace.add(name, generations, seconds / running.among)
        (self._quick.add if seconds / generations < SLOW else self._quick.discard)(name)
        for run, done in zip(running.runs, slices, strict=True):
            self._take_slice(self._runs[run], done)

    def _take_slice(self, run: RunInfo, done: Slice) -> None:
        last, generations = done.records[-1], done.start + len(done.records)
        target = generations if self.study.treatment(run.treatment).has_reached_target(last) else run.target
        self._checkpoints[run.id] = done.checkpoint
        self._journals.pop(run.id, None)
        self._saver.add(self._update(run.id, generations=generations, seconds=last["seconds"], target=target), done)
        if generations >= target:
            del self._checkpoints[run.id]
            self._end(run.id, Status.DONE)

    def _end(self, run: int, status: Status, error: str = "") -> None:
        self._update(run, status=status, error=error)
        with suppress(ValueError):
            self._queue.remove(run)

    def _update(self, run: int, **changes: object) -> RunInfo:
        self._runs[run] = self._runs[run].changed(**changes)
        self._saver.add(self._runs[run])
        return self._runs[run]

    def _report(self, phase: Phase, now: bool = False) -> Progress:
        if now or monotonic() - self._reported >= REPORT_GAP:
            runs = tuple(self._runs.values())
            slow = (job for job in self._running.values() if monotonic() - job.began > max(SLOW, job.seconds))
            under_way = {job.runs[0]: job.journal.share() for job in slow if job.journal}
            left = self._pace.seconds_for(run for run in runs if run.status in WANTED)
            self.progress = Progress(phase, runs, left, under_way)
            self._reported = monotonic()
            if self.report:
                self.report(self.progress)
        return self.progress
