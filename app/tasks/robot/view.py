"""A MuJoCo robot in the window."""

from app.replay.task_views import TaskView
from app.tasks.robot.scene import RobotScene
from sim.tasks.robot.task import RobotTask

VIEW = TaskView(
    RobotTask,
    RobotScene,
    sliders=("friction", "gravity"),
    panels=("app.tasks.robot.panels:RobotJoints", "app.tasks.robot.panels:RobotGait"),
    builder="app.tasks.robot.builder.page:BuildPage",
)
