"""A pilot's flights from many starts: their paths, and how their time was spent."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from app.kit.plotting import faded, pen
from app.kit.theme import theme
from app.kit.widgets import column, row
from app.replay.inspection import Episode, Inspection
from app.replay.panel import ComputingPanel
from app.replay.plots import MARKER, Key, SmallPlot
from evolution.analysis.colours import outcome_colours
from evolution.analysis.scoring import paired_starts
from evolution.papers.lander.flights import Behaviour, behaviour
from sim.task import Task
from sim.tasks.lander.craft import ACTIONS, HEIGHT, PAD_EDGES, PAD_HEIGHT, WIDTH
from sim.tasks.lander.task import STATES, LanderTask
from sim.workers import in_turn

STARTS = 20
LABEL_ROOM = 1.75  # a bar chart's width, in longest bars


class FlightsPanel(ComputingPanel):
    title = "Many starts"
    task = LanderTask

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.behaviours: list[Behaviour] = []  # with the changes, and then without them if there are any
        self.paths = SmallPlot(f"Paths from {STARTS} starts", "Across (m)", "Height (m)")
        self.paths.setCursor(Qt.CursorShape.PointingHandCursor)
        self.actions_taken = SmallPlot("Actions")
        self.states = SmallPlot("Time in state")
        self.recoveries = SmallPlot("Recoveries")
        self.charts = self.actions_taken, self.states, self.recoveries
        self.recoveries.setToolTip("How often a flight climbs into each state from a lower one")
        for chart in self.charts:
            chart.hideAxis("bottom")
        self.craft = pg.ScatterPlotItem(size=6, pen=None)
        self.craft.setZValue(MARKER)
        self.outcomes, self.key = Key(), Key()
        plots = row((self.paths, 6), *((chart, 4) for chart in self.charts), gap=0)
        below = row((self.outcomes, 6), (self.key, 4), (self.working, 4))
        self.setLayout(column((plots, 1), below, margin=4, gap=0))
        self.paths.clicked.connect(self._replay_nearest)

    def clear(self) -> None:
        self.behaviours = []
        for part in (self.paths, *self.charts, self.outcomes):
            part.clear()

    def draw(self, episode: Episode) -> None:
        pilot = episode.controller
        cases = [replay.case for replay in (episode.replay, episode.ghost) if replay]
        starts = [paired_starts(pilot.task, case, STARTS) for case in cases]
        found = self.computed(
            (pilot, *cases), lambda workers: [behaviour(pilot, each, part) for each, part in in_turn(starts, workers)]
        )
        if not found:
            return
        self.behaviours = found
        self.working.say("Click a path to replay its start.")
        self._draw_paths(pilot.task, found[0])
        self._draw_bars(self.actions_taken, ACTIONS, [each.action_shares for each in found], ".0%")
        self._draw_bars(self.states, STATES, [each.state_shares for each in found], ".0%")
        self._draw_bars(self.recoveries, STATES[1:], [each.recoveries[1:] for each in found], ".1f")
        self.key.show_colours(zip(("with changes", "undisturbed") * (len(found) > 1), _bar_colours(), strict=False))

    def show_step(self, step: int) -> None:
        if self.behaviours:
            step = self.inspection.clock.step
            x, y = np.transpose([f.path[min(step, len(f.path) - 1)] for f in self.behaviours[0].flights])
            self.craft.setData(x=x, y=y, brush=self._brushes)

    def _draw_paths(self, task: Task, flown: Behaviour) -> None:
        colours = outcome_colours(task)
        for number, flight in enumerate(flown.flights[1:], 1):
            name = f"test start {number}: {task.outcomes[flight.outcome].name}"
            self.paths.line(flight.path[:, 0], flight.path[:, 1], faded(colours[flight.outcome], 0.65), 1, name=name)
        own = flown.flights[0].path
        self.paths.line(own[:, 0], own[:, 1], theme.colours.text, name="this start")
        self.paths.addItem(pg.PlotCurveItem(list(PAD_EDGES), [PAD_HEIGHT] * 2, pen=pen(theme.colours.muted, 3)))
        self.paths.addItem(self.craft)
        self.paths.setRange(xRange=(0, WIDTH), yRange=(0, 1.2 * HEIGHT), padding=0)
        self._brushes = [pg.mkBrush(colours[flight.outcome]) for flight in flown.flights]
        counts = sorted(Counter(flight.outcome for flight in flown.flights).items())
        named = [(f"{count} {task.outcomes[outcome].name}", colours[outcome]) for outcome, count in counts]
        self.outcomes.show_colours([("this start", theme.colours.text), *named])

    def _draw_bars(self, chart: SmallPlot, names: Sequence[str], series: list[np.ndarray], form: str) -> None:
        chart.name_rows(names)
        chart.setXRange(0, LABEL_ROOM * (np.max(series) or 1), padding=0)
        paired = len(series) > 1
        for values, colour, shift, height in zip(series, _bar_colours(), (-0.12, 0.3), (0.5, 0.22), strict=False):
            rows = np.arange(len(names)) + shift * paired
            name = "episodes" if values is series[0] else "undisturbed"
            chart.addItem(
                pg.BarGraphItem(x0=0, width=values, y=rows, height=height, brush=colour, pen=pg.mkPen(None), name=name)
            )
        for index, value in enumerate(series[0]):
            text = pg.TextItem(format(value, form), theme.colours.text, anchor=(0, 0.5))
            text.setPos(value, index - 0.12 * paired)
            chart.addItem(text)

    def _replay_nearest(self, x: float, y: float) -> None:
        if self.behaviours:
            flights = self.behaviours[0].flights
            self.inspection.set_case(min(flights, key=lambda f: np.nanmin(np.hypot(*(f.path - (x, y)).T))).case)


def _bar_colours() -> tuple[str, str]:
    return theme.series(0), faded(theme.colours.muted, 0.5).name()
