"""Beside the form: a robot in the treatment's world, and what its episode measures and scores."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from app.kit.jobs import Jobs
from app.kit.widgets import Line, column, configured, label, plain
from app.pages.design.profile import GroundProfile
from app.replay.preview import Preview
from evolution.analysis.content import readable, with_unit
from evolution.runs.treatment import Treatment
from evolution.studies.evaluation import champion_names, load_controllers
from sim.controllers.controller import Controller
from sim.networks.shapes import Linear
from sim.pluggable import require_plugins
from sim.task import Task
from sim.terrain.task import MIDDLE, TerrainTask
from sim.workers import Workers

SETTLE = 120  # ms without an edit
GRADE = 0.6  # of the way from the easiest case to the hardest
TIP = "Double-click to put it in the objective."


def example_controller(task: Task, workers: Workers) -> Controller:
    """The task's shipped ace in this world, with this body if its sensors fit. Failing that, random weights."""
    require_plugins(task)
    task = task.quickest()
    if (name := f"{task.label}-ace") in champion_names():
        [ace] = load_controllers(name)
        fits = (ace.task.sensors, ace.task.actuators) == (task.sensors, task.actuators)
        return Controller(name, task if fits else ace.task.tested_as(task), ace.network, ace.genome)
    genes = (network := Linear()).genes(len(task.sensors), len(task.actuators))
    return Controller("a random controller", task, network, np.random.default_rng(0).normal(0, 0.3, genes).astype("f"))


class TreatmentPreview(QFrame):
    """Call `shutdown` when done."""

    measure_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title, self.score = Line("heading"), label(role="heading", wrap=True)
        self.notice = label(role="warning", wrap=True)
        self.preview, self.profile = Preview(), GroundProfile()
        self.measures = configured(QTreeWidget(), accessibleName="Measures", rootIsDecorated=False, headerHidden=True)
        self.measures.setColumnCount(2)
        self.measures.setProperty("role", "flat")
        self.measures.header().setStretchLastSection(False)
        self.measures.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.measures.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.setLayout(
            column(
                self.title,
                self.notice,
                (self.preview, 5),
                self.profile,
                self.score,
                (self.measures, 4),
                margin=10,
                gap=6,
            )
        )
        self.jobs = Jobs(self, cores=1)
        self._treatment: Treatment | None = None
        self._shown: Task | None = None
        self._timer = QTimer(self, singleShot=True, interval=SETTLE)
        self._timer.timeout.connect(self._load)
        self.jobs.failed.connect(self._warn)
        self.preview.inspection.replayed.connect(self._fill)
        self.measures.itemActivated.connect(
            lambda item: self.measure_chosen.emit(item.data(0, Qt.ItemDataRole.UserRole))
        )
        self.title.setText("Preview")
        self._warn("")

    def show_treatment(self, treatment: Treatment) -> None:
        self._treatment = treatment
        self._fill()
        if self.isVisible():
            self._timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def shutdown(self) -> None:
        self._timer.stop()
        self.jobs.shutdown()
        self.preview.shutdown()

    def _load(self) -> None:
        if self._treatment and (task := self._treatment.task) != self._shown:
            self._shown = task
            self._warn(task.notice)
            self.jobs.submit(partial(example_controller, task), self._show)

    def _show(self, controller: Controller) -> None:
        graded = controller.task.case_groups()[0]
        self.title.setText(f"Preview, with {controller.name}")
        self.preview.show_afresh(controller, graded[int(GRADE * (len(graded) - 1))] if graded else None)

    def _warn(self, text: str) -> None:
        self.notice.setText(text)
        self.notice.setVisible(bool(text))

    def _fill(self) -> None:
        """The names are listed at once, and their values when the episode is in."""
        if not (treatment := self._treatment):
            return
        task, episode, measures = treatment.task, self.preview.inspection.episode, treatment.task.measures
        replay = episode.replay if episode and episode.controller.task.measures.keys() == measures.keys() else None
        if episode and isinstance(shown := episode.controller.task, TerrainTask):
            self.profile.show_ground(shown.ground(episode.replay.frames["knobs"][0]), 2 * MIDDLE * shown.scale)
        else:
            self.profile.show_ground(None)
        place = self.measures.verticalScrollBar().value()
        self.measures.clear()
        for name, measure in measures.items():
            value = readable(np.asarray(task.measured(replay, name)).item()) if replay else "…"
            item = QTreeWidgetItem(self.measures, [with_unit(name, measure.unit), value])
            item.setData(0, Qt.ItemDataRole.UserRole, name)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setToolTip(0, plain(f"{measure.help} {TIP}".strip()))
        self.measures.doItemsLayout()
        self.measures.verticalScrollBar().setValue(place)
        values = treatment.scoring().values(replay).tolist() if replay else []
        self.score.setText(f"Objective{'s' * (len(values) > 1)}: {'; '.join(map(readable, values)) or '…'}")
