"""Draws robustness curves: the score on the left, and the outcomes on the right."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from app.kit.plotting import pen
from app.kit.theme import theme
from app.kit.widgets import column, row
from app.replay.plots import MARKER, Key, SmallPlot
from evolution.analysis.colours import outcome_colours
from evolution.analysis.content import with_unit
from evolution.analysis.robustness import Curve
from sim.cases import Knob

MOST_BANDS = 4
AXIS_LENGTH = 60  # characters


class RobustnessPlot(QWidget):
    picked = Signal(float)  # one of the knob's values
    read = Signal(str)  # the value under the pointer, and its scores

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[Curve] = []
        self.scores, self.outcomes = self.plots = SmallPlot(), SmallPlot()
        self.key = Key()
        self.markers = pg.InfiniteLine(), pg.InfiniteLine()
        self._values = np.zeros(0)
        self._drawn: object = None
        self._names: list[str] = []  # of the values
        self.setLayout(column((row((self.scores, 1), (self.outcomes, 1), gap=0), 1), self.key, gap=0))
        for plot in self.plots:
            plot.setCursor(Qt.CursorShape.PointingHandCursor)
            plot.clicked.connect(self._pick)
            plot.pointed.connect(self._read)

    def clear(self) -> None:
        self.shown = []
        for part in (*self.plots, self.key):
            part.clear()

    def show_curves(
        self, curves: list[Curve], series: Sequence[int], knob: Knob, values: Sequence[float], now: float
    ) -> None:
        """`series` numbers each curve's colour, and `now` is the knob's value in the replay."""
        if curves is not self.shown or self._drawn != theme.colours:
            self.clear()
            self.shown, self._values, self._drawn = curves, np.array(values), theme.colours
            self._draw([theme.series(index) for index in series], knob)
        for marker in self.markers:
            marker.setValue(now)

    def _draw(self, colours: list[str], knob: Knob) -> None:
        task, x, single = self.shown[0].task, self._values, len(self.shown) == 1
        spacing = x[1] - x[0] if len(x) > 1 else 1
        name = with_unit(knob.label, knob.unit.strip("×"))
        self.scores.set_names("", name, with_unit("Score", task.fitness_unit))
        self.outcomes.set_names("", name, "Outcomes (%)" if single else f"{task.success_label} (%)")
        for curve, colour in zip(self.shown, colours, strict=False):
            if len(self.shown) <= MOST_BANDS and not knob.choices:
                tint = QColor(colour)
                tint.setAlphaF(0.18)
                self.scores.add_still(pg.FillBetweenItem(*(pg.PlotCurveItem(x, q) for q in curve.quartiles), tint))
            self._trace(self.scores, curve.mean, colour, knob)
            if not single:
                self._trace(self.outcomes, 100 * curve.success, colour, knob)
        named = [(curve.name, colour) for curve, colour in zip(self.shown, colours, strict=False)]
        self.key.show_colours(self._stack_outcomes(self.shown[0], spacing) if single else named)
        self.outcomes.setYRange(0, 100, padding=0 if single else 0.04)
        self._names = [knob.choices[int(v - knob.low)] if knob.choices else f"{v:.3g} {knob.unit}".strip() for v in x]
        every = ceil(len(x) * (max(map(len, self._names)) + 2) / AXIS_LENGTH)
        ticks = [list(zip(x, self._names, strict=True))[::every]] if knob.choices else None
        for plot, marker in zip(self.plots, self.markers, strict=True):
            plot.getAxis("bottom").setTicks(ticks)
            plot.setXRange(x[0] - spacing / 2, x[-1] + spacing / 2, padding=0)
            marker.setZValue(MARKER)
            marker.setPen(pen(theme.colours.text))
            plot.addItem(marker, ignoreBounds=True)

    def _trace(self, plot: SmallPlot, y: np.ndarray, colour: str, knob: Knob) -> None:
        if knob.choices:
            plot.addItem(pg.ScatterPlotItem(self._values, y, size=7, pen=None, brush=colour))
        else:
            plot.line(self._values, y, colour)

    def _stack_outcomes(self, curve: Curve, width: float) -> list[tuple[str, str]]:
        """Gives the name and colour of each that occurs."""
        shares, colours = 100 * curve.shares, outcome_colours(curve.task)
        floors, seen = shares.cumsum(axis=1) - shares, np.flatnonzero(shares.any(axis=0))
        for outcome in seen:
            bars = pg.BarGraphItem(x=self._values, width=width, y0=floors[:, outcome], height=shares[:, outcome])
            bars.setOpts(brush=colours[outcome], pen=pg.mkPen(None))
            self.outcomes.add_still(bars)
        return [(curve.task.outcomes[outcome].name, colours[outcome]) for outcome in seen]

    def _read(self, x: float) -> None:
        if self.shown:
            at = np.abs(self._values - x).argmin()
            self.read.emit(f"{self._names[at]}: score {', '.join(f'{curve.mean[at]:,.4g}' for curve in self.shown)}")

    def _pick(self, x: float) -> None:
        if self.shown:
            self.picked.emit(float(self._values[np.abs(self._values - x).argmin()]))
