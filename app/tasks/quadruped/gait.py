"""The quadruped's gait diagram, and its contact points seen from above."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from app.kit.plotting import faded, pen
from app.kit.theme import theme
from app.kit.widgets import column, row
from app.replay.inspection import Episode, Inspection
from app.replay.panel import ComputingPanel
from app.replay.plots import Key, SmallPlot, TimePlot
from evolution.papers.wall.gait import GROUND, PARTS, WALL, Gait, gait
from sim.tasks.quadruped.task import WallTask

BAR = 0.62  # of a row's height
FOOTPRINT = 0.005  # m: contacts nearer to each other than this are drawn as one


class GaitPanel(ComputingPanel):
    title = "Gait"
    task = WallTask

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.gait: Gait | None = None
        self.diagram = TimePlot(inspection.clock, "Contact, and its share of the time")
        self.map = SmallPlot("Contact points from above", "Forward (m)", "Left (m)")
        self.map.setAspectLocked(True)
        self.touches = pg.ScatterPlotItem(size=9)
        self.key = Key()
        plots = row((self.diagram, 3), (self.map, 2), gap=0)
        self.setLayout(column((plots, 1), row((self.key, 3), (self.working, 2)), margin=4, gap=0))

    def clear(self) -> None:
        self.gait = None
        self.diagram.clear()
        self.map.clear()

    def draw(self, episode: Episode) -> None:
        task, replay = episode.controller.task, episode.replay
        self.gait = found = self.computed(episode, partial(gait, task, replay))
        if not found:
            return
        colours = theme.colours
        self.key.show_colours([*zip(PARTS, colours.series, strict=False), ("on the wall", colours.text)])
        self.diagram.name_rows([f"{part} {duty:4.0%}" for part, duty in zip(PARTS, found.duty, strict=True)])
        self.diagram.begin(len(replay.frames), task.time_step)
        for part in range(len(PARTS)):
            for surface, colour in ((GROUND, theme.series(part)), (WALL, colours.text)):
                edges = np.flatnonzero(np.diff(found.touching[:, part] == surface, prepend=0, append=0))
                self._add_bars(edges * task.time_step, part, colour)
            spots = np.unique((found.points[found.parts == part, :2] / FOOTPRINT).round(), axis=0) * FOOTPRINT
            self.map.add_still(pg.ScatterPlotItem(pos=spots, size=3, pen=None, brush=faded(theme.series(part), 0.7)))
        knobs = replay.frames["knobs"][-1]
        if knobs["wall_height"] > 0:
            wall = pg.BarGraphItem(x=[knobs["wall_position"]], y=[0], width=0.05, height=5.0)
            wall.setOpts(brush=QColor(colours.border), pen=pg.mkPen(None))
            wall.setZValue(-1)
            self.map.addItem(wall, ignoreBounds=True)
        self.touches.setPen(pen(colours.text))
        self._brushes = [pg.mkBrush(colour) for colour in colours.series]
        self.map.addItem(self.touches, ignoreBounds=True)

    def show_step(self, step: int) -> None:
        if self.gait:
            now = slice(*np.searchsorted(self.gait.steps, (step, step + 1)))
            x, y, _ = self.gait.points[now].T
            self.touches.setData(x=x, y=y, brush=[self._brushes[part] for part in self.gait.parts[now]])
            self.diagram.show_step(step)

    def _add_bars(self, edges: np.ndarray, part: int, colour: str) -> None:
        if len(edges):
            bars = pg.BarGraphItem(x0=edges[::2], x1=edges[1::2], y=part, height=BAR, brush=colour, pen=pg.mkPen(None))
            self.diagram.add_still(bars)
