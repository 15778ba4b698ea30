"""The robot that is being built, settling on the floor."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox, QWidget

from app.kit.jobs import Jobs
from app.kit.theme import theme
from app.kit.widgets import column, counted, label, named, row
from app.replay.caption import paint_card
from app.replay.clock import Clock
from app.replay.picture import Picture
from app.replay.scene import Shot
from app.replay.stage import Stage
from app.replay.transport import Transport
from app.replay.world.camera import Orbit
from app.tasks.robot.scene import LEVEL, RobotScene
from sim.cases import Case
from sim.results import Replay
from sim.task import Task
from sim.tasks.robot.task import RobotTask
from sim.tasks.robot.trial import Trial, try_out
from sim.terrain.ground import Ground
from sim.workers import Workers


@dataclass(frozen=True)
class Tried:
    task: RobotTask
    trial: Trial

    @property
    def facts(self) -> str:
        anatomy, model = self.task.anatomy, self.task.mj_model
        counts = counted(model.nu, "motor"), counted(model.nv, "freedom"), counted(len(self.task.sensors), "sensor")
        return " · ".join((f"{anatomy.mass:.3g} kg", *counts, f"{self.task.engine} engine"))


class TrialScene(RobotScene):
    first_orbit = Orbit(yaw=-1.05, pitch=0.36)
    hint = "Drag to orbit · Scroll to zoom"
    tried: Tried | None = None

    def ground(self, task: Task, frame: np.void) -> Ground:
        return LEVEL

    def paint(self, painter: QPainter, rect: QRectF, shot: Shot, step: int, draft: bool) -> None:
        super().paint(painter, rect, shot, step, draft)
        if self.tried:
            colours, trial = theme.colours, self.tried.trial
            lines = [
                [(trial.verdict, colours.good if trial.stands else colours.warning)],
                [(self.tried.facts, colours.text)],
            ]
            paint_card(painter, rect, self.caption_edge | Qt.AlignmentFlag.AlignLeft, lines)


class RobotPreview(QWidget):
    """Call `jobs.shutdown` when done."""

    shown = Signal(object)  # a Tried

    def __init__(self) -> None:
        super().__init__()
        self.tried: Tried | None = None
        self.clock, self.jobs, self._scene = Clock(self), Jobs(self, cores=1), TrialScene()
        self.stage, self.transport = Stage(self.clock), Transport(self.clock)
        self.flex = named(QCheckBox("Move the joints"), "Move the joints", "After it has settled, turn each in turn")
        self.side = named(QCheckBox("Side"), "Side view", "See it flat, from the side")
        self.notice = label(role="warning", wrap=True)
        controls = row((self.transport, 1), self.flex, self.side)
        self.setLayout(column((self.stage, 1), self.notice, controls, gap=4))
        for unwanted in (self.notice, self.transport.back, self.transport.forward, self.transport.time):
            unwanted.hide()
        self.side.setVisible(self._scene.side_on is not None)
        self.side.toggled.connect(self.stage.set_side_on)
        self.flex.toggled.connect(self._try_again)
        self._make: Callable[[], RobotTask] | None = None
        theme.changed.connect(self._compose)

    def try_robot(self, make: Callable[[], RobotTask], dragging: bool = False) -> None:
        """`make` is called in the background. While `dragging`, a trial that is under way is shown first."""
        self._make, flex = make, self.flex.isChecked()

        def work(workers: Workers) -> Tried:
            return Tried(task := make(), try_out(task, flex, workers))

        self.jobs.submit(work, self._show, interrupt=not dragging)

    def _try_again(self) -> None:
        if self._make:
            self.try_robot(self._make)

    def _show(self, tried: Tried) -> None:
        self.tried = self._scene.tried = tried
        self.notice.setText(tried.task.notice)
        self.notice.setVisible(bool(tried.task.notice))
        self._compose()
        self.clock.looping = self.flex.isChecked()
        self.clock.set_length(len(tried.trial.frames) - 1, tried.task.time_step)
        self.clock.seek(0)
        self.clock.play()
        self.shown.emit(tried)

    def _compose(self) -> None:
        if tried := self.tried:
            frames = tried.trial.frames
            replay = Replay(Case(), 0, 0, len(frames) - 1, {}, frames, np.zeros((0, 0), np.float32))
            shot = Shot("", tried.task, replay, None, theme.series(0))
            self.stage.picture = Picture(self._scene, (shot,), results=False)
            self.stage.setAccessibleDescription(f"{tried.trial.verdict}\n{tried.facts}")
            self.stage.update()
