"""A compact, looping view of a controller, with its task's main sliders."""

from PySide6.QtWidgets import QWidget

from app.kit.widgets import button, column
from app.replay.inspection import Inspection
from app.replay.knobs import SliderControl
from app.replay.task_views import view_of
from app.replay.viewport import Viewport
from sim.cases import Case, Change
from sim.controllers.controller import Controller


class Preview(QWidget):
    """Call `shutdown` when done."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.inspection = Inspection(self, ghosts=False)
        self.viewport = Viewport(self.inspection, titles=False)
        self.controls: dict[str, SliderControl] = {}
        self._sliders = column(gap=0)
        self.undo = button("Undo shoves", lambda: self.inspection.remove(*self._shoves()), "reset")
        self.setLayout(column((self.viewport, 1), self._sliders, self.undo))
        self.undo.hide()
        self.inspection.case_changed.connect(self._refresh)
        self.inspection.clock.play()

    def show_controller(self, controller: Controller) -> None:
        """The sliders stay as they are, if the task is of the same kind."""
        knobs = [controller.task.knobs[name] for name in view_of(controller.task).sliders]
        if knobs != [control.knob for control in self.controls.values()]:
            for control in self.controls.values():
                control.hide()
                control.deleteLater()
            self.controls = {knob.name: SliderControl(knob, self.inspection, one_line=True) for knob in knobs}
            for control in self.controls.values():
                self._sliders.addWidget(control)
        self.inspection.show_controller(controller)

    def show_afresh(self, controller: Controller, case: Case | None) -> None:
        """With the sliders as `case` has them, or else as the task's showcase does. The time stays."""
        self.inspection.undisturbed, self.inspection.changes = controller.task.showcase(), ()
        self.show_controller(controller)
        if case:
            self.inspection.set_case(case)

    def shutdown(self) -> None:
        self.inspection.shutdown()

    def _shoves(self) -> list[Change]:
        return [change for change in self.inspection.changes if change.knob not in self.controls]

    def _refresh(self) -> None:
        self.undo.setVisible(bool(self._shoves()))
        for control in self.controls.values():
            control.refresh()
