"""Where a MuJoCo robot's parts are drawn."""

from functools import lru_cache
from typing import NamedTuple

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
from sim.tasks.robot.settings import QUADRUPED_LENGTH
from sim.tasks.robot.task import RobotTask
from sim.terrain.ground import Ground

LEVEL = Ground((), 0, 0, 0, 0)
NEARER = 0.72  # a slender robot is seen from nearer than the quadruped, for its length
EYE_LEVEL = 0.6  # of its trunk's height


class Kit(NamedTuple):
    task: RobotTask
    figure: Figure
    poser: Poser  # on level ground, as a ghost may have other obstacles
    feeler: Poser  # among the obstacles, for contacts


@lru_cache(maxsize=8)
def _kit(task: Task) -> Kit:
    """For the window's thread."""
    assert isinstance(task, RobotTask)
    return Kit(task, figure_of(task.mj_model, task.anatomy.trunk), Poser(task), Poser(task))


class RobotScene(WorldScene):
    first_orbit = Orbit(yaw=-1.88, pitch=0.27)

    def score(self, task: Task, replay: Replay) -> str:
        if _kit(task).task.goal == "target" or task.fitness_unit:
            return super().score(task, replay)
        return f"reward {number(replay.fitness)} · {number(replay.extras['final_x'])} m"

    def size(self, task: Task) -> float:
        return NEARER * max(_kit(task).task.anatomy.length, 0.02) / QUADRUPED_LENGTH

    def eye_level(self, task: Task) -> float:
        anatomy = _kit(task).task.anatomy
        return max(EYE_LEVEL * min(anatomy.height, anatomy.length), 0.1 * self.size(task))

    def robot(self, task: Task, frame: np.void, paint: Colour) -> Solids:
        _, figure, poser, _ = _kit(task)
        poser.pose(frame["qpos"], LEVEL)
        return figure.placed(poser.data, paint)

    def meshes(self, task: Task) -> tuple[Mesh, ...]:
        return _kit(task).figure.meshes

    def path(self, task: Task, replay: Replay) -> Points:
        return replay.frames["trunk"]["position"]

    def target(self, task: Task, frame: np.void) -> Target | None:
        robot = _kit(task).task
        return robot.target(float(frame["knobs"]["bearing"])) if robot.goal == "target" else None

    def contacts(self, task: Task, replay: Replay, step: int) -> Points:
        frame, poser = replay.frames[step], _kit(task).feeler
        poser.pose(frame["qpos"], self.ground(task, frame))
        return poser.contacts()[0]

    def sightings(self, task: Task, frame: np.void) -> Points:
        robot, trunk = _kit(task).task, frame["trunk"]
        distances = [robot.scale * distance for distance in GROUND_AHEAD * robot.ground_sensors]
        return ahead_of(trunk["position"], trunk["orientation"], distances)
