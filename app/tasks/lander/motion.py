"""One flight over time: its states and actions, stage bonuses, velocity and acceleration."""

import numpy as np
from PySide6.QtGui import QColor

from app.kit.plotting import faded
from app.kit.theme import theme
from app.kit.widgets import column, row
from app.replay.inspection import Episode, Inspection
from app.replay.panel import Panel
from app.replay.plots import LINE, Key, TimePlot
from evolution.papers.lander.flights import flight
from sim.tasks.lander.craft import NOZZLES
from sim.tasks.lander.measures import STAGES
from sim.tasks.lander.task import STATES, LanderTask

CURVES = {
    "bonuses": ("Stage bonuses", [stage.lower() for stage in STAGES]),
    "velocity": ("Velocity (m/s)", ["right", "up"]),
    "acceleration": ("Acceleration (m/s²)", ["right", "up"]),
}


class MotionPanel(Panel):
    title = "This flight"
    task = LanderTask

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.timeline = TimePlot(inspection.clock, "Timeline")
        self.plots = [self.timeline, *(TimePlot(inspection.clock, title) for title, _ in CURVES.values())]
        self.keys = [Key() for _ in self.plots]
        for plot in self.plots[1:]:
            plot.setXLink(self.timeline)
        cells = [column((plot, 1), key, gap=0) for plot, key in zip(self.plots, self.keys, strict=True)]
        self.setLayout(row(*zip(cells, (7, 6, 5, 6), strict=True), margin=4, gap=0))

    def clear(self) -> None:
        for plot in self.plots:
            plot.clear()

    def draw(self, episode: Episode) -> None:
        task = episode.controller.task
        flown, ghost = flight(task, episode.replay), episode.ghost and flight(task, episode.ghost)
        for plot in self.plots:
            plot.begin(len(flown.seconds), task.time_step)
        self.timeline.name_rows([*(nozzle.name for nozzle in NOZZLES), *STATES[1:]])
        firing = flown.actions[:, None] == [nozzle.action for nozzle in NOZZLES]
        met = flown.states[:, None] >= np.arange(1, len(STATES))
        strips = [("firing", firing, theme.series(1)), ("met", met, theme.series(2))]
        self.timeline.image(np.hstack([on[..., None] * np.array(QColor(c).getRgb()) for _, on, c in strips]), gaps=True)
        self.keys[0].show_colours((name, colour) for name, _, colour in strips)
        for (field, (_, names)), plot, key in zip(CURVES.items(), self.plots[1:], self.keys[1:], strict=True):
            names = names[: max(task.stages, 3)]  # the paper has three stages
            for index, name in enumerate(names):
                width = 2 * LINE if (field, index) == ("bonuses", 0) else LINE  # the second often lies on the first
                if ghost:
                    faint = faded(theme.series(index), 0.35)
                    plot.line(ghost.seconds, getattr(ghost, field)[:, index], faint, 1, name=f"{name}, ghost")
                plot.line(flown.seconds, getattr(flown, field)[:, index], theme.series(index), width, name=name)
            key.show_colours(zip(names, theme.colours.series, strict=False))

    def show_step(self, step: int) -> None:
        for plot in self.plots:
            plot.show_step(step)
