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
        self.perturb = PerturbPanel(self.inspection)
        self.flight = ManualControl(self.viewport)
        self.files = ReplayFiles(self.viewport, notice)
        self.toolbar = Toolbar(self.files, self.flight)
        self.tabs = QTabWidget()
        self.panels = make_panels(self.inspection)
        for each in self.panels:
            self.tabs.addTab(each, menu_text(each.title))

        self.stage, self.inside = Dock("Replay"), Dock("Inside the controller")
        controls = row((self.transport, 1), self.follow, self.stage.button)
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
        self.inspection.controller_changed.connect(self._fit_controller)
        self.inspection.replayed.connect(self._fit_scene)

    def show_controller(self, controller: Controller) -> None:
        self.inspection.show_controller(controller)

    def show_study(self, path: Path) -> None:
        for each in self.panels:
            each.show_study(path)

    def shutdown(self) -> None:
        self.inspection.shutdown()
        for each in self.panels:
            each.shutdown()

    def showEvent(self, event: QShowEvent) -> None:
        self.viewport.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_F and self.follow.isVisible():
            self.follow.toggle()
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
        self.follow.setVisible(self.viewport.picture.scene.following is not None)
