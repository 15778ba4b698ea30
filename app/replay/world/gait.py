"""A robot's gait diagram, and its contact points seen from above."""

from functools import partial

import numpy as np
import pyqtgraph as pg

from app.kit.plotting import faded, pen
from app.kit.theme import theme
from app.kit.widgets import column, row
from app.replay.figures import Table
from app.replay.inspection import Episode, Inspection
from app.replay.panel import ComputingPanel
from app.replay.plots import MARKER, Key, SmallPlot, TimePlot
from app.replay.world.arena import look
from evolution.analysis.gait import GROUND, OBSTACLE, Gait
from sim.results import Replay
from sim.task import Task
from sim.terrain.ground import Ground
from sim.terrain.task import TerrainTask
from sim.workers import Workers

BAR = 0.62  # of a row's height
FOOTPRINT = 0.005  # m, at a scale of 1: contacts nearer to each other than this are drawn as one
LONGEST_MAP = 6.0  # m, at a scale of 1. The map of a longer run turns its pages.
BANDS = 8  # that a slope is shaded in
MOST_IN_KEY = 5  # parts; the diagram's rows name any more


class GaitPanel(ComputingPanel):
    """A subclass finds the contacts."""

    title = "Gait"
    span = np.inf  # s that the diagram opens on

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.gait: Gait | None = None
        self.diagram = TimePlot(inspection.clock, "Contact, and its share of the time", self.span)
        self.map = SmallPlot("Contact points from above", "Forward (m)", "Left (m)")
        self.map.setAspectLocked(True)
        self.touches = pg.ScatterPlotItem(size=9)
        self.touches.setZValue(MARKER)
        self.key = Key()
        self._page = np.inf  # m: the length of the map
        plots = row((self.diagram, 3), (self.map, 2), gap=0)
        self.setLayout(column((plots, 1), row((self.key, 3), (self.working, 2)), margin=4, gap=0))

    @staticmethod
    def find_gait(task: Task, replay: Replay, workers: Workers) -> Gait:
        """Called in the background."""
        raise NotImplementedError

    def clear(self) -> None:
        self.gait = None
        self.diagram.clear()
        self.map.clear()

    def draw(self, episode: Episode) -> None:
        task, replay = episode.controller.task, episode.replay
        assert isinstance(task, TerrainTask)
        self.gait = found = self.computed(episode, partial(self.find_gait, task, replay))
        if not found:
            return
        ground, colours = task.ground(replay.frames["knobs"][-1]), [theme.series(i) for i in range(len(found.names))]
        named = list(zip(found.names, colours, strict=True)) if len(colours) <= MOST_IN_KEY else []
        self.key.show_colours(named + [("on the obstacle", theme.colours.text)] * bool(ground.spans))
        self.diagram.name_rows([f"{name} {duty:4.0%}" for name, duty in zip(found.names, found.duty, strict=True)])
        self.diagram.begin(len(replay.frames), task.time_step)
        grain = FOOTPRINT * task.scale
        for part, colour in enumerate(colours):
            for surface, ink in ((GROUND, colour), (OBSTACLE, theme.colours.text)):
                edges = np.flatnonzero(np.diff(found.touching[:, part] == surface, prepend=0, append=0))
                self._add_bars(edges * task.time_step, part, ink)
            spots = np.unique((found.points[found.parts == part, :2] / grain).round(), axis=0) * grain
            self.map.add_still(pg.ScatterPlotItem(pos=spots, size=3, pen=None, brush=faded(colour, 0.7)))
        self._add_obstacle(ground)
        self.touches.setPen(pen(theme.colours.text))
        self._brushes = [pg.mkBrush(colour) for colour in colours]
        self.map.addItem(self.touches, ignoreBounds=True)
        longest = LONGEST_MAP * task.scale
        self._page = longest if len(found.points) and np.ptp(found.points[:, 0]) > longest else np.inf
        self.map.enableAutoRange()

    def table(self) -> Table:
        """A row for each contact of each step."""
        assert self.gait
        assert self.inspection.controller
        gait, period = self.gait, self.inspection.controller.task.time_step
        surfaces = np.where(gait.touching[gait.steps, gait.parts] == OBSTACLE, "obstacle", "ground").tolist()
        columns = (
            gait.steps.tolist(),
            (gait.steps * period).round(9).tolist(),
            [gait.names[part] for part in gait.parts],
        )
        return ("step", "time", "part", "touching", "x", "y", "z"), zip(
            *columns, surfaces, *gait.points.T.tolist(), strict=True
        )

    def show_step(self, step: int) -> None:
        if self.gait:
            first, end = np.searchsorted(self.gait.steps, (step, step + 1))
            x, y, _ = self.gait.points[first:end].T
            self.touches.setData(x=x, y=y, brush=[self._brushes[part] for part in self.gait.parts[first:end]])
            self.diagram.show_step(step)
            if np.isfinite(self._page):
                self._turn_page(self.gait.points[max(end - 1, 0), :2])

    def _turn_page(self, latest: np.ndarray) -> None:
        low, high = np.transpose(self.map.viewRange())
        if self.map.getViewBox().autoRangeEnabled()[0] or (latest < low).any() or (latest > high).any():
            start, (x, y) = 0.2 * self._page, latest
            self.map.setRange(xRange=(x - start, x - start + self._page), yRange=(y - start / 9, y + start / 9))

    def _add_obstacle(self, ground: Ground) -> None:
        """The further from level, the stronger its colour."""
        if not ground.spans:
            return
        edges = [np.linspace(s.start, s.end, 2 if s.start_level == s.end_level else BANDS + 1) for s in ground.spans]
        x = np.unique(np.concatenate(edges).clip(ground.near, ground.far))
        levels = np.abs([ground.height_at(middle) for middle in (x[:-1] + x[1:]) / 2])
        shown, colour = levels > 0, pg.mkColor([round(255 * channel) for channel in look().wall]).name()
        if shown.any():
            brushes = [faded(colour, 0.12 + 0.33 * level / levels.max()) for level in levels[shown]]
            bands = pg.BarGraphItem(x0=x[:-1][shown], x1=x[1:][shown], y=0, height=2 * ground.half_width)
            bands.setOpts(brushes=brushes, pen=pg.mkPen(None))
            bands.setZValue(-1)
            self.map.addItem(bands, ignoreBounds=True)

    def _add_bars(self, edges: np.ndarray, part: int, colour: str) -> None:
        if len(edges):
            bars = pg.BarGraphItem(x0=edges[::2], x1=edges[1::2], y=part, height=BAR)
            bars.setOpts(brush=colour, pen=pg.mkPen(None))
            self.diagram.add_still(bars)
