"""The Watch page: a study's progress, plots and runs, beside its current best."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressBar, QStackedLayout, QTabWidget, QWidget

from app.kit import dialogs
from app.kit.docks import Dock, split
from app.kit.jobs import Jobs
from app.kit.notice import Notice
from app.kit.picking import Shelf, ask_for_controller
from app.kit.theme import theme
from app.kit.widgets import Line, button, column, configured, empty_state, icon_button, label, panel, plain, row
from app.pages.watch import questions
from app.pages.watch.explain.explainer import Explainer
from app.pages.watch.plots import Plots
from app.pages.watch.runs import RunTable
from app.pages.watch.session import Watching
from app.pages.watch.tabs.cases import CasesTab
from app.pages.watch.tabs.front import FrontTab
from app.pages.watch.tabs.lineage import LineageTab
from app.pages.watch.tabs.map import MapTab
from app.replay.best import Best
from evolution.studies.hosts.runner import Runner
from evolution.studies.latest_run import can_open
from evolution.studies.maps import keeps_map
from evolution.studies.store.rows import RunInfo, Status
from evolution.studies.study import Study
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.errors import UserError

MOST_WARNINGS = 2
# For chosen runs: each order's icon, tooltip, and the statuses that it changes.
ORDERS = {
    Runner.pause: ("pause", "Pause the chosen runs", {Status.RUNNING, Status.WAITING}),
    Runner.resume: ("play", "Resume the chosen runs", {Status.PAUSED}),
    Runner.cancel: ("close", "Cancel the chosen runs", {Status.RUNNING, Status.WAITING, Status.PAUSED}),
    Runner.retry: ("reset", "Retry the chosen runs", {Status.FAILED, Status.CANCELLED}),
}


class WatchPage(QWidget):
    inspect_asked = Signal(Controller)

    def __init__(self, notice: Notice, show_page: Callable[[str], None], ask_to_open: Callable[[], None]) -> None:
        super().__init__()
        self._notice, self._jobs = notice, Jobs(self, cores=1)
        self.watching = watching = Watching(self)
        self.title, self.file, self.state = Line("title"), Line("hint"), Line("muted")
        self.warning = label(role="warning", wrap=True)
        self.warning.hide()
        self.bar = configured(QProgressBar(), maximum=1000, accessibleName="Progress")
        self.start = button("Start", self.start_study, "play", "Carry on with the study (Ctrl+R)", "primary")
        self.pause = button("Pause", self.pause_study, "pause", "Pause every run (Ctrl+P)")
        self.stop = button("Stop", watching.host.stop, "stop", "Save, and let go of the study's file (Ctrl+.)")
        self.extend = button("Extend…", self.ask_to_extend, "add", "Add generations or replicates")
        self.branch = button(
            "Branch…", self.ask_to_branch, tip="Carry a copy of the chosen runs on with other settings"
        )
        self.pick = button("Controllers…", self.ask_for_controller, tip="Inspect a kept champion, or a latest member")
        self.orders = {
            order.__name__: icon_button(icon, tip, partial(self._order, order))
            for order, (icon, tip, _) in ORDERS.items()
        }
        self.plots, self.table, self.tabs, self.explainer = Plots(), RunTable(), QTabWidget(), Explainer()
        self.map, self.front, self.lineage, self.cases = self.run_tabs = MapTab(), FrontTab(), LineageTab(), CasesTab()
        self._picked: tuple[int | None, Case | None] | None = None  # the run and the case of what is shown for the best
        self._first_look = False
        self.episode_chosen = self.explainer.episode_chosen  # a Controller, and a Case or None
        self.dock = Dock("Current best")
        self.best = Best("The run's best controller appears here after its first generation.", self.dock.button)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(
            empty_state(
                "No study is open",
                "Start one, or open a study file. You can watch one that a command is still writing.",
                button("Design a study", partial(show_page, "design"), "design", role="primary"),
                button("Try a demo", partial(show_page, "gallery"), "gallery"),
                button("Open…", ask_to_open, "open"),
            )
        )
        self._pages.addWidget(self._arranged())

        for source in (watching, self._jobs, self.best.jobs):
            source.failed.connect(notice.complain)
        watching.changed.connect(self._show_state)
        watching.host.plugin_edited.connect(self._ask_about_plugin)
        watching.read.connect(self._show_reading)
        theme.changed.connect(self._show_reading)
        self.plots.view_changed.connect(self._change_view)
        self.plots.clicked.connect(self._inspect_point)
        self.best.inspect_asked.connect(self._inspect_shown)
        self.tabs.currentChanged.connect(self._drop_pick)
        for tab in self.run_tabs:
            tab.picked.connect(self._show_pick)
        self.table.selectionModel().selectionChanged.connect(self._choose_run)
        self.table.activated.connect(self.ask_for_controller)

    def _arranged(self) -> QWidget:
        self.tabs.addTab(self.plots, "Plots")
        self.tabs.addTab(self.explainer, "Selection")
        self.tabs.setTabToolTip(1, "Step through a real lexicase selection of the chosen run")
        for tab in self.run_tabs:
            self.tabs.setTabToolTip(index := self.tabs.addTab(tab, tab.title), tab.tip)
            self.tabs.setTabVisible(index, False)
        self.tabs.setCornerWidget(self.plots.options)
        self.tabs.currentChanged.connect(lambda index: self.plots.options.setVisible(not index))
        tools = row(label("Runs", "heading"), None, *self.orders.values(), self.branch, self.pick, gap=4)
        plots = panel(column(self.tabs, margin=6), "card")
        runs = panel(column(tools, self.table, margin=8, gap=2), "card")
        down = split(Qt.Orientation.Vertical, {plots: 7600, runs: 2400})
        across = split(Qt.Orientation.Horizontal, {down: 6200, self.dock.hold(self.best): 3800})
        self.splitters = {"down": down, "across": across}
        top = row((self.title, 1), self.extend, self.start, self.pause, self.stop)
        header = column(top, row((self.state, 2), (self.file, 1)), self.bar, self.warning, gap=4)
        self.file.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return panel(column(header, (across, 1), margin=12, gap=10))

    @property
    def followed(self) -> RunInfo | None:
        """The first chosen run; or else one that is running, the present one for choice; or else the first."""
        runs = self.table.selected or [run for run in self.table.runs if run.status is Status.RUNNING]
        runs = runs or [run for run in self.table.runs if run.generations] or list(self.table.runs)
        return next((run for run in runs if run.id == self.watching.followed), runs[0] if runs else None)

    @property
    def chosen(self) -> list[RunInfo]:
        return self.table.selected or (list(self.table.runs) if len(self.table.runs) == 1 else [])

    def show_study(self, study: Study) -> None:
        self.watching.open(study)
        self._jobs.cancel()
        self.table.show_runs((), [])
        self.plots.forget_study()
        self._release_pick()
        self.best.clear()
        self.tabs.setCurrentIndex(0)
        self._first_look = True
        self.title.setText(study.title)
        self.file.setText(study.path.name)
        self.file.setToolTip(plain(f"Saved in {study.path.parent}"))
        self._pages.setCurrentIndex(1)
        self._show_state()

    def start_study(self) -> None:
        with self._notice.catching():
            self.watching.start()

    def pause_study(self) -> None:
        self.watching.order(Runner.pause)

    def ask_to_extend(self) -> None:
        if (study := self.watching.study) and questions.ask_to_extend(self, study, self.watching.runs):
            self.start_study()

    def ask_to_branch(self) -> None:
        with self._notice.catching():
            if (study := self.watching.study) and questions.ask_to_branch(self, study, self.chosen):
                self.start_study()

    def ask_for_controller(self) -> None:
        def ask(choices: dict[str, Shelf]) -> None:
            self._inspect(ask_for_controller(self, run.name, choices))

        if (study := self.watching.study) and (found := self.followed):
            run = found
            self._jobs.submit(lambda _: questions.shelves(study, run), ask)

    def shutdown(self) -> None:
        self.watching.shutdown()
        self._jobs.shutdown()
        self.best.shutdown()
        for tab in (self.explainer, *self.run_tabs):
            tab.shutdown()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_reading()

    def _ask_about_plugin(self, problem: str) -> None:
        if dialogs.confirm(self, problem, "Go on with the edited code"):
            self.watching.start(edited_plugins=True)

    def _order(self, order: object) -> None:
        with self._notice.catching():
            self.watching.order(order, self.chosen)  # type: ignore[arg-type]

    def _change_view(self) -> None:
        self.watching.view = self.plots.view
        self.watching.refresh()

    def _choose_run(self) -> None:
        self._show_state()
        self.watching.refresh()

    def _show_state(self) -> None:
        watching = self.watching
        self.table.show_runs(watching.runs, watching.reading.treatments if watching.reading else [])
        watching.followed = run.id if (run := self.followed) else None
        self.state.setText(watching.describe())
        busy = watching.host.active and not any(run.generations for run in watching.runs) and watching.running
        self.bar.setMaximum(0 if busy and not watching.progress.under_way else 1000)
        self.warning.setText("\n".join(watching.reading.warnings[:MOST_WARNINGS] if watching.reading else ()))
        self.warning.setVisible(bool(self.warning.text()))
        self.bar.setValue(round(1000 * watching.progress.share))
        self.start.setEnabled(watching.can_start)
        self.start.setText("Resume" if watching.can_start and watching.progress.share else "Start")
        self.pause.setEnabled(watching.running)
        self.stop.setEnabled(watching.host.active and not watching.host.stopping)
        idle = not (watching.host.active or watching.written_elsewhere or watching.shipped)
        self.extend.setEnabled(idle and bool(watching.runs))
        self.branch.setEnabled(idle and bool(self.chosen) and all(run.generations for run in self.chosen))
        self.pick.setEnabled(bool(run and run.generations))
        statuses = {run.status for run in self.chosen}
        for order, (_, _, changes) in ORDERS.items():
            able = not watching.host.stopping if watching.host.active else idle and Status.WAITING not in changes
            self.orders[order.__name__].setEnabled(able and bool(statuses & changes))

    def _show_reading(self) -> None:
        study, reading = self.watching.study, self.watching.reading
        if not (study and reading and (self.isVisible() or self.dock.floating)):
            return
        saved = next((run for run in reading.runs if run.id == self.watching.followed), None)
        with self._notice.catching():
            self.plots.show_reading(reading, study.task(saved.treatment) if saved else None, self.watching.running)
        if saved:
            if self._picked and self.table.selected and self._picked[0] != saved.id:
                self._release_pick()
            if not self._picked:
                self.best.follow(study, saved)
            self.tabs.setTabVisible(1, "selection_depth" in reading.metrics)
            if self.table.selected or not self.explainer.isVisible():  # never turn the page on a reader
                self.explainer.show_run(study.path, saved.id)
            with self._notice.catching():
                self._follow_in_tabs(study, saved, reading.metrics)

    def _follow_in_tabs(self, study: Study, run: RunInfo, metrics: list[str]) -> None:
        whole = bool(run.generations) and (run.status is Status.RUNNING or can_open(study, run))
        for tab in self.run_tabs:
            self.tabs.setTabVisible(self.tabs.indexOf(tab), applies := whole and tab.applies(study, run, metrics))
            if applies:
                tab.show_run(study, run)
        if whole and self._first_look:  # a map is what there is to see of a lone run that keeps one
            self._first_look = False
            if len(self.watching.runs) == 1 and keeps_map(study, run):
                self.tabs.setCurrentWidget(self.map)

    def _show_pick(self, heading: str, controller: Controller, case: Case | None) -> None:
        """It takes the place of the best until another tab or run is chosen."""
        self._picked = self.watching.followed, case
        self.best.clear()
        self.best.show_controller(heading, controller)
        self._start_from(case)

    def _start_from(self, case: Case | None) -> None:
        inspection = self.best.preview.inspection
        if inspection.controller:
            inspection.undisturbed = case or inspection.controller.task.showcase()
            inspection.set_case(inspection.undisturbed if case else inspection.case)

    def _release_pick(self) -> None:
        if self._picked:
            self._picked = None
            self._start_from(None)

    def _drop_pick(self) -> None:
        if self._picked:
            self._release_pick()
            self._show_reading()

    def _inspect_shown(self, controller: Controller) -> None:
        self.episode_chosen.emit(controller, self._picked[1] if self._picked else None)

    def _inspect_point(self, run: int, x: float) -> None:
        study, axis = self.watching.study, self.plots.view.axis
        assert study

        def champion(_: object) -> Controller:
            generation = int(np.searchsorted(study.history(run, [axis])[axis], x)) + 1
            if found := study.champion(run, generation):
                return found
            raise UserError("That run has kept no champion of its own yet.")

        self._jobs.submit(champion, self._inspect)

    def _inspect(self, controller: Controller | None) -> None:
        if controller:
            self.inspect_asked.emit(controller)
