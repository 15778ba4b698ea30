"""The line of descent of the followed run's champion."""

import pyqtgraph as pg

from app.kit.plotting import faded, pen
from app.kit.theme import theme
from app.kit.widgets import counted
from app.pages.watch.tabs.tab import RunTab, nearest
from app.replay.plots import SmallPlot
from evolution.studies.ancestry import Ancestry, read_ancestry
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.workers import Workers

MOST_BRANCHES = 3_000  # beyond so many, the earliest are not drawn


class LineageTab(RunTab):
    title = "Lineage"
    tip = "The ancestors of the chosen run's champion"
    hint = "Click a dot to watch that ancestor. Grey lines lead to the living."
    found: Ancestry | None

    def __init__(self) -> None:
        super().__init__()
        self.plot = SmallPlot()
        self.arrange(self.plot)
        self._chosen: int | None = None  # an individual's id
        self.plot.pointed.connect(self._point)
        self.plot.clicked.connect(self._pick)

    @staticmethod
    def applies(study: Study, run: RunInfo, metrics: list[str]) -> bool:
        return "behavioural_diversity" in metrics and study.treatment(run.treatment).algorithm.breeds

    def forget_run(self) -> None:
        self._chosen = None

    def read(self, study: Study, run: RunInfo, workers: Workers) -> Ancestry:
        return read_ancestry(study, run)

    def draw(self, run: RunInfo) -> None:
        found = self.found
        assert found
        colours, line, kept = theme.colours, found.rows[found.line], found.rows[list(found.controllers)]
        x, y = (values[-3 * MOST_BRANCHES :] for values in found.branches())
        self.plot.clear()
        self.plot.set_names("", "Generation", self.score_name("Score at birth"))
        self.plot.add_still(pg.PlotCurveItem(x, y, connect="finite", pen=pen(faded(colours.muted, 0.35))))
        self.plot.line(line["born"], line["score"], colours.accent)
        self.plot.addItem(
            pg.ScatterPlotItem(kept["born"], kept["score"], size=11, pen=pen(colours.text, 1.5), brush=colours.surface)
        )
        chosen = kept[kept["id"] == self._chosen]
        self.plot.addItem(
            pg.ScatterPlotItem(chosen["born"], chosen["score"], size=19, pen=pen(colours.text, 1.5), brush=None)
        )
        self.plot.setYRange(*found.score_range(), padding=0.06)
        if len(line):
            ancestors, replays = counted(int(line["depth"][-1]), "ancestor"), max(len(kept) - 1, 0)
            self.summary.setText(f"The champion's line has {ancestors}, of which {replays:,} are kept. {run.name}")
        else:
            self.summary.setText(f"The champion was born before the record began. {run.name}")

    def _row_at(self, x: float, y: float) -> int | None:
        if not self.found:
            return None
        rows = list(self.found.controllers)
        place = nearest(self.plot, self.found.rows["born"][rows], self.found.rows["score"][rows], x, y)
        return None if place is None else rows[place]

    def _point(self, x: float, y: float) -> None:
        row = self._row_at(x, y)
        self.pointed.setText(self.found.describe(row) if self.found and row is not None else self.hint)

    def _pick(self, x: float, y: float) -> None:
        if (found := self.found) and (row := self._row_at(x, y)) is not None:
            self._chosen = found.rows["id"][row]
            self._redraw()
            self.picked.emit(found.describe(row).partition(",")[0], found.controllers[row], None)
