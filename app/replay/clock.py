"""The playhead that every inspector follows."""

from time import perf_counter

from PySide6.QtCore import QObject, Qt, QTimer, Signal

TICK_MS = 20
END_HOLD = 1.2  # s for which the last step stays in view before a loop starts again


class Clock(QObject):
    """The step is worked out from the time that has passed, so a slow machine drops frames, never time."""

    moved = Signal(int)  # the new step
    changed = Signal()  # playing, speed or length

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.step = 0
        self.last = 0
        self.time_step = 0.02  # s
        self.speed = 1.0
        self.playing = False
        self.looping = True
        self._awake = True
        self._position = 0.0  # steps; it runs past `last` while the end is held
        self._ticked = 0.0
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    def set_length(self, last: int, time_step: float) -> None:
        if last > self.last:  # time spent resting on the old end does not count
            self._position = min(self._position, self.last)
        self.last, self.time_step = last, time_step
        self.changed.emit()
        if self.step > last:
            self.seek(last)

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.changed.emit()

    def set_playing(self, playing: bool) -> None:
        self.playing = playing
        self._update_timer()
        self.changed.emit()

    def set_awake(self, awake: bool) -> None:
        """Time stands still while nobody can see it, whether or not the clock is playing."""
        self._awake = awake
        self._update_timer()

    def play(self) -> None:
        if self.step == self.last:
            self.seek(0)
        self.set_playing(True)

    def pause(self) -> None:
        self.set_playing(False)

    def toggle(self) -> None:
        self.pause() if self.playing else self.play()

    def seek(self, step: int) -> None:
        self._move(max(0, min(step, self.last)))

    def step_by(self, steps: int) -> None:
        self.pause()
        self.seek(self.step + steps)

    def _update_timer(self) -> None:
        self._ticked = perf_counter()
        self._timer.start() if self.playing and self._awake else self._timer.stop()

    def _tick(self) -> None:
        before, self._ticked = self._ticked, perf_counter()
        steps_per_second = self.speed / self.time_step
        position = self._position + (self._ticked - before) * steps_per_second
        if self.looping and position > self.last + END_HOLD * steps_per_second and self.step == self.last:
            position = 0
        self._move(position)
        if position >= self.last > 0 and not self.looping:
            self.pause()

    def _move(self, position: float) -> None:
        self._position = position
        if (step := min(int(position), self.last)) != self.step:
            self.step = step
            self.moved.emit(step)
