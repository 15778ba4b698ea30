"""A robot left to itself on the floor, in MuJoCo: how it settles, and how its joints move."""

from dataclasses import dataclass
from math import pi
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.tasks.robot.model.compiling import library
from sim.tasks.robot.posing import ground_contacts, limbs_of
from sim.tasks.robot.task import RobotTask
from sim.workers import Workers

SETTLING = 2.5  # s
FLEXING = 2.0  # s for each joint of a limb
FLEX = 0.5  # of a motor's range
TOPPLED = 0.7  # the cosine of the lean past which it has fallen
SAGGED = 0.6  # of its height at the start
POSE = [("position", "3f4"), ("orientation", "4f4")]


@dataclass(frozen=True)
class Trial:
    frames: NDArray[np.void]  # one for each control step, with `qpos` and `trunk` as in a replay
    stands: bool
    verdict: str  # on how it was once it had settled


def try_out(task: RobotTask, flex: bool = False, workers: Workers | None = None) -> Trial:
    """Its motors hold the start. With `flex`, every limb then moves its first joint, its second, and so on."""
    mujoco, model, anatomy, substeps = library(), task.mj_model, task.anatomy, task.rules.substeps
    settled, controls = round(SETTLING / task.time_step), _controls(task, flex)
    frames = np.zeros(len(controls), [("qpos", "f4", model.nq), ("trunk", POSE)])
    data, verdict = mujoco.MjData(model), (False, "Its motion diverges")
    data.qpos = anatomy.rest
    mujoco.mj_kinematics(model, data)
    upright = data.xmat[anatomy.trunk, 6:].copy()
    for step, control in enumerate(controls):
        if workers and workers.watch and not step % 10:
            workers.watch(step / len(controls))
        mujoco.mj_kinematics(model, data)
        frames[step] = data.qpos, (data.xpos[anatomy.trunk], data.xquat[anatomy.trunk])
        if step == settled:
            verdict = _verdict(task, data, upright)
        data.ctrl = control
        try:
            mujoco.mj_step(model, data, substeps)
        except mujoco.FatalError:
            return Trial(frames[: step + 1], False, "MuJoCo cannot simulate it")
        if data.warning.number.any():
            return Trial(frames[: step + 1], False, "Its motion diverges")
    return Trial(frames, *verdict)


def _controls(task: RobotTask, flex: bool) -> NDArray[np.float64]:
    """(frames, motors)"""
    _, low, high, rest = map(np.array, zip(*task.anatomy.motors, strict=True))
    turns = np.zeros(len(rest))
    for limb in limbs_of(task).values():
        turns[limb] = range(len(limb))
    length = SETTLING + flex * FLEXING * (turns.max() + 1)
    seconds = np.arange(round(length / task.time_step) + 1)[:, None] * task.time_step
    wave = FLEX * flex * np.sin(2 * pi * np.clip((seconds - SETTLING) / FLEXING - turns, 0, 1))
    return rest + wave * np.where(wave > 0, high - rest, rest - low)


def _verdict(task: RobotTask, data: Any, upright: NDArray[np.float64]) -> tuple[bool, str]:
    anatomy, model = task.anatomy, task.mj_model
    height, (_, bodies) = float(data.xpos[anatomy.trunk, 2]), ground_contacts(model, data)
    if data.xmat[anatomy.trunk, 6:] @ upright < TOPPLED:
        return False, "Falls over when left alone"
    if height < -anatomy.length - 0.1:
        return False, "Falls through the floor: it has no shapes that can touch it"
    if height < SAGGED * anatomy.height:
        return False, "Sinks under its own weight"
    if anatomy.trunk in bodies.tolist():
        return False, "Lies with its trunk on the floor"
    return True, f"Stands, with its trunk {height:.2f} m up"
