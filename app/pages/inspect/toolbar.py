"""The Inspect page's top line: whose replay it is, on which engine, and the menus."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QTabWidget, QWidget

from app.kit import preferences
from app.kit.jobs import Jobs
from app.kit.theme import theme
from app.kit.widgets import Line, button, column, label, menu_text, named, row
from app.pages.inspect.file_actions import ReplayFiles
from app.pages.inspect.records import recorded_score, rivals_in
from app.replay.figures import figure_parts
from app.replay.manual_control import ManualControl
from app.replay.panel import Panel
from app.replay.task_views import view_of
from evolution.studies.evaluation import champion_names, load_controllers
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study

FACTS = "Show the time, obstacle and changes"
PIN, UNPIN = "Pin this episode as the ghost", "Unpin the ghost"
PLOTS = {"This tab as PDF…": ".pdf", "This tab as SVG…": ".svg", "This tab's data as CSV…": ".csv"}


class Toolbar(QWidget):
    def __init__(self, files: ReplayFiles, flight: ManualControl, tabs: QTabWidget) -> None:
        super().__init__()
        self.inspection = inspection = files.inspection
        self.title, self.record = Line("title"), Line("hint")
        self.record.hide()
        self.jobs = Jobs(self, cores=1)
        self._files, self._tabs = files, tabs
        self._study: Study | None = None
        self.engine = named(QComboBox(), "Engine", "The engine that simulates the replay")
        self.engine.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.fly = button(
            "Fly it yourself",
            lambda: flight.stop() if flight.cockpit else flight.start(),
            tip="Take the controls, against this controller's ghost",
        )
        self.commands: dict[str, QAction] = {}
        self.open = self._menu_button(
            "Open",
            "open",
            {
                "Open a controller…": lambda: files.open_controller(inspection.show_controller),
                "Open a perturbation…": files.open_perturbation,
            },
        )
        self.compare = self._menu_button(
            "Compare",
            "copy",
            {
                "With the other engine": inspection.compare_engines,
                "With a controller file…": lambda: files.open_controller(inspection.compare),
                "With whatever I open next": lambda: inspection.compare(inspection.controller),
                "Stop comparing": lambda: inspection.compare(None),
                PIN: lambda: inspection.pin(inspection.episode),
                UNPIN: lambda: inspection.pin(None),
            },
        )
        self.save = self._menu_button(
            "Save",
            "save",
            {
                "Picture…": files.save_picture,
                "MP4 video…": partial(files.save_video, ".mp4"),
                "GIF animation…": partial(files.save_video, ".gif"),
                FACTS: self._take_facts,
                **{text: partial(self._save_plots, suffix) for text, suffix in PLOTS.items()},
                "Traces as CSV…": files.save_traces,
                "Perturbation…": files.save_perturbation,
                "Controller…": files.save_controller,
            },
        )
        for made, firsts in ((self.compare, [PIN]), (self.save, [next(iter(PLOTS)), "Traces as CSV…"])):
            for first in firsts:
                made.menu().insertSeparator(self.commands[first])
        files.facts = bool(preferences.store().value("facts", False, bool))
        self.commands[FACTS].setCheckable(True)
        self.commands[FACTS].setChecked(files.facts)
        self.champions = QMenu("With a champion", self)
        self.compare.menu().insertMenu(self.commands["With a controller file…"], self.champions)
        menus = self.compare, self.open, self.save
        self.setLayout(
            row((column(self.title, self.record, gap=0), 1), self.fly, label("Engine", "muted"), self.engine, *menus)
        )

        self.engine.textActivated.connect(inspection.set_engine)
        flight.flying_changed.connect(lambda flying: self.fly.setText("Stop flying" if flying else "Fly it yourself"))
        inspection.controller_changed.connect(self._show_controller)
        inspection.rival_changed.connect(self._enable)
        inspection.replayed.connect(self._enable)
        self.champions.aboutToShow.connect(self._offer_champions)
        tabs.currentChanged.connect(self._enable)
        self.save.menu().aboutToShow.connect(self._enable)

    def show_study(self, path: Path) -> None:
        with self._files.notice.catching():
            self._study = Study(path)
            self._look_up_record()

    def _menu_button(self, title: str, icon: str, commands: dict[str, Callable[[], object]]) -> QPushButton:
        made = QPushButton(title)
        theme.set_icon(made, icon)
        menu = QMenu(made)
        for text, act in commands.items():
            self.commands[text] = menu.addAction(text, act)
        made.setMenu(menu)
        return made

    def _show_controller(self) -> None:
        controller = self.inspection.controller
        assert controller
        task = controller.task
        self.title.setText(f"{controller.name} · {controller.network.title}")
        self.engine.clear()
        self.engine.addItems(list(task.engines))
        self.engine.setCurrentText(task.engine)
        self.commands["With the other engine"].setEnabled(len(task.engines) > 1)
        self.fly.setVisible(view_of(task).cockpit is not None)
        self._look_up_record()

    def _look_up_record(self) -> None:
        def show(record: str) -> None:
            self.record.setText(record)
            self.record.setVisible(bool(record))

        show("")
        if (study := self._study) and (controller := self.inspection.controller):
            self.jobs.submit(lambda _: recorded_score(study, controller), show)

    def _take_facts(self) -> None:
        self._files.facts = self.commands[FACTS].isChecked()
        preferences.store().setValue("facts", self._files.facts)

    def _save_plots(self, suffix: str) -> None:
        if isinstance(panel := self._tabs.currentWidget(), Panel):
            self._files.save_plots(panel, suffix)

    def _compare_with(self, study: Study, run: RunInfo) -> None:
        self._files.notice.work(f"Opening {run.name}", lambda _: study.champion(run), self.inspection.compare)

    def _offer_champions(self) -> None:
        assert self.inspection.controller
        self.champions.clear()
        for old in self.champions.findChildren(QMenu):
            old.deleteLater()
        for name in champion_names():
            if (champion := load_controllers(name)[0]).task.label == self.inspection.controller.task.label:
                self.champions.addAction(menu_text(name), partial(self.inspection.compare, champion))
        if study := self._study:
            with self._files.notice.catching():
                for treatment, runs in rivals_in(study, self.inspection.controller).items():
                    menu = self.champions.addMenu(menu_text(treatment))
                    for run in runs:
                        menu.addAction(f"Replicate {run.replicate}", partial(self._compare_with, study, run))
        if self.champions.isEmpty():
            self.champions.addAction("None ships for this task").setEnabled(False)

    def _enable(self) -> None:
        self.save.setEnabled(self.inspection.episode is not None)
        self.commands["Stop comparing"].setEnabled(self.inspection.rival is not None)
        self.commands[PIN].setEnabled(self.inspection.episode is not None)
        self.commands[UNPIN].setEnabled(self.inspection.pinned is not None)
        plotted = bool((panel := self._tabs.currentWidget()) and figure_parts(panel))
        for text, suffix in PLOTS.items():
            self.commands[text].setEnabled(plotted or suffix == ".csv")
