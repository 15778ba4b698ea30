"""The quadruped in the window."""

from app.replay.task_views import TaskView
from app.tasks.quadruped.scene import QuadrupedScene
from sim.tasks.quadruped.task import WallTask

VIEW = TaskView(
    WallTask,
    QuadrupedScene,
    sliders=("wall_height",),
    panels=("app.tasks.quadruped.panels:QuadrupedJoints", "app.tasks.quadruped.panels:QuadrupedGait"),
)
