"""The panel of everything that can be done to an episode, made from the task's knobs."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QScrollArea, QToolButton, QWidget

from app.kit.theme import theme
from app.kit.widgets import button, column, icon_button, label, named, panel, row, set_role
from app.pages.inspect.changes import ChangeList
from app.replay.describing import TERRAIN_KNOBS
from app.replay.inspection import Inspection
from app.replay.knobs import KnobControl, control_for
from app.replay.task_views import view_of
from sim.cases import Case, Knob
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.networks.activity import layout
from sim.parsing import parse
from sim.terrain.task import TerrainTask

LONG_GROUP = 6  # knobs: a group with more starts folded


def offered_knobs(controller: Controller) -> list[Knob]:
    """The task's knobs, with only the neurons that this network has, and without the one that flying sets."""
    task = controller.task
    knobs = task.knobs
    layers = layout(controller.network, controller.genome, len(task.sensors), len(task.actuators))
    neurons = sum(layer["output"].stop - layer["output"].start for layer in layers)
    knobs["dead_neuron"] = replace(knobs["dead_neuron"], choices=knobs["dead_neuron"].choices[: neurons + 1])
    cockpit = view_of(task).cockpit
    if isinstance(task, TerrainTask):
        terrain = {name: replace(knobs[name], group="Terrain") for name in TERRAIN_KNOBS}
        knobs = terrain | {name: knob for name, knob in knobs.items() if name not in terrain}
    return [knob for knob in knobs.values() if not cockpit or knob.name != cockpit.knob]


class PerturbPanel(QWidget):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self.inspection = inspection
        self.controls: dict[str, KnobControl] = {}
        self.when = named(QComboBox(), "When", "When the next change starts to act")
        self.when.addItems(["From the start", "From the playhead on"])
        self.seed = named(QLineEdit(placeholderText="none"), "Seed", "Draws the start. None is the task's exact start.")
        self.next_seed = icon_button("right", "The next seed", self._take_next_seed)
        self.problem = label(role="error", wrap=True)
        self.problem.hide()
        self.changes = ChangeList(inspection)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(
            column(
                row(label("Perturb", "heading"), (self.when, 1)),
                row(label("Seed"), self.seed, self.next_seed),
                self.problem,
                (self._scroll, 1),
                self.changes,
            )
        )
        self.when.activated.connect(self._show_values)
        self.seed.editingFinished.connect(self._take_seed)
        inspection.controller_changed.connect(self._build)
        inspection.case_changed.connect(self._show_case)
        inspection.clock.moved.connect(self._show_values)

    def acts_from(self) -> int:
        return self.inspection.clock.step if self.when.currentIndex() else 0

    def _build(self) -> None:
        assert self.inspection.controller
        knobs = offered_knobs(self.inspection.controller)
        if knobs == [control.knob for control in self.controls.values()]:
            return
        self.controls = {knob.name: control_for(knob, self.inspection, self.acts_from) for knob in knobs}
        faults = view_of(self.inspection.controller.task).faults
        parts: list[QWidget] = [button(title, partial(self._apply, *fault)) for title, fault in faults.items()]
        for group in dict.fromkeys(knob.group for knob in knobs):
            members = [control for control in self.controls.values() if control.knob.group == group]
            parts += _folding(group, panel(column(*members, gap=2)), len(members) <= LONG_GROUP)
        content = column(*parts, None, gap=4)
        content.setContentsMargins(0, 0, 6, 0)
        self._scroll.setWidget(panel(content))

    def _apply(self, knob: str, value: float) -> None:
        self.inspection.set_knobs({knob: value}, self.acts_from())

    def _show_case(self) -> None:
        seed = self.inspection.undisturbed.seed
        with QSignalBlocker(self.seed):
            self.seed.setText("" if seed is None else str(seed))
        self._show_problem("")
        for control in self.controls.values():
            control.refresh()

    def _show_values(self) -> None:
        for knob in {change.knob for change in self.inspection.changes if change.step} & self.controls.keys():
            self.controls[knob].refresh()

    def _take_seed(self) -> None:
        try:
            seed = parse(Case, {"seed": self.seed.text().strip() or None}).seed
        except UserError as error:
            self._show_problem(str(error))
        else:
            self.inspection.set_seed(seed)

    def _take_next_seed(self) -> None:
        seed = self.inspection.undisturbed.seed
        self.seed.setText(str(0 if seed is None else seed + 1))
        self._take_seed()

    def _show_problem(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        set_role(self.seed, "invalid" if problem else "")


def _folding(title: str, body: QWidget, unfolded: bool) -> list[QWidget]:
    header = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    header.setText(title)
    header.setStyleSheet("font-weight: 600")

    def unfold(shown: bool) -> None:
        body.setHidden(not shown)
        theme.set_icon(header, "down" if shown else "right")

    header.clicked.connect(lambda: unfold(body.isHidden()))
    theme.set_icon(header, "down")
    if not unfolded:
        unfold(False)
    return [header, body]
