"""What every tab of the inspector has in common."""

from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import ClassVar, TypeVar

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from app.kit.busy_bar import BusyBar
from app.kit.theme import theme
from app.kit.widgets import named
from app.replay.figures import Table
from app.replay.inspection import Episode, Inspection
from app.replay.plots import SmallPlot
from sim.controllers.controller import Controller
from sim.task import Task
from sim.workers import Workers

T = TypeVar("T")


class Panel(QWidget):
    """Shows the inspected episode and follows its clock. While hidden, it only notes that it has fallen behind."""

    title: ClassVar[str]
    task: ClassVar[type[Task]] = Task  # the tasks that it is for

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self.inspection = inspection
        self._stale = True
        self._shown: Episode | None = None
        for signal in (inspection.controller_changed, inspection.replayed, theme.changed):
            signal.connect(self.refresh)
        inspection.clock.moved.connect(self._follow)

    def applies(self, controller: Controller) -> bool:
        return isinstance(controller.task, self.task)

    def clear(self) -> None:
        raise NotImplementedError

    def draw(self, episode: Episode) -> None:
        """Fill the panel, which has been cleared."""
        raise NotImplementedError

    def show_step(self, step: int) -> None:
        """Mark a frame of the episode that was last drawn."""

    @property
    def ready(self) -> bool:
        """Whether it shows all that it is going to."""
        return self._shown is not None and not self._stale

    def table(self) -> Table:
        """What it shows, as data. Unless a panel knows better, that is the points of its curves."""
        plots = [plot for plot in self.findChildren(SmallPlot) if plot.isVisible()]
        return ("plot", "series", "x", "y"), [point for plot in plots for point in plot.points()]

    def show_study(self, path: Path) -> None:
        """The window has opened a study, which the panel may draw on."""

    def shutdown(self) -> None:
        """End any thread."""

    def refresh(self) -> None:
        self._stale = not self.isVisible()
        if self._stale:
            return
        episode = self.inspection.episode
        self._shown = episode if episode and self.applies(episode.controller) else None
        self.clear()
        if self._shown:
            self.draw(self._shown)
            self._follow()

    def chooser(self, name: str, tip: str, choices: Sequence[str] = ()) -> QComboBox:
        """A box whose choice redraws the panel."""
        box = named(QComboBox(), name, tip)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        box.addItems(choices)
        box.currentIndexChanged.connect(self.refresh)
        return box

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh() if self._stale else self._follow()

    def _follow(self) -> None:
        if self._shown and self.isVisible():
            self.show_step(min(self.inspection.clock.step, self._shown.replay.steps))


class ComputingPanel(Panel):
    """A panel that needs more than the replay, and works it out in the background."""

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.working = BusyBar()
        self._wanted: Hashable = None
        self._found: tuple[Hashable, object] = (None, None)
        self._answered = False
        self.working.jobs.failed.connect(self._abandon)
        inspection.case_changed.connect(self.case_changed)

    @property
    def ready(self) -> bool:
        return super().ready and self._answered

    def computed(self, question: Hashable, work: Callable[[Workers], T]) -> T | None:
        """The result of `work`, if it is known. If not, the work is started, and the panel is refreshed after it."""
        self._answered = question == self._found[0]
        if self._answered:
            self._abandon()
            self.working.say("")
            return self._found[1]  # type: ignore[return-value]
        if question != self._wanted:
            self._wanted = question
            self.working.jobs.submit(work, lambda result: self._deliver(question, result))
        return None

    def case_changed(self) -> None:
        """What is under way is for the old case. The new case's replay will ask again."""
        self._abandon()

    def shutdown(self) -> None:
        self.working.jobs.shutdown()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stale |= self._wanted is not None
        self._abandon()

    def _abandon(self) -> None:
        self._wanted = None
        self.working.jobs.cancel()

    def _deliver(self, question: Hashable, result: object) -> None:
        self._found, self._wanted = (question, result), None
        self.refresh()


def offer(box: QComboBox, choices: Sequence[str]) -> None:
    """Replace a box's choices without a signal. It stays on the same text, if that is still among them."""
    if list(choices) != [box.itemText(index) for index in range(box.count())]:
        with QSignalBlocker(box):
            chosen = box.currentText()
            box.clear()
            box.addItems(choices)
            box.setCurrentText(chosen)
