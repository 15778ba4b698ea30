"""One live plot, whose title chooses what it shows."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem, QSizePolicy, QWidget

from app.kit.forms.editors import Choice
from app.kit.plotting import Plot, pen
from app.kit.theme import theme
from app.kit.widgets import column, label, plain, row
from app.pages.watch.curves import SHARED_CHARTS, Chart, Curves, task_charts
from app.pages.watch.feed import MIXED, Reading
from evolution.metrics import SCORED, MetricInfo, describe_metric
from evolution.objectives import OWN
from sim.task import Task

AXES = {"generation": "Generations", "episodes": "Episodes", "seconds": "Time (s)"}
BOLD_POINTS = 2_500  # beyond so many in a plot, wide smooth lines take too long to draw
MOST_POINTS, LONGEST_STEP = 6_000, 10  # beyond so many, up to 9 in 10 points are skipped
ROOM_FOR_WORDS = 320  # px
BAND_OPACITY = 45  # of 255
CLICK_TIP = "Click a point to inspect that run's champion of that generation."


class Band(QGraphicsPathItem):
    """A mean's confidence interval. That of two runs can be vast, so it gets room only as far as real runs reach."""

    def __init__(self, colour: str) -> None:
        super().__init__()
        tint = QColor(colour)
        tint.setAlpha(BAND_OPACITY)
        self.setBrush(tint)
        self.setPen(Qt.PenStyle.NoPen)
        self.setZValue(-1)
        self.reach = pg.PlotCurveItem(pen=None)  # unseen, but the plot makes room for it

    def show_curves(self, curves: Curves) -> None:
        known = np.isfinite(curves.margin)
        x, high, low = curves.x[known], (curves.mean + curves.margin)[known], (curves.mean - curves.margin)[known]
        self.setPath(pg.arrayToQPath(np.r_[x, x[::-1]], np.r_[high, low[::-1]]) if len(x) else QPainterPath())
        if len(x):
            self.reach.setData(
                x[[0, -1]], [max(low.min(), np.nanmin(curves.each)), min(high.max(), np.nanmax(curves.each))]
            )


class LiveChart(QWidget):
    chosen = Signal(object)  # a Chart
    clicked = Signal(int, float)  # a run, and a place along the axis

    def __init__(self) -> None:
        super().__init__()
        self.title = Choice(self.chosen.emit, name="Metric")
        self.title.setProperty("role", "flat")
        self.plot = Plot()
        self.key = label(role="hint")
        self.key.setTextFormat(Qt.TextFormat.RichText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(120, 90)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setCursor(Qt.CursorShape.CrossCursor)
        self.plot.scene().sigMouseClicked.connect(self._click)
        self.setLayout(column(row((self.title, 1), self.key, gap=2), (self.plot, 1), gap=0))
        self._lines: dict[object, tuple[pg.PlotCurveItem, Band]] = {}
        self._drawn: dict[tuple[str, str], Curves] = {}  # by metric and treatment
        self._look: object = None
        self._offered: object = None
        self._singly = False

    def show_chart(self, chart: Chart, reading: Reading, task: Task | None) -> None:
        if (offer := (chart, reading.metrics, reading.objective, task)) != self._offered:
            self._offered = offer
            self._offer(chart, reading, task)
        drawn = {(metric, name): c for metric in chart for name, c in reading.curves.get(metric, {}).items()}
        drawn = {key: curves for key, curves in drawn.items() if key[0] == chart[0] or np.any(curves.mean)}
        self._singly = reading.view.singly
        points = sum(c.each.size if self._singly else c.x.size for c in drawn.values())
        bold, step = points <= BOLD_POINTS, min(1 + points // MOST_POINTS, LONGEST_STEP)
        stages = reading.stages if chart[0] in ("best_fitness", "mean_fitness", *(c[0] for c in task_charts())) else {}
        if (look := (chart, list(drawn), reading.view.axis, self._singly, bold, stages, theme.dark)) != self._look:
            self._look, self._drawn = look, {}
            colours = {key: theme.series(reading.treatments.index(key[1]) + chart.index(key[0])) for key in drawn}
            self._reset(chart, colours, bold, stages)
        for key, curves in drawn.items():
            if curves is not self._drawn.get(key):
                self._draw(curves.every(step), *self._lines[key])
        self._drawn = drawn
        self.plot.getViewBox().updateAutoRange()  # left until painting, it would cause a second one

    def _offer(self, chart: Chart, reading: Reading, task: Task | None) -> None:
        shared = SHARED_CHARTS | task_charts()

        def described(metric: str) -> MetricInfo:
            if reading.objective == MIXED and metric.startswith("objective_"):
                return MetricInfo(metric.replace("_", " ").capitalize())
            return describe_metric(metric, task, reading.objective)

        def title(chart: Chart) -> str:
            info = described(chart[0])
            if len(chart) > 1 and chart[0] in SCORED and reading.objective.strip().lower() != OWN:
                return f"Objective: {reading.objective}"
            return (shared[chart][0] if len(chart) > 1 else info.label) + (f" ({info.unit})" if info.unit else "")

        several = [each for each in shared if each[0] in reading.metrics]
        offered = [*several, *((metric,) for metric in reading.metrics if metric not in AXES), chart]
        self.title.offer({each: title(each) for each in offered}, chart)
        self.setToolTip(plain(f"{described(chart[0]).help} {CLICK_TIP}".strip()))

    def _reset(self, chart: Chart, colours: dict[tuple[str, str], str], bold: bool, stages: dict[float, int]) -> None:
        self.plot.clear()
        self.plot.enableAutoRange()
        if chart in (("success_rate",), ("coverage",)):
            self.plot.setYRange(0, 1)
        self._lines = {key: self._add_line(colour, bold) for key, colour in colours.items()}
        names = dict(zip(chart, (SHARED_CHARTS | task_charts())[chart][1:], strict=True)) if len(chart) > 1 else {}
        dots = (f'<font color="{c}">●</font> {plain(names[metric])}' for (metric, _), c in colours.items() if names)
        self.key.setText(" ".join(dots))
        for x, stage in stages.items():
            muted, text = theme.colours.muted, f"stage {stage}" if self.width() > ROOM_FOR_WORDS else str(stage)
            words = {"position": 0.08, "color": muted, "anchors": [(0, 0.5), (0, 0.5)]}
            mark = pg.InfiniteLine(x, pen=pen(muted, dashed=True), label=text, labelOpts=words)
            self.plot.addItem(mark, ignoreBounds=True)

    def _add_line(self, colour: str, bold: bool) -> tuple[pg.PlotCurveItem, Band]:
        line = pg.PlotCurveItem(pen=pen(colour, 1.6 if bold else 1), antialias=bold, connect="finite")
        line.setSegmentedLineMode("on" if bold else "off")  # much quicker than joining wide segments
        self.plot.addItem(line)
        self.plot.addItem(band := Band(colour), ignoreBounds=True)
        self.plot.addItem(band.reach)
        return line, band

    def _draw(self, curves: Curves, line: pg.PlotCurveItem, band: Band) -> None:
        if self._singly:  # as one line, with a gap after each run
            gaps = np.full((len(curves.runs), 1), np.nan)
            line.setData(np.tile([*curves.x, curves.x[-1]], len(curves.runs)), np.hstack([curves.each, gaps]).ravel())
        else:
            band.show_curves(curves)
            line.setData(curves.x, curves.mean)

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
