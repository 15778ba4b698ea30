"""Recovery from damage: a few trials on a map of behaviour find a controller that copes."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent

from app.kit.busy_bar import BusyBar
from app.kit.plotting import faded, pen
from app.kit.theme import theme
from app.kit.widgets import button, column, counted, row
from app.replay.figures import Table
from app.replay.heat import MapPlot
from app.replay.inspection import Episode, Inspection
from app.replay.panel import Panel, offer
from app.replay.plots import SmallPlot
from evolution.analysis.content import readable
from evolution.analysis.recovery import Trial, recover
from evolution.studies.latest_run import can_open
from evolution.studies.maps import BehaviourMap, keeps_map, read_archive
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.workers import Workers

TURN = 3_000  # ms for which each trial is shown
MOST_MAPS = 200
NO_MAP = "This needs a map. Run or open a study of this robot with map-elites or cma-mae, such as lander-map."
HINT = "Weaken a motor or a thruster on the right, and press Recover."


class RecoveryPanel(Panel):
    title = "Recovery"

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.study: Study | None = None
        self.found: BehaviourMap | None = None
        self.trials: list[Trial] = []
        self.seen = 0  # how many of the trials have been shown
        self._runs: list[RunInfo] = []
        self._unread: Path | None = None
        self._loaded: object = None
        self.working, self.map, self.scores = BusyBar(), MapPlot(), SmallPlot("", "Trial", "Score")
        self.run = self.chooser("Map", "The run whose archive is searched")
        self.intact = button(
            "Map's best", self._show_best, tip="Show the best elite, from the start that it trained on"
        )
        self.recover = button(
            "Recover", self._recover, "play", "Try elites until one copes with these changes", "primary"
        )
        controls, plots = (
            row(self.run, self.intact, self.recover, (self.working, 1)),
            row((self.map, 1), (self.scores, 1)),
        )
        self.setLayout(column(controls, (plots, 1), margin=4, gap=2))
        self._turns = QTimer(self, interval=TURN)
        self._turns.timeout.connect(self.advance)
        self._case = inspection.case
        inspection.case_changed.connect(self._check_case)
        self.map.clicked.connect(self._pick_cell)
        self.scores.clicked.connect(self._pick_trial)

    def show_study(self, path: Path) -> None:
        self._unread = path
        self.refresh()

    @property
    def ready(self) -> bool:
        return super().ready and bool(self.found)

    def table(self) -> Table:
        found, names = self.found, self.found.grid.names if self.found else ()
        rows = [
            (n, t.score, found.scores[t.elite], *found.behaviours[t.elite])
            for n, t in enumerate(self.trials, 1)
            if found
        ]
        return ("trial", "score", "mapped_score", *names), rows

    def shutdown(self) -> None:
        self._turns.stop()
        self.working.jobs.shutdown()

    def hideEvent(self, event: QHideEvent) -> None:
        self._turns.stop()
        self.seen, self._stale = len(self.trials), True

    def clear(self) -> None:
        """Each trial's replay comes here too, so what is drawn stays."""

    def draw(self, episode: Episode) -> None:
        if path := self._unread:
            self._unread, self._runs = None, []
            with suppress(UserError):  # the other pages say what is wrong with it
                self._list_maps(self.study if self.study and self.study.path == path else Study(path))
        runs = self._maps_for(episode.controller)
        offer(self.run, [run.name for run in runs])
        self.run.setVisible(len(runs) > 1)
        if not (runs and self.study):
            self._loaded = self.found = None
            self.working.jobs.cancel()
            self._forget()
            self._plot()
            self.working.say(NO_MAP)
            return
        run = runs[self.run.currentIndex()]
        if self._loaded != (wanted := (self.study.path, run.id)):
            self._loaded, self.found = wanted, None
            self.working.jobs.cancel()
            self._forget()
        if not self.found or (run.generations > self.found.generation and not (self.trials or self.working.jobs.busy)):
            self.working.jobs.submit(partial(_read, self.study, run), self._take_map)
        self._plot()

    def advance(self) -> None:
        """Show the next trial or, after the last, the best."""
        if self.seen < len(self.trials):
            self.seen += 1
            self._show(self.trials[self.seen - 1].controller)
        else:
            self._turns.stop()
            self._show(max(self.trials, key=lambda trial: trial.score).controller)
        self._plot()

    def _maps_for(self, controller: Controller) -> list[RunInfo]:
        study, knobs = self.study, controller.task.knobs.keys()
        tasks = ((run, study.task(run.treatment)) for run in self._runs if study)
        return [run for run, task in tasks if task.label == controller.task.label and task.knobs.keys() == knobs]

    def _list_maps(self, study: Study) -> None:
        runs = [run for run in study.runs() if run.generations and keeps_map(study, run)][:MOST_MAPS]
        self.study, self._runs = study, [run for run in runs if can_open(study, run)]

    def _take_map(self, found: BehaviourMap) -> None:
        self.found = found
        self._plot()

    def _check_case(self) -> None:
        if self._case != self.inspection.case:
            self._case = self.inspection.case
            if self.found:
                self.working.jobs.cancel()
            self._forget()
            self._plot()

    def _forget(self) -> None:
        self._turns.stop()
        self.trials, self.seen = [], 0

    def _recover(self) -> None:
        if self.found and (controller := self.inspection.controller):
            self._forget()
            work = partial(recover, self.found, self.inspection.case, engine=controller.task.engine)
            self.working.jobs.submit(work, self._take_trials)

    def _take_trials(self, trials: list[Trial]) -> None:
        self.trials, self.seen = trials, 0
        self._turns.start()
        self.advance()

    def _show(self, controller: Controller) -> None:
        self.inspection.show_controller(controller)
        self.inspection.clock.seek(0)
        self.inspection.clock.play()

    def _show_best(self) -> None:
        if found := self.found:
            self._show(found.controller(int(found.scores.argmax())))
            self.inspection.set_case(found.cases[len(found.cases) // 2].changed(*self.inspection.changes))

    def _pick_cell(self, x: float, y: float) -> None:
        if self.found and (elite := self.found.elite_at(x, y)) is not None:
            self._stop_at(self.found.controller(elite))

    def _pick_trial(self, x: float, y: float) -> None:
        if 1 <= round(x) <= self.seen:
            self._stop_at(self.trials[round(x) - 1].controller)

    def _stop_at(self, controller: Controller) -> None:
        self._turns.stop()
        self.seen = len(self.trials)
        self._show(controller)
        self._plot()

    def _plot(self) -> None:
        found, trials, colours = self.found, self.trials[: self.seen], theme.colours
        for widget in (self.intact, self.recover):
            widget.setEnabled(bool(found))
        for plot in (self.map, self.scores):
            plot.plotItem.setVisible(bool(found))
        self.scores.clear()
        if not found:
            return
        self.map.show_map(found, values=trials[-1].expected if trials else None, name="Expected" if trials else "Score")
        numbers, scores = np.arange(1, len(trials) + 1), np.array([trial.score for trial in trials])
        best, going = int(scores.argmax()) if trials else 0, self._turns.isActive()
        marked = trials + trials[best : best + 1] * (not going)
        self.map.mark([found.place_of(trial.elite) for trial in marked])
        self.scores.setXRange(0.5, max(len(self.trials), 5) + 0.5, padding=0)
        self.scores.getAxis("bottom").setTickSpacing(levels=[(1 + len(self.trials) // 11, 0)])
        self.scores.line([0.5, 99], [found.scores.max()] * 2, faded(colours.muted, 0.7), dashed=True)
        self.scores.line(numbers, np.maximum.accumulate(scores), faded(colours.accent, 0.5))
        self.scores.addItem(
            pg.ScatterPlotItem(numbers, scores, size=10, pen=pen(colours.surface), brush=colours.accent)
        )
        if not trials:
            self.working.say(HINT)
        elif going:
            self.working.say(f"Trial {len(trials)} scores {readable(scores[-1])}.")
        else:
            self.working.say(
                f"After {counted(len(trials), 'trial')}, the best scores {readable(scores[best])}. The map's own best "
                f"scores {readable(scores[0])} here, and scored {readable(found.scores.max())} (dashed) in training."
            )


def _read(study: Study, run: RunInfo, workers: Workers) -> BehaviourMap:
    return read_archive(study, run)
