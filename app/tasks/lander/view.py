"""The lander in the window."""

from PySide6.QtCore import Qt

from app.replay.task_views import Cockpit, TaskView
from app.tasks.lander.scene import LanderScene
from sim.tasks.lander.craft import NOZZLES
from sim.tasks.lander.task import PAPER_FAULT, LanderTask

VIEW = TaskView(
    LanderTask,
    LanderScene,
    sliders=tuple(f"thruster_{nozzle.name}" for nozzle in NOZZLES),
    faults={f"The paper's fault: left at {PAPER_FAULT:.0%}": ("thruster_left", PAPER_FAULT)},
    cockpit=Cockpit(
        "manual",
        idle=0,
        keys={Qt.Key.Key_Left: 1, Qt.Key.Key_Up: 2, Qt.Key.Key_Right: 3},
        help="↑ main thruster · ← → lean left and right",
    ),
    panels=("app.tasks.lander.motion:MotionPanel", "app.tasks.lander.flights:FlightsPanel"),
)
