"""Where the quadruped's parts are drawn."""

from math import cos, sin

import numpy as np

from app.replay.world.arena import Target, look
from app.replay.world.marks import Points, ahead_of
from app.replay.world.scene import WorldScene
from app.replay.world.solids import BEVEL, Colour, Solids, boxes, rgba, rotate
from sim.results import Replay
from sim.task import Task
from sim.tasks.quadruped.body import EAR_SIZE, GROUND_AHEAD, LEGS, TARGET_DISTANCE, TARGET_RADIUS
from sim.tasks.quadruped.task import WallTask


class QuadrupedScene(WorldScene):
    def robot(self, task: Task, frame: np.void, paint: Colour) -> Solids:
        assert isinstance(task, WallTask)
        bodies, colours = frame["bodies"], [paint, *[look().limb, paint] * len(LEGS)]
        parts = boxes(bodies["position"], task.body.sizes, colours, 0, bodies["orientation"])
        parts["bevel"] = BEVEL * parts["reach"].min(axis=1)
        return parts

    def trimmings(self, task: Task, robot: Solids, paint: Colour) -> Solids:
        """A visor and eyes, which show which way is forward, and the ears of the body that has them."""
        assert isinstance(task, WallTask)
        edge, head = task.body.head_size, robot[0]
        parts = [
            ((0.37 * edge, 0, 0.16 * edge), (0.28 * edge, 1.02 * edge, 0.26 * edge), rgba("#1b2230")),
            *(
                ((0.5 * edge, y * edge, 0.16 * edge), (0.04 * edge, 0.16 * edge, 0.12 * edge), rgba("#ffffff"))
                for y in (-0.2, 0.2)
            ),
            *(((0, y, 0), (EAR_SIZE,) * 3, paint) for y in task.body.ears),
        ]
        offsets, sizes, colours = zip(*parts, strict=True)
        return boxes(head["centre"] + rotate(head["turn"], offsets), sizes, colours, 0.015 * edge, head["turn"])

    def path(self, task: Task, replay: Replay) -> Points:
        return replay.frames["bodies"]["position"][:, 0]

    def target(self, task: Task, frame: np.void) -> Target:
        bearing = frame["knobs"]["bearing"]
        return TARGET_DISTANCE * cos(bearing), TARGET_DISTANCE * sin(bearing), TARGET_RADIUS

    def contacts(self, task: Task, replay: Replay, step: int) -> Points:
        from sim.tasks.quadruped.footfalls import contact_points

        assert isinstance(task, WallTask)
        points, bodies = contact_points(task, replay.frames[step : step + 1])
        return points[bodies >= 0]

    def sightings(self, task: Task, frame: np.void) -> Points:
        assert isinstance(task, WallTask)
        head = frame["bodies"][0]
        return ahead_of(head["position"], head["orientation"], GROUND_AHEAD * task.ground_sensors)
