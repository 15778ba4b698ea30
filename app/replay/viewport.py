"""The widget that shows an inspection's episodes at its playhead, and takes the mouse."""

from time import perf_counter

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QHideEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from app.kit.theme import theme
from app.kit.widgets import column, label, panel, row, set_role
from app.replay.caption import SMALL, paint_card
from app.replay.inspection import Inspection
from app.replay.picture import Picture
from app.replay.scene import Scene, Shot, drawable, paint_arrow
from app.replay.task_views import view_of

PAINT_SHARE = 0.4  # the most of the time that playback may spend painting; a study needs the rest
PATIENCE_MS = 250  # work that ends sooner shows no progress
ZOOM_PER_NOTCH = 1.15
LEAST_SHOVE = 8  # px: a shorter drag is a click
SERIES = (0, 3)  # the controller's colour, and the rival's


class Viewport(QWidget):
    """It paints only when something has changed, and the clock stands still while it is hidden."""

    painted = Signal()

    def __init__(self, inspection: Inspection, titles: bool = True) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus, mouseTracking=True, accessibleName="Replay")
        self.inspection = inspection
        self.picture = Picture(Scene(), ())
        self._titles = titles
        self._scenes: dict[str, Scene] = {}  # by kind of task; each keeps its camera
        self._flight_advice = ""
        self._image = QImage()
        self._showing: object = None  # everything that the image depends on
        self._pointer = QPointF()
        self._shoving: tuple[QRectF, QPointF, bool] | None = None  # the pane, the drag's start, whether it was playing
        self._rested = 0.0  # when playback may next paint
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._play_frame)
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)

        self.message = label(wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar = QProgressBar(maximum=0)
        self.notice = panel(column(self.message, self._bar, margin=12), "card")
        self.notice.hide()
        self.setLayout(column(None, row(None, (self.notice, 2), None), None))
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(220, 140)

        self._patience.timeout.connect(self.notice.show)
        self._patience.timeout.connect(self.update)
        inspection.jobs.busy_changed.connect(self._show_busy)
        inspection.activity_changed.connect(self.message.setText)
        inspection.failed.connect(self._show_failure)
        inspection.replayed.connect(self._compose)
        inspection.clock.moved.connect(self._follow_clock)
        inspection.clock.changed.connect(self.update)
        inspection.clock.set_awake(False)
        theme.changed.connect(self._compose)

    def set_flight_advice(self, advice: str) -> None:
        """While there is any, a person is flying: it takes the place of the hint, and the ending is not given away."""
        self._flight_advice = advice
        self._compose()

    def set_following(self, following: bool) -> None:
        self.picture.scene.following = following
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(560, 360)

    def showEvent(self, event: QShowEvent) -> None:
        self.inspection.clock.set_awake(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.inspection.clock.set_awake(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        began, rect, scene = perf_counter(), QRectF(self.rect()), self.picture.scene
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._current_image())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            edges = Qt.AlignmentFlag
            free_edge = (edges.AlignTop | edges.AlignBottom) ^ scene.caption_edge
            if self._flight_advice:
                paint_card(
                    painter, rect, scene.caption_edge | edges.AlignRight, [[(self._flight_advice, theme.colours.text)]]
                )
            elif hint := (self.underMouse() and scene.hint) or scene.notice:
                paint_card(painter, rect, free_edge | edges.AlignLeft, [[(hint, theme.colours.muted)]], SMALL)
            if self._shoving:
                paint_arrow(painter, QLineF(self._shoving[1], self._pointer), QColor(theme.colours.warning))
        self._rested = max(self._rested, began + (perf_counter() - began) / PAINT_SHARE)
        self.painted.emit()

    def enterEvent(self, event: object) -> None:
        self.update()

    def leaveEvent(self, event: object) -> None:
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer, clock = event.position(), self.inspection.clock
        if event.button() == Qt.MouseButton.LeftButton and (pane := self._pane_of_robot()):
            self._shoving = pane, self._pointer, clock.playing
            clock.pause()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._pointer = event.position() - self._pointer, event.position()
        if not event.buttons():
            self.setCursor(Qt.CursorShape.OpenHandCursor if self._pane_of_robot() else Qt.CursorShape.ArrowCursor)
            return
        if not self._shoving and self.picture.shots:
            pane, shot = self.picture.panes(QRectF(self.rect()))[0]
            self.picture.scene.drag(pane, shot, moved, sideways=event.buttons() != Qt.MouseButton.LeftButton)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._shoving:
            (pane, start, playing), self._shoving = self._shoving, None
            clock, drag = self.inspection.clock, event.position() - start
            if drag.manhattanLength() >= LEAST_SHOVE and self.inspection.replay:
                self.inspection.set_knobs(self.picture.scene.shove(pane, self.picture.shots[0], drag), clock.step)
                playing = True
            clock.set_playing(playing)
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.picture.scene.reset_camera()
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.picture.scene.zoom(ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120))
        self.update()

    def _current_image(self) -> QImage:
        """It is kept, so that a hint or a progress bar on top costs no new frame."""
        clock = self.inspection.clock
        wanted = self.size(), clock.step, self.devicePixelRatioF(), clock.playing and clock.step < clock.last
        if (showing := (self.picture, dict(vars(self.picture.scene)), wanted)) != self._showing:
            self._showing, self._image = showing, self.picture.image(*wanted)
        return self._image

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

    def _follow_clock(self) -> None:
        if not self._rest.isActive():
            self._rest.start(max(0, round((self._rested - perf_counter()) * 1000)))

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
