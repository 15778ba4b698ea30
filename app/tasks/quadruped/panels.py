"""The quadruped's joints and gait."""

import numpy as np

from app.replay.world.gait import GaitPanel
from app.replay.world.joints import JointsPanel, JointTrace
from evolution.analysis.gait import Gait
from sim.results import Replay
from sim.task import Task
from sim.tasks.quadruped.body import JOINTS, LEGS
from sim.tasks.quadruped.task import WallTask
from sim.workers import Workers

AXES = ("yaw", "pitch", "knee")


class QuadrupedJoints(JointsPanel):
    task = WallTask

    def limbs(self, task: Task) -> list[str]:
        return list(LEGS)

    def traces(self, task: Task, replay: Replay, limb: int) -> list[JointTrace]:
        joints = {axis: JOINTS.index(f"{LEGS[limb]} {axis}") for axis in AXES}
        angles, targets, torques = (replay.frames[field].T for field in ("angles", "targets", "torques"))
        return [JointTrace(axis, angles[joint], targets[joint], torques[joint]) for axis, joint in joints.items()]


class QuadrupedGait(GaitPanel):
    task = WallTask

    @staticmethod
    def find_gait(task: Task, replay: Replay, workers: Workers) -> Gait:
        from sim.tasks.quadruped.footfalls import contact_points

        assert isinstance(task, WallTask)
        task.quickest().prepare(workers)
        points, bodies = contact_points(task, replay.frames)
        steps, slots = np.nonzero((bodies >= 0) & np.isfinite(points).all(axis=-1))
        points, bodies = points[steps, slots], bodies[steps, slots]
        parts = np.where(bodies == 0, len(LEGS), (bodies - 1) // 2)
        return Gait.of(task, replay, (*LEGS, "head"), steps, parts, points)
