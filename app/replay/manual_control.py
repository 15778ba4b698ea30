"""Flying from the keyboard. Each key is a change at the playhead, so a flight is saved and replayed like any case."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent

from app.replay.task_views import Cockpit, view_of
from app.replay.viewport import Viewport
from sim.cases import Case, Change


class ManualControl(QObject):
    flying_changed = Signal(bool)

    def __init__(self, viewport: Viewport) -> None:
        super().__init__(viewport)
        self.viewport, self.inspection, self.clock = viewport, viewport.inspection, viewport.inspection.clock
        self.cockpit: Cockpit | None = None  # None unless flying
        self._held: list[int] = []  # the actions whose keys are down; the last one pressed acts
        viewport.installEventFilter(self)
        self.inspection.controller_changed.connect(self.stop)
        self.inspection.replayed.connect(self._stop_at_the_end)
        self.clock.moved.connect(self._stop_at_the_end)

    def start(self) -> None:
        """Wait at the start for the first key."""
        assert self.inspection.controller
        cockpit = view_of(self.inspection.controller.task).cockpit
        assert cockpit
        self.clock.pause()
        self.clock.seek(0)
        self.clock.looping = False
        conditions = [change for change in self.inspection.changes if change.knob != cockpit.knob]
        hands_off = Change(knob=cockpit.knob, value=cockpit.idle)
        self.inspection.set_case(Case(seed=self.inspection.case.seed, changes=(*conditions, hands_off)))
        self.cockpit, self._held = cockpit, []
        self.viewport.set_flight_advice(f"{cockpit.help} · Press one to start")
        self.viewport.setFocus()
        self.flying_changed.emit(True)

    def stop(self) -> None:
        if self.cockpit:
            self.cockpit, self.clock.looping = None, True
            self.viewport.set_flight_advice("")
            self.flying_changed.emit(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and self.cockpit and self._held:  # their release would go unseen
            self._held = []
            self.clock.pause()
            self._steer()
        if event.type() not in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease) or not self.cockpit:
            return False
        assert isinstance(event, QKeyEvent)
        if event.key() == Qt.Key.Key_Escape:
            self.stop()
            return True
        if (action := self.cockpit.keys.get(event.key())) is None:
            return False
        if not event.isAutoRepeat():
            self._held = [held for held in self._held if held != action]
            if event.type() == QEvent.Type.KeyPress:
                self._held.append(action)
                self.clock.set_playing(True)
                self.viewport.set_flight_advice(f"{self.cockpit.help} · Esc to stop")
            self._steer()
        return True

    def _steer(self) -> None:
        assert self.cockpit
        knob, step = self.cockpit.knob, self.clock.step
        action = self._held[-1] if self._held else self.cockpit.idle
        # After a rewind, what was flown from here on is flown anew.
        kept = [change for change in self.inspection.changes if change.knob != knob or change.step < step]
        steered = (*kept, Change(knob=knob, value=action, step=step))
        self.inspection.set_case(Case(seed=self.inspection.case.seed, changes=steered))

    def _stop_at_the_end(self) -> None:
        if self.cockpit and not self.inspection.jobs.busy:
            replay, knob = self.inspection.replay, self.cockpit.knob
            undone = all(change.knob != knob for change in self.inspection.changes)
            if undone or replay is None or self.clock.step >= replay.steps:
                self.stop()
