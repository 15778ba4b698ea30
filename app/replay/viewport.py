"""The widget that shows an inspection's episodes at its playhead, and lets the mouse shove the robot."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import QProgressBar

from app.kit.theme import theme
from app.kit.widgets import column, label, panel, row, set_role
from app.replay.caption import paint_card
from app.replay.inspection import Inspection
from app.replay.picture import Picture
from app.replay.scene import SERIES, Scene, Shot, drawable, paint_arrow
from app.replay.stage import Stage
from app.replay.task_views import view_of

PATIENCE_MS = 250  # work that ends sooner shows no progress
LEAST_SHOVE = 8  # px: a shorter drag is a click


class Viewport(Stage):
    def __init__(self, inspection: Inspection, titles: bool = True) -> None:
        super().__init__(inspection.clock)
        self.inspection = inspection
        self._titles = titles
        self._scenes: dict[str, Scene] = {}  # by kind of task; each keeps its camera
        self._flight_advice = ""
        self._shoving: tuple[QRectF, QPointF, bool] | None = None  # the pane, the drag's start, whether it was playing
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)

        self.message = label(wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar = QProgressBar(maximum=0)
        self.notice = panel(column(self.message, self._bar, margin=12), "card")
        self.notice.hide()
        self.setLayout(column(None, row(None, (self.notice, 2), None), None))

        self._patience.timeout.connect(self.notice.show)
        self._patience.timeout.connect(self.update)
        inspection.jobs.busy_changed.connect(self._show_busy)
        inspection.activity_changed.connect(self.message.setText)
        inspection.failed.connect(self._show_failure)
        inspection.replayed.connect(self._compose)
        theme.changed.connect(self._compose)

    def set_flight_advice(self, advice: str) -> None:
        """While there is any, a person is flying: it takes the place of the hint, and the ending is not given away."""
        self._flight_advice = advice
        self._compose()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer, clock = event.position(), self.inspection.clock
        if event.button() == Qt.MouseButton.LeftButton and (pane := self._pane_of_robot()):
            self._shoving = pane, self._pointer, clock.playing
            clock.pause()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._shoving:
            self._pointer = event.position()
            self.update()
        else:
            super().mouseMoveEvent(event)
        if not event.buttons():
            self.setCursor(Qt.CursorShape.OpenHandCursor if self._pane_of_robot() else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._shoving:
            (pane, start, playing), self._shoving = self._shoving, None
            clock, drag = self.inspection.clock, event.position() - start
            if drag.manhattanLength() >= LEAST_SHOVE and self.inspection.replay:
                self.inspection.set_knobs(self.picture.scene.shove(pane, self.picture.shots[0], drag), clock.step)
                playing = True
            clock.set_playing(playing)
            self.update()

    def _paint_over(self, painter: QPainter) -> None:
        if self._flight_advice:
            corner = self.picture.scene.caption_edge | Qt.AlignmentFlag.AlignRight
            paint_card(painter, QRectF(self.rect()), corner, [[(self._flight_advice, theme.colours.text)]])
        else:
            super()._paint_over(painter)
        if self._shoving:
            paint_arrow(painter, QLineF(self._shoving[1], self._pointer), QColor(theme.colours.warning))

    def _pane_of_robot(self) -> QRectF | None:
        """The pane whose robot is under the pointer, if its episode has not ended."""
        step = self.inspection.clock.step
        for pane, shot in self.picture.panes(QRectF(self.rect())):
            if step < shot.replay.steps and self.picture.scene.handle(pane, shot, step).contains(self._pointer):
                return pane
        return None

    def _compose(self) -> None:
        episodes, scene, shots = self.inspection.episodes, Scene(), []
        for episode, series in zip(episodes, SERIES, strict=False):
            name, task = episode.controller.name, episode.controller.task
            if task.kind not in self._scenes:
                self._scenes[task.kind] = view_of(task).scene()
            scene, cockpit = self._scenes[task.kind], view_of(task).cockpit
            if cockpit and any(change.knob == cockpit.knob for change in episode.replay.case.changes):
                name = f"You, against {name}"
            if len({other.controller.task.engine for other in episodes}) > 1:
                name = f"{name} on {task.engine}"
            ghost = drawable(episode.ghost) if episode.ghost else None
            shots.append(
                Shot(name if self._titles else "", task, drawable(episode.replay), ghost, theme.series(series))
            )
        self.picture = Picture(scene, tuple(shots), results=not self._flight_advice)
        lines = ("".join(text for text, _ in line) for shot in shots for line in self.picture.caption(shot))
        self.setAccessibleDescription("\n".join(lines))
        self.update()

    def _play_frame(self) -> None:
        if not self._patience.isActive():  # a new episode is moments away, and this frame would only delay it
            self.update()

    def _show_busy(self, busy: bool) -> None:
        self.notice.hide()
        self._bar.show()
        set_role(self.message, "")
        self._patience.start() if busy else self._patience.stop()

    def _show_failure(self, reason: str) -> None:
        self.message.setText(reason)
        set_role(self.message, "error")
        self._bar.hide()
        self.notice.show()
