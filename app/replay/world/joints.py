"""One limb's joint angles against their targets, or its torques."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from app.kit.plotting import faded
from app.kit.theme import theme
from app.kit.widgets import column, row
from app.replay.inspection import Episode, Inspection
from app.replay.panel import Panel, offer
from app.replay.plots import Key, TimePlot
from sim.results import Replay
from sim.task import Task

MOST_JOINTS = 4  # of a limb
SPAN = 5.0  # s: a few strides
QUANTITIES = ("Angle and target", "Torque")


@dataclass(frozen=True)
class JointTrace:
    """Each array has an item for each frame."""

    name: str
    angle: NDArray[np.floating]
    target: NDArray[np.floating] | None  # only a servo has one
    torque: NDArray[np.floating]
    slides: bool = False  # then those are a travel and a force


class JointsPanel(Panel):
    """A subclass reads the joints from a replay."""

    title = "Joints"

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.leg = self.chooser("Limb", "The limb whose joints are shown")
        self.quantity = self.chooser("Quantity", "What is shown of each joint", QUANTITIES)
        self.key = Key()
        self.plots = [TimePlot(inspection.clock, span=SPAN) for _ in range(MOST_JOINTS)]
        for plot in self.plots[1:]:
            plot.setXLink(self.plots[0])
        self._used: list[TimePlot] = []
        plots = row(*((plot, 1) for plot in self.plots), gap=0)
        self.setLayout(column(row(self.leg, self.quantity, (self.key, 1)), (plots, 1), margin=4, gap=2))

    def limbs(self, task: Task) -> list[str]:
        raise NotImplementedError

    def traces(self, task: Task, replay: Replay, limb: int) -> list[JointTrace]:
        raise NotImplementedError

    def clear(self) -> None:
        for plot in self.plots:
            plot.clear()

    def draw(self, episode: Episode) -> None:
        task, frames = episode.controller.task, len(episode.replay.frames)
        offer(self.leg, [limb[:1].upper() + limb[1:] for limb in self.limbs(task)])
        limb, torques = self.leg.currentIndex(), self.quantity.currentIndex() > 0
        joints = self.traces(task, episode.replay, limb)
        ghosts = self.traces(task, episode.ghost, limb) if episode.ghost else [None] * len(joints)
        field = "torque" if torques else "angle"
        colours = {"ghost": faded(theme.colours.muted, 0.45), "target": faded(theme.series(1), 0.6)}
        self._used, shown = self.plots[: len(joints)], {field: theme.series(0)}
        for plot in self.plots:
            plot.setVisible(plot in self._used)
        for joint, ghost, plot in zip(joints, ghosts, self._used, strict=True):
            unit = (("rad", "m"), ("N m", "N"))[torques][joint.slides]
            plot.set_names("", "Time (s)", f"{joint.name[:1].upper()}{joint.name[1:]} ({unit})")
            seconds = plot.begin(frames, task.time_step)
            others = {"ghost": getattr(ghost, field, None), "target": None if torques else joint.target}
            for name, values in others.items():
                if values is not None:
                    shown[name] = colours[name].name()
                    plot.line(seconds[: len(values)], values[:frames], shown[name], 1, name=name)
            plot.line(seconds, getattr(joint, field), theme.series(0), name=field)
        self.key.show_colours(shown.items())

    def show_step(self, step: int) -> None:
        for plot in self._used:
            plot.show_step(step)
