"""Play, pause, step, scrub and speed."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QPointF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QSlider, QStyle, QWidget

from app.kit.theme import theme
from app.kit.widgets import icon_button, label, named, row
from app.replay.clock import Clock

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
HANDLE = 16  # px, as in theme.qss
LEAP = 10  # steps, with Shift held


class Timeline(QSlider):
    """A click anywhere takes the playhead there. A mark stands at each step in `marks`."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.marks: frozenset[int] = frozenset()

    def set_marks(self, steps: Iterable[int]) -> None:
        self.marks = frozenset(steps)
        self.update()

    def place_of(self, step: int) -> int:
        """px"""
        return HANDLE // 2 + QStyle.sliderPositionFromValue(0, self.maximum(), step, self.width() - HANDLE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The handle comes to the pointer first, so that the click goes on as a drag."""
        if event.button() == Qt.MouseButton.LeftButton:
            x = round(event.position().x()) - HANDLE // 2
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), x, self.width() - HANDLE))
        super().mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.colours.bad))
            for x in {self.place_of(step) for step in self.marks if step <= self.maximum()}:
                tip = QPointF(x, self.height() / 2 - 1)
                painter.drawPolygon([tip, tip + QPointF(-4, -8), tip + QPointF(4, -8)])


class Transport(QWidget):
    def __init__(self, clock: Clock) -> None:
        super().__init__()
        self.clock = clock
        self.play = icon_button("play", "Play or pause (Space)", clock.toggle)
        self.back = icon_button("left", "One step back (← or ,)", lambda: clock.step_by(-1))
        self.forward = icon_button("right", "One step on (→ or .)", lambda: clock.step_by(1))
        self.scrubber = named(Timeline(), "Playhead")
        self.scrubber.setPageStep(LEAP)
        self.time = label(role="muted")
        self.time.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.speed = named(QComboBox(), "Speed", "Speed (− and +)")
        self.speed.addItems([f"{speed:g}×" for speed in SPEEDS])
        self.setLayout(row(self.back, self.play, self.forward, (self.scrubber, 1), self.time, self.speed, gap=4))

        self.scrubber.sliderPressed.connect(clock.pause)
        self.scrubber.valueChanged.connect(clock.seek)
        self.speed.activated.connect(lambda index: clock.set_speed(SPEEDS[index]))
        clock.moved.connect(self._show_step)
        clock.changed.connect(self._show_clock)
        theme.changed.connect(self._show_clock)
        self._show_clock()

    def take_key(self, event: QKeyEvent) -> bool:
        """Act on a key that no control had a use for. Says whether it was one of the transport's."""
        clock, key = self.clock, Qt.Key
        steps = LEAP if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        shortcuts: dict[tuple[Qt.Key, ...], Callable[[], None]] = {
            (key.Key_Space, key.Key_K): clock.toggle,
            (key.Key_Left, key.Key_Comma): lambda: clock.step_by(-steps),
            (key.Key_Right, key.Key_Period): lambda: clock.step_by(steps),
            (key.Key_Home,): lambda: clock.seek(0),
            (key.Key_End,): lambda: clock.step_by(clock.last),
            (key.Key_Minus,): lambda: self._change_speed(-1),
            (key.Key_Plus, key.Key_Equal): lambda: self._change_speed(1),
        }
        for keys, act in shortcuts.items():
            if event.key() in keys:
                act()
                return True
        return False

    def _change_speed(self, by: int) -> None:
        self.clock.set_speed(SPEEDS[min(max(self.speed.currentIndex() + by, 0), len(SPEEDS) - 1)])

    def _show_clock(self) -> None:
        theme.set_icon(self.play, "pause" if self.clock.playing else "play")
        self.speed.setCurrentText(f"{self.clock.speed:g}×")
        with QSignalBlocker(self.scrubber):
            self.scrubber.setMaximum(self.clock.last)
        # A fixed size spares the page a new layout on every step.
        self.time.setText(self._describe(max(self.clock.last, 1000)) + " ")
        self.time.setFixedSize(self.time.sizeHint())
        self._show_step()

    def _show_step(self) -> None:
        with QSignalBlocker(self.scrubber):
            self.scrubber.setValue(self.clock.step)
        self.time.setText(self._describe(self.clock.step))

    def _describe(self, step: int) -> str:
        return f"{step * self.clock.time_step:.2f} s · step {step:,}"
