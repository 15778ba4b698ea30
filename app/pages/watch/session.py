"""The study that is being watched: what its file says, and the runner that may be adding to it. Widgets show this."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

import resources
from app.kit.jobs import Jobs
from app.pages.watch import status
from app.pages.watch.feed import Feed, Reading, View
from app.pages.watch.runner_thread import RunnerThread
from evolution.studies.hosts.progress import Phase, Progress
from evolution.studies.hosts.runner import Runner
from evolution.studies.store.rows import RunInfo, Status
from evolution.studies.study import Study

SHORTEST_GAP, LONGEST_GAP = 1.0, 5.0  # s between looks at the file
SHARE = 0.02  # of one core, for reading and drawing it
CURVE_COST = 0.002  # s to draw one


class Watching(QObject):
    changed = Signal()  # the study, its runs or the runner's state
    read = Signal(Reading)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.study: Study | None = None
        self.reading: Reading | None = None
        self.runs: Sequence[RunInfo] = ()
        self.view = View()
        self.followed: int | None = None  # the run whose stages are marked
        self.host = RunnerThread(self)
        self.jobs = Jobs(self, cores=1)
        self._stamp: object = None  # of the file, when it was last read
        self._onlooker = status.Onlooker()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._poll)
        self.host.changed.connect(self._take_progress)
        self.host.failed.connect(self.failed)
        self.jobs.failed.connect(self._fail)

    @property
    def written_elsewhere(self) -> bool:
        return bool(self.reading and self.reading.being_written and not self.host.active)

    @property
    def shipped(self) -> bool:
        """Whether the study came with Evoyard, and so must stay as it is."""
        return self.study is not None and self.study.path.is_relative_to(resources.FOLDER)

    @property
    def running(self) -> bool:
        """Here, and neither paused nor stopping."""
        paused = self.host.progress and self.host.progress.phase is Phase.PAUSED
        return self.host.active and not self.host.stopping and not paused

    @property
    def can_start(self) -> bool:
        unfinished = any(run.status in (Status.WAITING, Status.PAUSED) for run in self.runs)
        return unfinished and not (self.running or self.host.stopping or self.written_elsewhere or self.shipped)

    @property
    def progress(self) -> Progress:
        return self.host.progress or Progress(Phase.PREPARING, tuple(self.runs), None)

    def describe(self) -> str:
        if self.host.active:
            return "Stopping…" if self.host.stopping else status.describe_own(self.progress)
        if self.written_elsewhere:
            return self._onlooker.describe(self.progress)
        self._onlooker = status.Onlooker()
        return status.describe_idle(self.runs) if self.reading else "Reading…"

    def open(self, study: Study) -> None:
        runs = study.runs()
        self.host.shutdown()
        self.jobs.cancel()
        self.study, self._feed, self.reading, self.runs = study, Feed(study), None, runs
        self.view = View(self.view.axis, self.view.singly)
        self.refresh()
        self.changed.emit()

    def order(self, order: Callable[..., None], runs: Sequence[RunInfo] | None = None) -> None:
        """`order` is one of `Runner`'s pause, resume, cancel and retry. No runs means all."""
        assert self.study
        ids = None if runs is None else [run.id for run in runs]
        self.host.order(self.study.path, lambda runner: order(runner, ids))

    def start(self, edited_plugins: bool = False) -> None:
        def resume(runner: Runner, runs: None) -> None:
            runner.edited_plugins |= edited_plugins
            runner.resume()

        self.order(resume)

    def refresh(self) -> None:
        if self.study:
            self._stamp = self._stamp_now()
            work = partial(self._feed.read, self.view, self.followed)
            self.jobs.submit(work, partial(self._take_reading, self.host.active), interrupt=False)

    def shutdown(self) -> None:
        self.jobs.shutdown()
        self.host.shutdown()
        self._timer.stop()

    def _stamp_now(self) -> object:
        assert self.study
        try:
            facts = self.study.path.stat()
        except OSError:
            return None
        return facts.st_mtime_ns, facts.st_size, self.host.active or self.study.being_written()

    def _poll(self) -> None:
        self._timer.start()
        if not self.jobs.busy and self._stamp != self._stamp_now():
            self.refresh()

    def _take_progress(self) -> None:
        if self.host.progress:
            self.runs = self.host.progress.runs
        elif not self.host.active:
            self.jobs.cancel()
            self.refresh()
        self.changed.emit()

    def _take_reading(self, hosted: bool, reading: Reading) -> None:
        self.reading = replace(reading, being_written=False) if hosted else reading  # that writer was this window
        if not self.host.progress:  # the runner is a moment ahead of the file
            self.runs = reading.runs
        cost = reading.cpu_seconds + CURVE_COST * sum(map(len, reading.curves.values()))
        self._timer.start(round(1000 * min(max(cost / SHARE, SHORTEST_GAP), LONGEST_GAP)))
        self.changed.emit()
        self.read.emit(reading)

    def _fail(self, problem: str) -> None:
        self._timer.start(round(1000 * LONGEST_GAP))
        self.failed.emit(problem)
