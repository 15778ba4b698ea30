"""The Inspect page: a replay, the tabs that look inside it, and the panel that perturbs it."""

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QSplitter, QStackedLayout, QTabWidget, QWidget

from app.inspect.filing import Filing
from app.inspect.flight import Flight
from app.inspect.panels import make_panels
from app.inspect.perturbing import PerturbPanel
from app.inspect.session import Inspection
from app.inspect.toolbar import Toolbar
from app.inspect.transport import Transport
from app.notice import Notice
from app.views.viewport import Viewport
from app.widgets import GAP, button, column, empty_state, menu_text, named, panel, row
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
        self.flight = Flight(self.viewport)
        self.filing = Filing(self.viewport, notice)
        self.toolbar = Toolbar(self.filing, self.flight)
        self.tabs = QTabWidget()
        for title, widget in make_panels(self.inspection):
            self.tabs.addTab(widget, menu_text(title))

        stage = column((self.viewport, 1), row((self.transport, 1), self.follow), margin=GAP, gap=4)
        self._down = _split(Qt.Orientation.Vertical, panel(stage, "card"), panel(column(self.tabs, margin=4), "card"))
        self._down.setSizes([580, 420])
        self._down.setCollapsible(1, True)
        self._across = _split(Qt.Orientation.Horizontal, self._down, panel(column(self.perturb, margin=10), "card"))
        self._across.setStretchFactor(0, 1)
        self._across.setSizes([1, PANEL_WIDTH * self.fontMetrics().horizontalAdvance("0")])
        self._pages = QStackedLayout(self)
        self._pages.addWidget(
            empty_state(
                "Nothing to inspect yet",
                "Pick a controller from the gallery, click a point on a study's plot, or open a controller file.",
                button("Open a controller…", lambda: self.filing.open_controller(self.show_controller), "open"),
            )
        )
        self._pages.addWidget(panel(column(self.toolbar, (self._across, 1), margin=12)))

        self.follow.toggled.connect(self.viewport.set_following)
        self.inspection.controller_changed.connect(self._fit_controller)
        self.inspection.replayed.connect(self._fit_scene)

    def show_controller(self, controller: Controller) -> None:
        self.inspection.show_controller(controller)

    def save_layout(self, settings: QSettings) -> None:
        settings.setValue("inspect/down", self._down.saveState())
        settings.setValue("inspect/across", self._across.saveState())

    def restore_layout(self, settings: QSettings) -> None:
        for splitter, key in ((self._down, "inspect/down"), (self._across, "inspect/across")):
            if settings.contains(key):
                splitter.restoreState(settings.value(key))

    def shutdown(self) -> None:
        self.inspection.shutdown()
        for widget in map(self.tabs.widget, range(self.tabs.count())):
            if shutdown := getattr(widget, "shutdown", None):
                shutdown()

    def showEvent(self, event: QShowEvent) -> None:
        self.viewport.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_F and self.follow.isVisible():
            self.follow.toggle()
        elif not self.transport.take_key(event):
            super().keyPressEvent(event)

    def _fit_controller(self) -> None:
        for index in range(self.tabs.count()):
            applies = getattr(self.tabs.widget(index), "applies", None)
            self.tabs.setTabVisible(index, not applies or applies(self.inspection.controller))
        for clickable in self.findChildren(QAbstractButton):  # a click leaves Space and the arrows to the replay
            clickable.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if not self._pages.currentIndex():
            self._pages.setCurrentIndex(1)
            self.inspection.clock.play()
        self.viewport.setFocus()

    def _fit_scene(self) -> None:
        self.follow.setVisible(self.viewport.picture.scene.following is not None)


def _split(orientation: Qt.Orientation, *widgets: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=GAP)
    for widget in widgets:
        splitter.addWidget(widget)
    return splitter
