"""The followed run's Pareto front."""

import numpy as np
import pyqtgraph as pg

from app.kit.forms.editors import Choice
from app.kit.plotting import faded, pen
from app.kit.theme import theme
from app.kit.widgets import label, panel, row
from app.pages.watch.tabs.tab import RunTab, nearest
from app.replay.plots import SmallPlot
from evolution.studies.fronts import Front, has_front, read_front
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.workers import Workers


class FrontTab(RunTab):
    title = "Front"
    tip = "The trade-offs between the chosen run's objectives"
    hint = "Up and to the right is better. Click a point to watch its controller."
    found: Front | None

    def __init__(self) -> None:
        super().__init__()
        self.plot = SmallPlot()
        self.plot.showGrid(x=True, y=True, alpha=0.12)
        self.across, self.up = (Choice(lambda _: self._redraw(), name=name) for name in ("Across", "Up"))
        self.axes = panel(row(self.up, label("against", "muted"), self.across, gap=6))
        self.arrange(self.plot, self.axes)
        self._names: list[str] = []
        self._chosen: np.ndarray | None = None  # its values
        self.plot.pointed.connect(self._point)
        self.plot.clicked.connect(self._pick)

    @staticmethod
    def applies(study: Study, run: RunInfo, metrics: list[str]) -> bool:
        return has_front(study, run)

    def forget_run(self) -> None:
        self._chosen = None

    def read(self, study: Study, run: RunInfo, workers: Workers) -> Front:
        return read_front(study, run)

    def draw(self, run: RunInfo) -> None:
        found = self.found
        assert found
        if found.names != self._names:
            self._names = found.names
            for index, box in enumerate((self.across, self.up)):
                box.offer(dict(enumerate(found.names)), index)
        self.axes.setVisible(len(found.names) > 2)
        pair, colours, best = [self.across.value, self.up.value], theme.colours, found.ranks == 0
        x, y = found.values[:, pair].T
        self.plot.clear()
        self.plot.set_names("", *(found.names[index] for index in pair))
        if len(found.names) == 2:
            order = x[best].argsort()
            self.plot.line(x[best][order].repeat(2)[:-1], y[best][order].repeat(2)[1:], faded(colours.accent, 0.45))
        self.plot.addItem(pg.ScatterPlotItem(x[~best], y[~best], size=6, pen=None, brush=faded(colours.muted, 0.5)))
        self.plot.addItem(pg.ScatterPlotItem(x[best], y[best], size=9, pen=colours.surface, brush=colours.accent))
        if self._chosen is not None:
            ring = pg.ScatterPlotItem(pos=[self._chosen[pair]], size=17, pen=pen(colours.text, 1.5), brush=None)
            self.plot.addItem(ring, ignoreBounds=True)
        self.summary.setText(f"Generation {found.generation:,}: {best.sum():,} of {len(x):,} on the front. {run.name}")

    def _member_at(self, x: float, y: float) -> int | None:
        if not self.found:
            return None
        return nearest(self.plot, self.found.values[:, self.across.value], self.found.values[:, self.up.value], x, y)

    def _point(self, x: float, y: float) -> None:
        member = self._member_at(x, y)
        self.pointed.setText(self.found.describe(member) if self.found and member is not None else self.hint)

    def _pick(self, x: float, y: float) -> None:
        if (found := self.found) and (member := self._member_at(x, y)) is not None:
            self._chosen = found.values[member]
            self._redraw()
            heading = "Behind the front" if found.ranks[member] else "From the front"
            self.picked.emit(heading, found.controllers[member], found.cases[len(found.cases) // 2])
