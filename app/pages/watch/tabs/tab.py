"""What the tabs that follow one run have in common."""

from math import inf
from time import monotonic, thread_time
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from app.kit.jobs import Jobs
from app.kit.theme import theme
from app.kit.widgets import Line, column, label, panel, row
from app.replay.plots import SmallPlot
from evolution.analysis.content import with_unit
from evolution.studies.store.rows import RunInfo, Status
from evolution.studies.study import Study
from sim.workers import Workers

SHARE = 0.04  # of one core, while the run is going
REACH = 14  # px: how near the pointer must be to a point


class RunTab(QWidget):
    """It reads the run's checkpoint in the background, and only while it is on show. Call `shutdown` when done."""

    title: ClassVar[str]
    tip: ClassVar[str]
    hint: ClassVar[str] = ""

    picked = Signal(str, object, object)  # a heading, a Controller, and its Case or None

    def __init__(self) -> None:
        super().__init__()
        self.found: Any = None
        self.jobs = Jobs(self, cores=1)
        self.summary, self.pointed = Line(), Line("hint")
        self.notice = label(role="muted", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.notice)
        self._followed: tuple[Study, RunInfo] | None = None
        self._read_at: int | None = None  # generations
        self._next = -inf
        self.jobs.failed.connect(self._say)
        theme.changed.connect(self._redraw)

    @staticmethod
    def applies(study: Study, run: RunInfo, metrics: list[str]) -> bool:
        raise NotImplementedError

    def read(self, study: Study, run: RunInfo, workers: Workers) -> Any:
        """In the background."""
        raise NotImplementedError

    def draw(self, run: RunInfo) -> None:
        """Show `found`."""
        raise NotImplementedError

    def forget_run(self) -> None:
        """Drop whatever the user chose in the last run."""

    def arrange(self, plots: QWidget | QLayout, *controls: QWidget) -> None:
        top = row((self.summary, 1), *controls)
        self._pages.addWidget(panel(column(top, (plots, 1), self.pointed, margin=8, gap=4)))
        self.pointed.setText(self.hint)

    def show_run(self, study: Study, run: RunInfo) -> None:
        if not self._followed or self._followed[0] is not study or self._followed[1].id != run.id:
            self.jobs.cancel()
            self._say("Reading the run…")
            self._read_at, self._next = None, -inf
            self.pointed.setText(self.hint)
            self.forget_run()
        self._followed = study, run
        due = run.status is not Status.RUNNING or (monotonic() >= self._next and not self.jobs.busy)
        if due and self.isVisible() and self._read_at != run.generations:
            self.reload()

    def reload(self) -> None:
        def timed(workers: Workers) -> tuple[Any, float]:
            began = thread_time()
            return self.read(study, run, workers), thread_time() - began

        assert self._followed
        study, run = self._followed
        self._read_at = run.generations
        self.jobs.submit(timed, self._take)

    def score_name(self, name: str) -> str:
        assert self._followed
        treatment = self._followed[0].treatment(self._followed[1].treatment)
        return with_unit(name, treatment.task.fitness_unit if treatment.scoring().is_own else "")

    def shutdown(self) -> None:
        self.jobs.shutdown()

    def showEvent(self, event: QShowEvent) -> None:
        if self._followed:
            self.show_run(*self._followed)

    def _take(self, result: tuple[Any, float]) -> None:
        self.found, self._next = result[0], monotonic() + result[1] / SHARE
        self._pages.setCurrentIndex(1)
        self._redraw()

    def _redraw(self) -> None:
        if self.found is not None and self._followed:
            self.draw(self._followed[1])

    def _say(self, notice: str) -> None:
        self.found = None
        self.notice.setText(notice)
        self._pages.setCurrentIndex(0)


def nearest(plot: SmallPlot, xs: np.ndarray, ys: np.ndarray, x: float, y: float) -> int | None:
    """Of some points, the one that is under the pointer."""
    across, up = plot.getViewBox().viewPixelSize()
    distances = np.nan_to_num(np.hypot((xs - x) / across, (ys - y) / up), nan=np.inf)
    return int(distances.argmin()) if len(distances) and distances.min() <= REACH else None
