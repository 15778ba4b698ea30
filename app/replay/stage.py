"""A widget that shows a picture at a clock's playhead, and lets the mouse move its camera."""

from time import perf_counter

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.kit.theme import theme
from app.replay.caption import SMALL, paint_card
from app.replay.clock import Clock
from app.replay.picture import Picture
from app.replay.scene import Scene

PAINT_SHARE = 0.4  # the most of the time that playback may spend painting; a study needs the rest
ZOOM_PER_NOTCH = 1.15


class Stage(QWidget):
    """It paints only when something has changed, and the clock stands still while it is hidden."""

    painted = Signal()

    def __init__(self, clock: Clock) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus, mouseTracking=True, accessibleName="Replay")
        self.clock = clock
        self.picture = Picture(Scene(), ())
        self._image = QImage()
        self._showing: object = None  # everything that the image depends on
        self._pointer = QPointF()
        self._rested = 0.0  # when playback may next paint
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._play_frame)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(220, 140)
        clock.moved.connect(self._follow_clock)
        clock.changed.connect(self.update)
        clock.set_awake(False)

    def set_following(self, following: bool) -> None:
        self.picture.scene.following = following
        self.update()

    def set_side_on(self, side_on: bool) -> None:
        if self.picture.scene.side_on is not None:
            self.picture.scene.side_on = side_on
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(560, 360)

    def showEvent(self, event: QShowEvent) -> None:
        self.clock.set_awake(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.clock.set_awake(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        began = perf_counter()
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._current_image())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_over(painter)
        self._rested = max(self._rested, began + (perf_counter() - began) / PAINT_SHARE)
        self.painted.emit()

    def enterEvent(self, event: object) -> None:
        self.update()

    def leaveEvent(self, event: object) -> None:
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._pointer = event.position() - self._pointer, event.position()
        if event.buttons() and self.picture.shots:
            pane, shot = self.picture.panes(QRectF(self.rect()))[0]
            self.picture.scene.drag(pane, shot, moved, sideways=event.buttons() != Qt.MouseButton.LeftButton)
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.picture.scene.reset_camera()
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.picture.scene.zoom(ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120))
        self.update()

    def _paint_over(self, painter: QPainter) -> None:
        """What is for the window alone, and not for a saved picture."""
        scene = self.picture.scene
        if hint := (self.underMouse() and scene.hint) or scene.notice:
            corner = scene.free_edge | Qt.AlignmentFlag.AlignLeft
            paint_card(painter, QRectF(self.rect()), corner, [[(hint, theme.colours.muted)]], SMALL)

    def _current_image(self) -> QImage:
        """It is kept, so that a hint or a progress bar on top costs no new frame."""
        clock = self.clock
        wanted = self.size(), clock.step, self.devicePixelRatioF(), clock.playing and clock.step < clock.last
        if (showing := (self.picture, dict(vars(self.picture.scene)), wanted)) != self._showing:
            self._showing, self._image = showing, self.picture.image(*wanted)
        return self._image

    def _follow_clock(self) -> None:
        if not self._rest.isActive():
            self._rest.start(max(0, round((self._rested - perf_counter()) * 1000)))

    def _play_frame(self) -> None:
        self.update()
