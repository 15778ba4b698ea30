"""One leg's joint angles against their targets, or its torques."""

from app.kit.plotting import faded
from app.kit.theme import theme
from app.kit.widgets import column, row
from app.replay.inspection import Episode, Inspection
from app.replay.panel import Panel
from app.replay.plots import Key, TimePlot
from sim.tasks.quadruped.body import JOINTS, LEGS
from sim.tasks.quadruped.task import WallTask

AXES = ("yaw", "pitch", "knee")
SPAN = 5.0  # s: a few strides
QUANTITIES = {"Angle and target": ("angles", "rad"), "Torque": ("torques", "N m")}


class JointsPanel(Panel):
    title = "Joints"
    task = WallTask

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.leg = self.chooser("Leg", "The leg whose joints are shown", [leg.capitalize() for leg in LEGS])
        self.quantity = self.chooser("Quantity", "What is shown of each joint", list(QUANTITIES))
        self.key = Key()
        self.plots = [TimePlot(inspection.clock, span=SPAN) for _ in AXES]
        for plot in self.plots[1:]:
            plot.setXLink(self.plots[0])
        plots = row(*((plot, 1) for plot in self.plots), gap=0)
        self.setLayout(column(row(self.leg, self.quantity, (self.key, 1)), (plots, 1), margin=4, gap=2))

    def clear(self) -> None:
        for plot in self.plots:
            plot.clear()

    def draw(self, episode: Episode) -> None:
        field, unit = QUANTITIES[self.quantity.currentText()]
        frames = episode.replay.frames
        traces = [(field.removesuffix("s"), frames[field], theme.series(0))]
        if field == "angles":
            traces.append(("target", frames["targets"], faded(theme.series(1), 0.6).name()))
        if episode.ghost:
            ghost = episode.ghost.frames[field][: len(frames)]
            traces.append(("undisturbed", ghost, faded(theme.colours.muted, 0.45).name()))
        self.key.show_colours((name, colour) for name, _, colour in traces)
        for axis, plot in zip(AXES, self.plots, strict=True):
            joint = JOINTS.index(f"{LEGS[self.leg.currentIndex()]} {axis}")
            plot.set_names("", "Time (s)", f"{axis.capitalize()} ({unit})")
            seconds = plot.begin(len(frames), episode.controller.task.time_step)
            for _, values, colour in traces[:0:-1]:
                plot.line(seconds[: len(values)], values[:, joint], colour, 1)
            plot.line(seconds, frames[field][:, joint], theme.series(0))

    def show_step(self, step: int) -> None:
        for plot in self.plots:
            plot.show_step(step)
