"""When and where each part of the quadruped touches the ground and the obstacle."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim.results import Replay
from sim.task import Task
from sim.tasks.quadruped.body import LEGS
from sim.tasks.quadruped.task import WallTask
from sim.workers import Workers

PARTS = (*LEGS, "head")
AIR, GROUND, WALL = range(3)
WALL_MARGIN = 0.005  # m: contacts are soft, so their points lie a little off the surface


@dataclass(frozen=True)
class Gait:
    """Each array but `touching` has one item for each contact of each step, in order of time."""

    touching: NDArray[np.int64]  # (frames, parts): AIR, GROUND or WALL
    steps: NDArray[np.int64]
    parts: NDArray[np.int64]  # indexes PARTS
    points: NDArray[np.float32]  # (contacts, 3), m

    @property
    def duty(self) -> NDArray[np.float64]:
        """The share of the time for which each part touches something."""
        return (self.touching != AIR).mean(axis=0)


def gait(task: Task, replay: Replay, workers: Workers) -> Gait:
    from sim.tasks.quadruped.footfalls import contact_points

    assert isinstance(task, WallTask)
    task.quickest().prepare(workers)
    points, bodies = contact_points(task, replay.frames)
    steps, slots = np.nonzero((bodies >= 0) & np.isfinite(points).all(axis=-1))
    points, bodies = points[steps, slots], bodies[steps, slots]
    parts = np.where(bodies == 0, len(LEGS), (bodies - 1) // 2)
    grounds = map(task.ground, replay.frames["knobs"])
    near, far, floor = np.array([(ground.near, ground.far, ground.floor) for ground in grounds])[steps].T
    x, z = points[:, 0], points[:, 2]
    # The level ground's contacts are at its surface, or a little below.
    on_wall = (near - WALL_MARGIN <= x) & (x <= far + WALL_MARGIN) & ((z > 0) | ((floor < 0) & (z < -WALL_MARGIN)))
    touching = np.full((len(replay.frames), len(PARTS)), AIR)
    np.maximum.at(touching, (steps, parts), np.where(on_wall, WALL, GROUND))
    return Gait(touching, steps, parts, points)
