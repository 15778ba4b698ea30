"""The followed run's map of behaviour: its own archive, or its population on any two measures."""

from app.kit.forms.editors import Choice
from app.kit.widgets import label, panel, row
from app.pages.watch.tabs.tab import RunTab
from app.replay.heat import MapPlot
from evolution.algorithms.grid import grid_of, ranged_measures
from evolution.analysis.content import readable
from evolution.studies.latest_run import open_run
from evolution.studies.maps import BehaviourMap, archive_of, map_population
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.workers import Workers

COLOURINGS = {False: "Colour by score", True: "Colour by when found"}


class MapTab(RunTab):
    title = "Map"
    tip = "The best controller of the chosen run for each kind of behaviour"
    hint = "Click a cell to watch its controller."
    found: BehaviourMap | None

    def __init__(self) -> None:
        super().__init__()
        self.plot = MapPlot()
        self.across, self.up = (Choice(self._choose_axes, name=name) for name in ("Across", "Up"))
        self.axes = panel(row(self.up, label("against", "muted"), self.across, gap=6))
        for box in (self.across, self.up):
            box.setMinimumContentsLength(14)
        self.colouring = Choice(lambda _: self._redraw(), COLOURINGS, "Colours")
        self.arrange(self.plot, self.axes, self.colouring)
        self._measures: tuple[str, ...] = ()  # empty: the task's usual
        self.plot.pointed.connect(self._point)
        self.plot.clicked.connect(self._pick)

    @staticmethod
    def applies(study: Study, run: RunInfo, metrics: list[str]) -> bool:
        return True

    def forget_run(self) -> None:
        self.plot.mark([])

    def read(self, study: Study, run: RunInfo, workers: Workers) -> BehaviourMap:
        opened = open_run(study, run)
        if opened.grid:
            return archive_of(opened, run.name)
        task = opened.task.quickest()
        measures = self._measures if set(self._measures) <= ranged_measures(task).keys() else ()
        task.prepare(workers)
        threaded = not task.open_engine().holds_gil  # then it runs here, where its cost is counted
        return map_population(opened, run.name, grid_of(task, ";".join(measures)), None if threaded else workers)

    def draw(self, run: RunInfo) -> None:
        found = self.found
        assert found
        kept = found.floor is not None
        self.axes.setVisible(not kept)
        self.colouring.setVisible(kept)
        choices = {name: name for name in (*ranged_measures(found.task), *found.grid.names)}
        self.across.offer(choices, found.grid.names[0])
        self.up.offer(choices, found.grid.names[-1])
        if found.found is not None and self.colouring.value:
            self.plot.show_map(found, values=found.found.astype(float), name="Generation")
        else:
            self.plot.show_map(found, name=self.score_name("Score"))
        filled = f"{len(found.cells):,} of {found.grid.size:,} cells ({found.coverage:.1%})"
        score = "" if found.floor is None else f", QD-score {readable(found.qd_score(found.floor))}"
        self.summary.setText(f"Generation {found.generation:,}: {filled}{score}. {run.name}")

    def _choose_axes(self, _: str) -> None:
        self._measures = self.across.value, self.up.value
        self.plot.mark([])
        self.reload()

    def _point(self, x: float, y: float) -> None:
        if not self.found or (elite := self.found.elite_at(x, y)) is None:
            self.pointed.setText(self.hint)
        else:
            self.pointed.setText(f"Score {readable(float(self.found.scores[elite]))}, at {self.found.describe(elite)}")

    def _pick(self, x: float, y: float) -> None:
        if (found := self.found) and (elite := found.elite_at(x, y)) is not None:
            self.plot.mark([found.place_of(elite)])
            self.picked.emit("From the map", found.controller(elite), found.cases[len(found.cases) // 2])
