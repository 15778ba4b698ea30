"""The followed run's current best, moving."""

from time import monotonic

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QStackedLayout, QWidget

from app.kit.jobs import Jobs
from app.kit.widgets import Line, button, column, empty_state, panel, row
from app.replay.preview import Preview
from evolution.runs.latest import current_best
from evolution.studies.store.rows import RunInfo, Status
from evolution.studies.study import Study
from sim.controllers.controller import Controller

LONGEST_TURN = 12.0  # s for which one controller is shown while there is a newer one
FIRST_TURN = 3.0  # s. Turns grow from this, because the first generations change fastest and are the least to look at.


def best_of(study: Study, run: RunInfo) -> Controller | None:
    """The latest generation's favourite while the run is going, and otherwise its champion."""
    if run.status is Status.RUNNING and (checkpoint := study.checkpoint(run)):
        return current_best(study.treatment(run.treatment), checkpoint)
    return study.champion(run)


class Best(QFrame):
    """A newer controller waits for the episode on show to end, so that the robot does not jump about."""

    inspect_asked = Signal(Controller)

    def __init__(self, waiting: str, *buttons: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.heading, self.name = Line("heading"), Line("hint")
        self.preview = Preview()
        self.inspect = button("Inspect", self._ask, "inspect", "Look inside this controller, and perturb it")
        header = row((column(self.heading, self.name, gap=0), 1), self.inspect, *buttons)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(empty_state("", waiting))
        self._pages.addWidget(panel(column(header, (self.preview, 1), margin=10)))
        self.jobs = Jobs(self, cores=1)
        self._shown: tuple[Study, RunInfo] | None = None
        self._since, self._turn = 0.0, FIRST_TURN

    @property
    def controller(self) -> Controller | None:
        return self.preview.inspection.controller

    def show_controller(self, heading: str, controller: Controller | None) -> None:
        if controller:
            self.heading.setText(heading)
            self.name.setText(controller.name)
            self._pages.setCurrentIndex(1)
            self.preview.show_controller(controller)
            self.preview.inspection.clock.seek(0)

    def clear(self) -> None:
        self.jobs.cancel()
        self._pages.setCurrentIndex(0)
        self._shown = None

    def follow(self, study: Study, run: RunInfo) -> None:
        if not run.generations:
            self.clear()
            return
        running = run.status is Status.RUNNING
        if self._shown and self._shown[0] is study and self._shown[1].id == run.id:
            before, clock = self._shown[1], self.preview.inspection.clock
            if (before.generations, before.status is Status.RUNNING) == (run.generations, running):
                return
            if running and monotonic() - self._since < (FIRST_TURN if clock.step == clock.last else self._turn):
                return
            self._turn = min(2 * self._turn, LONGEST_TURN)
        else:
            self._turn = FIRST_TURN
        self._shown, self._since = (study, run), monotonic()
        heading = "Current best" if running else "Champion"
        self.jobs.submit(lambda _: best_of(study, run), lambda best: self.show_controller(heading, best))

    def shutdown(self) -> None:
        self.jobs.shutdown()
        self.preview.shutdown()

    def _ask(self) -> None:
        self.inspect_asked.emit(self.controller)
