"""Has MuJoCo compile a `Source`, and supplies what a file leaves out: a floor, a free trunk and motors."""

import logging
import re
import warnings
from functools import cache, lru_cache
from math import cos, sin
from typing import Any

import numpy as np

from sim.errors import UserError
from sim.tasks.robot.model.source import Source
from sim.terrain.ground import Block

CLEARANCE = 0.005  # m, under a robot that is stood on the floor
SERVO_SPAN = 0.5  # rad of error at which a supplied servo gives all its torque
SERVO_LAG = 0.04  # s: its damping over its stiffness
SERVO_ROTOR = 4e-4  # s²: its armature over its stiffness
SURFACE = ("contype", "conaffinity", "condim", "priority", "friction", "solref", "solimp", "margin", "gap")


class BrokenModel(UserError):
    """`line` counts in the source's text, and is 0 if MuJoCo gave only the name of the `part`."""

    def __init__(self, cause: str, line: int = 0, part: str = "") -> None:
        super().__init__(cause, line, part)
        self.cause, self.line, self.part = cause, line, part

    def __str__(self) -> str:
        return f"The model{f', line {self.line}' if self.line else ''}: {self.cause}"


@cache
def library() -> Any:
    import mujoco

    mujoco.set_mju_user_warning(logging.getLogger(__name__).debug)  # or it writes a log in the current folder
    warnings.filterwarnings("ignore", "compiler attribute .settotalmass. is deprecated")  # Gymnasium's cheetah has it
    return mujoco


@lru_cache(maxsize=64)
def compile_model(source: Source) -> Any:
    """The robot on a floor at z = 0. It is shared, so copy it before changing it."""
    try:
        return _complete(source).copy().compile()
    except ValueError as error:
        raise _explained(str(error)) from None


@lru_cache(maxsize=128)
def compile_scene(source: Source, floor: float, blocks: tuple[Block, ...]) -> Any:
    """The robot among obstacles, which have the floor's surface. Its bodies keep their numbers."""
    if not blocks and not floor:
        return compile_model(source)
    mujoco, spec = library(), _complete(source).copy()
    plane = _floor(spec)
    plane.pos[2] = floor
    for block in blocks:
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX,
            pos=(block.x, 0, block.z),
            size=(block.half_length, block.half_width, max(block.half_height, 1e-6)),
            quat=(cos(block.incline / 2), 0, -sin(block.incline / 2), 0),
            **{name: getattr(plane, name) for name in SURFACE},
        )
    return spec.compile()


def _explained(message: str) -> BrokenModel:
    line, part = re.search(r"\bline (\d+)", message), re.search(r"Element name '([^']*)'", message)
    cause = re.sub(r"^(XML Error|Error): ", "", message.strip().partition("\n")[0]).rstrip(". ")
    return BrokenModel(f"{cause}.", int(line[1]) if line else 0, part[1] if part else "")


@lru_cache(maxsize=64)
def _complete(source: Source) -> Any:
    mujoco, files = library(), {file.name: file.unpacked() for file in source.files}
    source.check()
    spec, trial = (mujoco.MjSpec.from_string(source.text, assets=files) for _ in range(2))
    spec.assets = trial.assets = files
    spec.compiler.fusestatic = False
    trial.compile()  # as it was written, because a copy of a spec quietly loses whatever names a missing part
    trunk = next((body for body in spec.worldbody.bodies if body.find_all("joint")), None)
    if trunk is None:
        raise BrokenModel("it has no joints, so nothing can move.")
    if is_urdf := source.text.startswith("<robot"):
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        for geom in spec.geoms:  # its links overlap, as nothing in the format says which may touch
            geom.conaffinity = 0
    had_floor = _floor(spec) is not None
    if had_floor:
        level = float(_floor(spec).pos[2])
        for part in (*spec.worldbody.geoms, *spec.worldbody.bodies, *spec.worldbody.sites):
            part.pos[2] -= level
    else:
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), contype=1, conaffinity=1, condim=3)
    if freed := not any(joint.type == mujoco.mjtJoint.mjJNT_FREE for joint in spec.joints) and not trunk.joints:
        for key in spec.keys:
            key.qpos = [*trunk.pos, *trunk.quat, *key.qpos] if len(key.qpos) else []
            key.qvel = []
        trunk.add_freejoint()
    if not spec.actuators:
        _add_motors(spec, trunk)
    if is_urdf or freed or not had_floor:
        lift = CLEARANCE - lowest_points(model := spec.copy().compile(), rest_pose(model)).min(initial=np.inf)
        if np.isfinite(lift) and (lift > 0 or freed):
            trunk.pos[2] += lift
            for key in (key for key in spec.keys if len(key.qpos) and model.jnt_type[0] == 0):
                key.qpos[2] += lift
    return spec


def _floor(spec: Any) -> Any:
    return next((geom for geom in spec.worldbody.geoms if geom.type == library().mjtGeom.mjGEOM_PLANE), None)


def _add_motors(spec: Any, trunk: Any) -> None:
    """A position servo on each joint that has a range, and a plain motor on each that has none."""
    mujoco = library()
    for number, joint in enumerate(spec.joints):
        joint.name = joint.name or f"joint {number}"
    model = spec.copy().compile()
    weight = model.body_mass.sum() * 9.81
    for joint in spec.joints:
        index, slides = model.joint(joint.name).id, joint.type == mujoco.mjtJoint.mjJNT_SLIDE
        if joint.name in [own.name for own in trunk.joints] or not (
            slides or joint.type == mujoco.mjtJoint.mjJNT_HINGE
        ):
            continue
        (low, high), usual = model.jnt_range[index], weight * (1 if slides else 0.2 * model.stat.extent)
        effort = model.jnt_actfrcrange[index, 1] if model.jnt_actfrclimited[index] else usual
        motor = spec.add_actuator(name=joint.name, target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        stiffness = min(effort, 2 * usual) / ((high - low) / 2 if slides and high > low else SERVO_SPAN)
        joint.armature = max(joint.armature, SERVO_ROTOR * stiffness)
        if model.jnt_limited[index]:
            motor.set_to_position(kp=stiffness, kv=SERVO_LAG * stiffness)
            motor.ctrlrange, motor.forcerange = (low, high), (-effort, effort)
        else:
            motor.gear[0], motor.ctrlrange = min(effort, usual), (-1, 1)


def rest_pose(model: Any) -> np.ndarray:
    """The first keyframe, if there is one."""
    return np.array(model.key_qpos[0] if model.nkey else model.qpos0)


def posed(model: Any, qpos: np.ndarray) -> Any:
    data = library().MjData(model)
    data.qpos = qpos
    library().mj_kinematics(model, data)
    return data


def lowest_points(model: Any, qpos: np.ndarray) -> np.ndarray:
    """Of each geom, m. It is infinite for those that are fixed or touch nothing."""
    data, solid = posed(model, qpos), (model.geom_contype | model.geom_conaffinity) > 0
    up, centre, half = data.geom_xmat[:, 6:], model.geom_aabb[:, :3], model.geom_aabb[:, 3:]
    rounded = np.isin(model.geom_type, (2, 3))[:, None] * model.geom_size[:, :1]  # spheres and capsules
    lowest = data.geom_xpos[:, 2] + (up * centre - abs(up) * (half - rounded)).sum(axis=1) - rounded[:, 0]
    return np.where(solid & (model.body_weldid[model.geom_bodyid] > 0), lowest, np.inf)
