"""Where a MuJoCo robot's parts are drawn."""

from functools import lru_cache

import numpy as np

from app.replay.scene import number
from app.replay.world.arena import Target
from app.replay.world.camera import Orbit
from app.replay.world.marks import Points, ahead_of
from app.replay.world.scene import WorldScene
from app.replay.world.solids import Colour, Mesh, Solids
from app.tasks.robot.figure import Figure, figure_of
from sim.results import Replay
from sim.task import Task
from sim.tasks.robot.posing import Poser
from sim.tasks.robot.sensors import GROUND_AHEAD
from sim.tasks.robot.task import QUADRUPED_LENGTH, RobotTask

NEARER = 0.72  # a slender robot is seen from nearer than the quadruped, for its length
EYE_LEVEL = 0.6  # of its trunk's height


@lru_cache(maxsize=8)
def _kit(task: Task) -> tuple[RobotTask, Figure, Poser]:
    """For the window's thread."""
    assert isinstance(task, RobotTask)
    return task, figure_of(task.mj_model, task.anatomy.trunk), Poser(task)


class RobotScene(WorldScene):
    first_orbit = Orbit(yaw=-1.88, pitch=0.27)

    def score(self, task: Task, replay: Replay) -> str:
        if _kit(task)[0].goal == "target" or task.fitness_unit:
            return super().score(task, replay)
        return f"reward {number(replay.fitness)} · {number(replay.extras['final_x'])} m"

    def size(self, task: Task) -> float:
        return NEARER * max(_kit(task)[0].anatomy.length, 0.02) / QUADRUPED_LENGTH

    def eye_level(self, task: Task) -> float:
        anatomy = _kit(task)[0].anatomy
        return max(EYE_LEVEL * min(anatomy.height, anatomy.length), 0.1 * self.size(task))

    def robot(self, task: Task, frame: np.void, paint: Colour) -> Solids:
        return _kit(task)[1].placed(self._posed(task, frame).data, paint)

    def meshes(self, task: Task) -> tuple[Mesh, ...]:
        return _kit(task)[1].meshes

    def path(self, task: Task, replay: Replay) -> Points:
        return replay.frames["trunk"]["position"]

    def target(self, task: Task, frame: np.void) -> Target | None:
        robot = _kit(task)[0]
        return robot.target(float(frame["knobs"]["bearing"])) if robot.goal == "target" else None

    def contacts(self, task: Task, replay: Replay, step: int) -> Points:
        return self._posed(task, replay.frames[step]).contacts()[0]

    def sightings(self, task: Task, frame: np.void) -> Points:
        robot, trunk = _kit(task)[0], frame["trunk"]
        distances = [robot.scale * distance for distance in GROUND_AHEAD * robot.ground_sensors]
        return ahead_of(trunk["position"], trunk["orientation"], distances)

    def _posed(self, task: Task, frame: np.void) -> Poser:
        (poser := _kit(task)[2]).pose(frame["qpos"], self.ground(task, frame))
        return poser
