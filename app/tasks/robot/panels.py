"""A MuJoCo robot's joints and gait."""

import numpy as np

from app.replay.world.gait import GaitPanel
from app.replay.world.joints import JointsPanel, JointTrace
from evolution.analysis.gait import Gait
from sim.results import Replay
from sim.task import Task
from sim.tasks.robot.model.anatomy import SLIDE, driven_joint
from sim.tasks.robot.posing import Poser, limbs_of
from sim.tasks.robot.task import RobotTask
from sim.workers import Workers

AFFINE = 1  # the type of bias that MuJoCo's servos have
FURTHEST = 1e6  # a position beyond this is from an episode that diverged


class RobotJoints(JointsPanel):
    task = RobotTask

    def limbs(self, task: Task) -> list[str]:
        assert isinstance(task, RobotTask)
        return list(limbs_of(task))

    def traces(self, task: Task, replay: Replay, limb: int) -> list[JointTrace]:
        assert isinstance(task, RobotTask)
        name, motors = list(limbs_of(task).items())[limb]
        return [_trace(task, replay.frames, motor, name) for motor in motors]


def _trace(task: RobotTask, frames: np.ndarray, motor: int, limb: str) -> JointTrace:
    """A motor that pulls a tendon has no one angle."""
    model, name = task.mj_model, task.actuators[motor].replace("_", " ").removesuffix(" joint").removeprefix(f"{limb} ")
    if (joint := driven_joint(model, motor)) < 0:
        return JointTrace(name, np.full(len(frames), np.nan), None, frames["torques"][:, motor], slides=True)
    spring = -model.actuator_biasprm[motor, 1] * model.actuator_gear[motor, 0]
    is_servo = model.actuator_biastype[motor] == AFFINE and spring
    target = frames["controls"][:, motor] * model.actuator_gainprm[motor, 0] / spring if is_servo else None
    angle = frames["qpos"][:, model.jnt_qposadr[joint]]
    return JointTrace(name, angle, target, frames["torques"][:, motor], bool(model.jnt_type[joint] == SLIDE))


class RobotGait(GaitPanel):
    task = RobotTask
    span = 10.0

    @staticmethod
    def find_gait(task: Task, replay: Replay, workers: Workers) -> Gait:
        assert isinstance(task, RobotTask)
        feet, poser, found = task.anatomy.feet, Poser(task), list[tuple[np.ndarray, np.ndarray]]()
        for step, frame in enumerate(replay.frames):
            if workers.watch and not step % 200:
                workers.watch(step / len(replay.frames))
            if np.abs(frame["qpos"]).max() < FURTHEST:
                poser.pose(frame["qpos"], task.ground(frame["knobs"]))
                recorded = {foot.body: touched for foot, touched in zip(feet, frame["feet"].tolist(), strict=True)}
                found.append(poser.footfalls(recorded))
            else:
                found.append((np.zeros((0, 3)), np.zeros(0, np.int64)))
        points, bodies = map(np.concatenate, zip(*found, strict=True))
        steps = np.repeat(np.arange(len(found)), [len(each) for each, _ in found])
        parts = np.full(task.mj_model.nbody, len(feet))
        parts[[foot.body for foot in feet]] = range(len(feet))
        return Gait.of(task, replay, (*(foot.name for foot in feet), "other parts"), steps, parts[bodies], points)
