"""The Inspect page: a replay, the tabs that look inside it, and the panel that perturbs it."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QStackedLayout, QTabWidget, QWidget

from app.kit.docks import Dock, split
from app.kit.notice import Notice
from app.kit.widgets import GAP, button, column, empty_state, menu_text, named, panel, row
from app.pages.inspect.file_actions import ReplayFiles
from app.pages.inspect.panels.tabs import make_panels
from app.pages.inspect.perturbing import PerturbPanel
from app.pages.inspect.toolbar import Toolbar
from app.replay.inspection import Inspection
from app.replay.manual_control import ManualControl
from app.replay.task_views import view_of
from app.replay.transport import Transport
from app.replay.viewport import Viewport
from sim.controllers.controller import Controller

PANEL_WIDTH = 40  # characters


class InspectPage(QWidget):
    """Call `shutdown` when done."""

    def __init__(self, notice: Notice) -> None:
        super().__init__()
        self.inspection = Inspection(self)
        self.viewport = Viewport(self.inspection)
        self.transport = Transport(self.inspection.clock)
        self.follow = named(QCheckBox("Follow"), "Follow", "Keep the camera on the robot (F)")
        self.follow.setChecked(True)
        self.side = named(QCheckBox("Side"), "Side view", "See it flat, from the side (S)")
        self.perturb = PerturbPanel(self.inspection)
        self.flight = ManualControl(self.viewport)
        self.files = ReplayFiles(self.viewport, notice)
        self.tabs = QTabWidget()
        self.toolbar = Toolbar(self.files, self.flight, self.tabs)
        self.panels = make_panels(self.inspection)
        for each in self.panels:
            self.tabs.addTab(each, menu_text(each.title))

        self.stage, self.inside = Dock("Replay"), Dock("Inside the controller")
        controls = row((self.transport, 1), self.follow, self.side, self.stage.button)
        self.stage.hold(panel(column((self.viewport, 1), controls, margin=GAP, gap=4), "card"))
        self.tabs.setCornerWidget(self.inside.button)
        self.inside.hold(panel(column(self.tabs, margin=4), "card"))
        down = split(Qt.Orientation.Vertical, {self.stage: 580, self.inside: 420})
        down.setCollapsible(1, True)
        width = PANEL_WIDTH * self.fontMetrics().horizontalAdvance("0")
        across = split(Qt.Orientation.Horizontal, {down: 1, panel(column(self.perturb, margin=10), "card"): width})
        across.setStretchFactor(0, 1)
        self.splitters = {"down": down, "across": across}
        self._pages = QStackedLayout(self)
        self._pages.addWidget(
            empty_state(
                "Nothing to inspect yet",
                "Pick a controller from the gallery, click a point on a study's plot, or open a controller file.",
                button("Open a controller…", lambda: self.files.open_controller(self.show_controller), "open"),
            )
        )
        self._pages.addWidget(panel(column(self.toolbar, (across, 1), margin=12)))

        self.follow.toggled.connect(self.viewport.set_following)
        self.side.toggled.connect(self.viewport.set_side_on)
        self.inspection.case_changed.connect(self._mark_changes)
        self.inspection.controller_changed.connect(self._fit_controller)
        self.inspection.replayed.connect(self._fit_scene)

    def show_controller(self, controller: Controller) -> None:
        self.inspection.show_controller(controller)

    def show_study(self, path: Path) -> None:
        self.toolbar.show_study(path)
        for each in self.panels:
            each.show_study(path)

    def shutdown(self) -> None:
        self.inspection.shutdown()
        self.toolbar.jobs.shutdown()
        for each in self.panels:
            each.shutdown()

    def showEvent(self, event: QShowEvent) -> None:
        self.viewport.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        boxes: dict[int, QCheckBox] = {Qt.Key.Key_F: self.follow, Qt.Key.Key_S: self.side}
        if (box := boxes.get(event.key())) and box.isVisible():
            box.toggle()
        elif not self.transport.take_key(event):
            super().keyPressEvent(event)

    def _fit_controller(self) -> None:
        assert self.inspection.controller
        for index, each in enumerate(self.panels):
            self.tabs.setTabVisible(index, each.applies(self.inspection.controller))
        for clickable in self.findChildren(QAbstractButton):  # a click leaves Space and the arrows to the replay
            clickable.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if not self._pages.currentIndex():
            self._pages.setCurrentIndex(1)
            self.inspection.clock.play()
        self.viewport.setFocus()

    def _fit_scene(self) -> None:
        """Each kind of task has its own scene, which may not have heard of the boxes' last changes."""
        scene = self.viewport.picture.scene
        self.follow.setVisible(scene.following is not None)
        self.side.setVisible(scene.side_on is not None)
        if scene.following is not None:
            self.viewport.set_following(self.follow.isChecked())
        self.viewport.set_side_on(self.side.isChecked())

    def _mark_changes(self) -> None:
        assert self.inspection.controller
        cockpit = view_of(self.inspection.controller.task).cockpit
        faults = [change for change in self.inspection.changes if not cockpit or change.knob != cockpit.knob]
        self.transport.scrubber.set_marks(change.step for change in faults if change.step)
