"""A rail of activities, one page for each, and the ways from one to another."""

from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QIcon
from PySide6.QtWidgets import (
    QApplication,
    QButtonGroup,
    QMainWindow,
    QSizePolicy,
    QStackedLayout,
    QToolButton,
    QWidget,
)

from app.kit import dialogs, preferences
from app.kit.notice import Notice
from app.kit.theme import ICONS, theme
from app.kit.widgets import column, configured, panel, row
from app.pages.gallery import Gallery
from app.replay.task_views import task_views
from app.shell.places import Places
from evolution.papers import FIRST_DESIGN
from evolution.studies.creating import create_study
from evolution.studies.design.design import Design
from evolution.studies.hosts.starting import check_can_start
from evolution.studies.study import Study
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.task import Task

if TYPE_CHECKING:
    from app.pages.design.page import DesignPage
    from app.pages.inspect.page import InspectPage
    from app.pages.results.page import ResultsPage
    from app.pages.watch.page import WatchPage

Page = TypeVar("Page", bound=QWidget)
PAGES = {  # each is a property of the window, and has an icon of its name
    "gallery": ("Ctrl+G", "Demos, champions and finished studies"),
    "build": ("Ctrl+B", "Build a robot, or open an MJCF or URDF file"),
    "design": ("Ctrl+1", "Set up treatments and sweeps"),
    "watch": ("Ctrl+2", "Follow a study as it runs"),
    "inspect": ("Ctrl+3", "Replay a controller, look inside it and perturb it"),
    "results": ("Ctrl+4", "Figures and statistics"),
}
FIRST_SIZE = QSize(1440, 880)


class PagedWindow(QMainWindow):
    """A page is imported and built when it is first needed, which keeps the launch quick."""

    state_changed = Signal()  # the page, the study or its runner
    open_asked = Signal(Path, str)  # a file, and the page for it
    open_dialog_asked = Signal()
    edit_asked = Signal(Design)

    def __init__(self) -> None:
        super().__init__()
        configured(self, windowTitle="Evoyard", windowIcon=QIcon(str(ICONS / "evoyard.svg")))
        self.study: Study | None = None
        self._inspected: Study | None = None  # the last that Inspect was told of
        self.page = ""
        self.pages: dict[str, Any] = {}  # those that are built
        self._places: list[Places] = []
        self.notice = Notice()
        self.rail = {name: self._rail_button(name) for name in PAGES}
        group = QButtonGroup(self)
        for tab in self.rail.values():
            group.addButton(tab)
        self._stack = QStackedLayout()
        rail = panel(column(*self.rail.values(), None, margin=6, gap=4))
        rail.setObjectName("rail")
        self.setCentralWidget(panel(row(rail, (column((self._stack, 1), self.notice, gap=0), 1), gap=0)))
        self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize() * 0.95))
        if geometry := preferences.store().value("geometry"):
            self.restoreGeometry(geometry)

    @cached_property
    def gallery(self) -> Gallery:
        page = Gallery(self.notice)
        page.start_asked.connect(self.start)
        page.open_asked.connect(self.open_asked)
        page.build_asked.connect(lambda: self.show_page("build"))
        page.stage.inspect_asked.connect(self.show_controller)
        return self._adopt("gallery", page)

    @cached_property
    def build(self) -> Any:
        """The page of the task whose robots can be built."""
        page = resolve_name(next(view.builder for view in task_views() if view.builder))(
            self.notice, self._tasks_in_use
        )
        page.design_asked.connect(self.edit_asked)
        page.start_asked.connect(self.start)
        return self._adopt("build", page)

    @cached_property
    def design(self) -> "DesignPage":
        from app.pages.design.page import DesignPage

        page = DesignPage(self.notice)
        page.show_design(Design.load(FIRST_DESIGN))
        page.start_asked.connect(self.start)
        return self._adopt("design", page)

    @cached_property
    def watch(self) -> "WatchPage":
        from app.pages.watch.page import WatchPage

        page = WatchPage(self.notice, self.show_page, self.open_dialog_asked.emit)
        page.inspect_asked.connect(self.show_controller)
        page.explainer.episode_chosen.connect(self.show_controller)
        page.watching.changed.connect(self._show_state)
        page.watching.read.connect(self._share_study)
        return self._adopt("watch", page)

    @cached_property
    def inspect(self) -> "InspectPage":
        from app.pages.inspect.page import InspectPage

        return self._adopt("inspect", InspectPage(self.notice))

    @cached_property
    def results(self) -> "ResultsPage":
        from app.pages.results.page import ResultsPage

        page = ResultsPage(self.notice)
        page.episode_chosen.connect(self.show_controller)
        return self._adopt("results", page)

    @property
    def hosting(self) -> bool:
        """Whether this window is running its study, or holding it paused."""
        return self.study is not None and self.watch.watching.host.active

    def show_page(self, name: str) -> None:
        self.page = name
        self._stack.setCurrentWidget(getattr(self, name))
        for other, page in self.pages.items():  # one that is out of sight must not widen the window
            policy = QSizePolicy.Policy.Preferred if other == name else QSizePolicy.Policy.Ignored
            page.setSizePolicy(policy, policy)
        self._stack.invalidate()
        self.rail[name].setChecked(True)
        if name == "gallery":
            self.gallery.show_first_champion()
            self.gallery.offer_unfinished(self.study.path if self.study and self.hosting else None)
        self._share_study()
        self._show_state()

    def show_controller(self, controller: Controller, case: Case | None = None) -> None:
        self.inspect.show_controller(controller)
        if case:
            self.inspect.inspection.set_case(case)
        self.show_page("inspect")

    def show_study(self, study: Study, page: str = "watch") -> None:
        self.watch.show_study(study)
        self.study = study
        self.setWindowTitle(f"{study.path.name.replace('[*]', '[*][*]')} – Evoyard")
        preferences.add_recent(study.path)
        self.show_page(page)

    def may_leave_study(self) -> bool:
        question = "A study is running. Stop it? Every finished generation is kept, and you can resume it later."
        return not (self.hosting and self.watch.watching.running) or dialogs.confirm(self, question, "Stop it")

    def start(self, design: Design) -> None:
        """Run a design as a new study, in a file of its own."""
        with self.notice.catching():
            check_can_start(design)
            if self.may_leave_study():
                self.notice.hide()
                self.show_study(create_study(preferences.new_study_path(design.title), design))
                self.watch.start_study()
                if "design" in self.pages:
                    self.design.mark_started(design)

    def closeEvent(self, event: QCloseEvent) -> None:
        if "design" in self.pages and self.isVisible() and not self.design.may_discard():
            event.ignore()
            return
        self.shutdown()
        preferences.store().setValue("geometry", self.saveGeometry())

    def shutdown(self) -> None:
        """Save the study, finish any file that is being written, and end every thread."""
        QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
        try:
            for places in self._places:
                places.close()
            for name in sorted(self.pages, key=lambda name: name != "watch"):
                self.pages[name].shutdown()
            self.notice.jobs.shutdown()
        finally:
            QApplication.restoreOverrideCursor()

    def _rail_button(self, name: str) -> QToolButton:
        shortcut, tip = PAGES[name]
        tab = configured(
            QToolButton(), text=name.capitalize(), toolTip=f"{tip} ({shortcut})", checkable=True, iconSize=QSize(22, 22)
        )
        tab.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        tab.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        theme.set_icon(tab, name)
        tab.clicked.connect(lambda: self.show_page(name))
        return tab

    def _adopt(self, name: str, page: Page) -> Page:
        self.pages[name] = page
        self._stack.addWidget(page)
        self._places.append(Places(name, page))
        return page

    def _tasks_in_use(self) -> dict[str, Task]:
        """By where each is."""
        tasks = {"The robot in Design": self.design.draft.settings.task} if "design" in self.pages else {}
        controller = self.inspect.inspection.controller if "inspect" in self.pages else None
        return tasks | ({"The robot in Inspect": controller.task} if controller else {})

    def _share_study(self) -> None:
        """Tell the page on show that there is a study, or more of it."""
        if self.study and self.page == "results":
            self.results.show_study(self.study.path)
        elif self.study and self.page == "inspect" and self._inspected is not self.study:
            self._inspected = self.study
            self.inspect.show_study(self.study.path)

    def _show_state(self) -> None:
        self.state_changed.emit()
        if "design" in self.pages:
            self.design.cost.set_cores_busy(self.hosting and self.watch.watching.running)
