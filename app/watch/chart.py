"""One live plot, whose title chooses what it shows."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem, QSizePolicy, QWidget

from app.forms.editors import Choice
from app.plotting import Plot, pen
from app.theme import theme
from app.watch.curves import CHARTS, TITLES, Chart, Curves
from app.watch.feed import Reading
from app.widgets import column, plain, row
from evolution.metrics import describe_metric
from sim.task import Task

AXES = {"generation": "Generations", "episodes": "Episodes", "seconds": "Time (s)"}
BOLD_POINTS = 2_500  # beyond so many in a plot, wide smooth lines take too long to draw
BAND_OPACITY = 45  # of 255
CLICK_TIP = "Click a point to inspect that run's champion of that generation."


class LiveChart(QWidget):
    chosen = Signal(object)  # a Chart
    clicked = Signal(int, float)  # a run, and a place along the axis

    def __init__(self) -> None:
        super().__init__()
        self.title = Choice(self.chosen.emit, name="Metric")
        self.title.setProperty("role", "flat")
        self.plot = Plot(legend=True)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plot.setMinimumSize(120, 70)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setCursor(Qt.CursorShape.CrossCursor)
        self.plot.plotItem.legend.setOffset((-4, -4))
        self.plot.scene().sigMouseClicked.connect(self._click)
        self.setLayout(column(row((self.title, 1)), (self.plot, 1), gap=0))
        self._lines: dict[object, tuple[pg.PlotCurveItem, QGraphicsPathItem]] = {}
        self._drawn: dict[tuple[str, str], Curves] = {}  # by metric and treatment
        self._marks: list[pg.InfiniteLine] = []
        self._look: object = None
        self._singly = False

    def show_chart(self, chart: Chart, reading: Reading, task: Task | None) -> None:
        self._offer(chart, reading, task)
        drawn = {(metric, name): c for metric in chart for name, c in reading.curves.get(metric, {}).items()}
        drawn = {key: curves for key, curves in drawn.items() if key[0] == chart[0] or np.any(curves.mean)}
        self._singly = reading.view.singly
        bold = sum(c.each.size if self._singly else c.x.size for c in drawn.values()) <= BOLD_POINTS
        stages = reading.stages if chart[0] in ("best_fitness", "mean_fitness", "mean_stage_1") else {}
        if (look := (chart, list(drawn), reading.view.axis, self._singly, bold, stages, theme.dark)) != self._look:
            self._look, self._drawn = look, {}
            self.plot.clear()
            self.plot.plotItem.legend.clear()
            self.plot.enableAutoRange()
            if chart == ("success_rate",):
                self.plot.setYRange(0, 1)
            self._lines = {}
            for metric, name in drawn:
                colour = theme.series(reading.treatments.index(name) + chart.index(metric))
                title = plain(describe_metric(metric, task).label) if len(chart) > 1 else None
                self._lines[metric, name] = self._add_line(colour, title, bold)
            self.plot.plotItem.legend.setVisible(len(chart) > 1 and bool(drawn))
            for x, stage in stages.items():
                words = {"position": 0.9, "color": theme.colours.muted, "anchors": [(0, 0.5), (0, 0.5)]}
                mark = pg.InfiniteLine(x, pen=pen(theme.colours.muted, dashed=True), label=f"{stage}", labelOpts=words)
                self.plot.addItem(mark, ignoreBounds=True)
        for key, curves in drawn.items():
            if curves is not self._drawn.get(key):
                self._draw(curves, *self._lines[key])
        self._drawn = drawn

    def _offer(self, chart: Chart, reading: Reading, task: Task | None) -> None:
        def title(chart: Chart) -> str:
            info = describe_metric(chart[0], task)
            return (TITLES[chart[0]] if len(chart) > 1 else info.label) + (f" ({info.unit})" if info.unit else "")

        if not self.title.view().isVisible():
            several = [each for each in CHARTS.values() if len(each) > 1 and each[0] in reading.metrics]
            offered = [*several, *((metric,) for metric in reading.metrics if metric not in AXES), chart]
            self.title.offer({each: title(each) for each in offered}, chart)
        self.setToolTip(plain(f"{describe_metric(chart[0], task).help} {CLICK_TIP}".strip()))

    def _add_line(self, colour: str, title: str | None, bold: bool) -> tuple[pg.PlotCurveItem, QGraphicsPathItem]:
        line = pg.PlotCurveItem(pen=pen(colour, 1.6 if bold else 1), antialias=bold, connect="finite", name=title)
        line.setSegmentedLineMode("on" if bold else "off")  # much quicker than joining wide segments
        band, tint = QGraphicsPathItem(), QColor(colour)
        tint.setAlpha(BAND_OPACITY)
        band.setBrush(tint)
        band.setPen(Qt.PenStyle.NoPen)
        band.setZValue(-1)
        self.plot.addItem(line)
        self.plot.addItem(band, ignoreBounds=True)  # that of two runs can be vast
        return line, band

    def _draw(self, curves: Curves, line: pg.PlotCurveItem, band: QGraphicsPathItem) -> None:
        if self._singly:  # as one line, with a gap after each run
            gaps = np.full((len(curves.runs), 1), np.nan)
            line.setData(np.tile([*curves.x, curves.x[-1]], len(curves.runs)), np.hstack([curves.each, gaps]).ravel())
            return
        line.setData(curves.x, curves.mean)
        x, mean, margin = (values[np.isfinite(curves.margin)] for values in (curves.x, curves.mean, curves.margin))
        outline = np.concatenate([x, x[::-1]]), np.concatenate([mean + margin, (mean - margin)[::-1]])
        band.setPath(pg.arrayToQPath(*outline) if len(x) else QPainterPath())

    def _click(self, event: Any) -> None:
        box = self.plot.getViewBox()
        if event.isAccepted() or event.button() != Qt.MouseButton.LeftButton or not self._drawn:
            return
        if not box.sceneBoundingRect().contains(event.scenePos()):
            return
        point, (across, up) = box.mapSceneToView(event.scenePos()), box.viewPixelSize()

        def distance(curves: Curves, y: np.ndarray) -> np.ndarray:
            return np.nan_to_num(np.hypot((curves.x - point.x()) / across, (y - point.y()) / up), nan=np.inf)

        curves = min(self._drawn.values(), key=lambda c: distance(c, c.each if self._singly else c.mean).min())
        distances = distance(curves, curves.each)
        if self._singly:
            run, at = np.unravel_index(distances.argmin(), distances.shape)
        else:  # the run that is nearest to the mean's point
            at = distance(curves, curves.mean).argmin()
            run = distances[:, at].argmin()
        self.clicked.emit(curves.runs[run], curves.x[at])
