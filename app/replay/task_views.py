"""What the window knows of each task. A new task adds one entry to `VIEWS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import Qt

from app.replay.scene import Scene
from app.tasks.lander.scene import LanderScene
from app.tasks.quadruped.scene import QuadrupedScene
from sim.task import Task
from sim.tasks.lander.craft import NOZZLES, OBSERVATIONS
from sim.tasks.lander.task import PAPER_FAULT
from sim.tasks.quadruped.body import JOINTS, LEGS

Axes = dict[str, tuple[Sequence[str], ...]]  # for an array in a frame, the names of the items along each axis


@dataclass(frozen=True)
class Cockpit:
    """How a person takes the controller's place."""

    knob: str  # it overrides the controller's action
    idle: int  # its value while no key is held
    keys: dict[int, int]  # actions, by Qt.Key
    help: str


@dataclass(frozen=True)
class TaskView:
    scene: Callable[[], Scene] = Scene
    sliders: tuple[str, ...] = ()  # the knobs that the preview offers
    faults: dict[str, tuple[str, float]] = field(default_factory=dict)  # one-click changes: knob and value, by title
    cockpit: Cockpit | None = None
    axes: Axes = field(default_factory=dict)


VIEWS = {
    "wall": TaskView(
        QuadrupedScene,
        sliders=("wall_height",),
        axes={
            "bodies": (("head", *(f"{leg} {part}" for leg in LEGS for part in ("thigh", "shin"))),),
            "orientation": ("wxyz",),
            **dict.fromkeys(("position", "velocity", "spin"), ("xyz",)),
            **dict.fromkeys(("angles", "targets", "torques"), (JOINTS,)),
        },
    ),
    "lander": TaskView(
        LanderScene,
        sliders=tuple(f"thruster_{nozzle.name}" for nozzle in NOZZLES),
        faults={f"The paper's fault: left at {PAPER_FAULT:.0%}": ("thruster_left", PAPER_FAULT)},
        cockpit=Cockpit(
            "manual",
            idle=0,
            keys={Qt.Key.Key_Left: 1, Qt.Key.Key_Up: 2, Qt.Key.Key_Right: 3},
            help="↑ main thruster · ← → lean left and right",
        ),
        axes={
            "poses": (("hull", "right leg", "left leg"), ("x", "y", "angle")),
            "observation": (OBSERVATIONS,),
            "power": ([nozzle.name for nozzle in NOZZLES],),
        },
    ),
}


def view_of(task: Task) -> TaskView:
    return VIEWS.get(task.kind, TaskView())
