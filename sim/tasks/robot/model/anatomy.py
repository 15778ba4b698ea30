"""What the task needs to know of a compiled model: its trunk, joints, motors and feet, and their names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from typing import Any, Literal, NamedTuple

import numpy as np

from sim.errors import UserError
from sim.tasks.robot.limits import MAX_FEET, MAX_MOTORS, MAX_POSITIONS, MAX_SPEEDS
from sim.tasks.robot.model.compiling import compile_model, lowest_points, posed, rest_pose
from sim.tasks.robot.model.source import Source

FREE, BALL, SLIDE, HINGE = range(4)  # MuJoCo's types of joint
Root = Literal["free", "planar", "other"]  # planar: it slides along x and z, and turns about y
POSITION_PARTS = {FREE: ("x", "y", "z", "qw", "qx", "qy", "qz"), BALL: ("qw", "qx", "qy", "qz")}
SPEED_PARTS = {FREE: ("x", "y", "z", "roll", "pitch", "yaw"), BALL: ("roll", "pitch", "yaw")}


class Joint(NamedTuple):
    """A hinge or slide beyond the trunk."""

    name: str
    position: int  # in qpos
    speed: int  # in qvel
    low: float
    high: float
    unit: str


class Motor(NamedTuple):
    name: str
    low: float  # of its control
    high: float
    rest: float  # the control that holds the start, or does nothing


class Foot(NamedTuple):
    name: str
    body: int  # any geom that is welded to this one counts


@dataclass(frozen=True, eq=False)
class Anatomy:
    trunk: int  # a body
    root: Root
    positions: tuple[str, ...]  # the names of qpos
    speeds: tuple[str, ...]
    joints: tuple[Joint, ...]
    motors: tuple[Motor, ...]
    feet: tuple[Foot, ...]
    rest: np.ndarray  # qpos
    height: float  # m, of the trunk at the start
    length: float  # m: its largest extent
    mass: float  # kg


def identifier(name: str) -> str:
    """As formulas and knobs have it."""
    return re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")


def distinct(names: Iterable[str]) -> list[str]:
    """Numbered where they, or their identifiers, would repeat."""
    found: dict[str, str] = {}
    for given in names:
        name, number = given, 1
        while not identifier(name) or identifier(name) in found:
            name = f"{given} {(number := number + 1)}"
        found[identifier(name)] = name
    return list(found.values())


@lru_cache(maxsize=64)
def anatomy_of(source: Source, feet: tuple[tuple[str, str], ...] = ()) -> Anatomy:
    """`feet` names them, each with the joint that carries it. Otherwise they are the limbs' low ends."""
    model = compile_model(source)
    _check_size(model, source.of)
    trunk, rest = int(model.jnt_bodyid[0]), rest_pose(model)
    names = distinct(model.joint(i).name or ("root" if i == 0 else f"joint {i}") for i in range(model.njnt))
    data, moving = posed(model, rest), model.body_rootid[model.geom_bodyid] == model.body_rootid[trunk]
    reach = (abs(data.geom_xmat.reshape(-1, 3, 3)) @ model.geom_aabb[:, 3:, None])[moving, :, 0]
    corners = np.concatenate([data.geom_xpos[moving] + reach, data.geom_xpos[moving] - reach, data.xpos[[trunk]]])
    named = tuple(Foot(name, int(model.joint(joint).bodyid[0])) for name, joint in feet)
    return Anatomy(
        trunk=trunk,
        root=_root(model, trunk),
        positions=_parts(model, names, POSITION_PARTS),
        speeds=_parts(model, names, SPEED_PARTS),
        joints=tuple(_joints(model, names, trunk)),
        motors=_motors(model, names, rest),
        feet=named or _feet(model, trunk, rest),
        rest=rest,
        height=float(data.xpos[trunk, 2]),
        length=float(np.ptp(corners, axis=0).max()),
        mass=float(model.body_subtreemass[trunk]),
    )


def _check_size(model: Any, name: str) -> None:
    if not model.nu:
        raise UserError(f"{name} has no motors, and no hinge or slide beyond its trunk to put one on.")
    if not model.nu == len(model.actuator_gear) == len(model.actuator_trntype):
        raise UserError(f"{name} has an actuator with several controls, but each must have one.")
    sizes = {
        "freedoms": (model.nv, MAX_SPEEDS),
        "positions": (model.nq, MAX_POSITIONS),
        "motors": (model.nu, MAX_MOTORS),
    }
    for noun, (count, most) in sizes.items():
        if count > most:
            raise UserError(f"{name} has {count:,} {noun}, but the limit is {most}.")


def _root(model: Any, trunk: int) -> Root:
    if model.jnt_type[0] == FREE:
        return "free"
    planar = (
        model.body_parentid[trunk] == 0
        and model.jnt_type[: model.body_jntnum[trunk]].tolist() == [SLIDE, SLIDE, HINGE]
        and model.jnt_axis[:3].tolist() in ([[1, 0, 0], [0, 0, 1], [0, 1, 0]], [[0, 0, 1], [1, 0, 0], [0, 1, 0]])
        and model.body_quat[trunk, 0] == 1
        and not (model.jnt_pos[2].any() or model.qpos0[2])
    )
    return "planar" if planar else "other"


def _parts(model: Any, names: list[str], parts: dict[int, tuple[str, ...]]) -> tuple[str, ...]:
    kinds = zip(names, model.jnt_type.tolist(), strict=True)
    return tuple(f"{name} {part}".strip() for name, kind in kinds for part in parts.get(kind, ("",)))


def _joints(model: Any, names: list[str], trunk: int) -> Iterable[Joint]:
    for i, name in enumerate(names):
        if model.jnt_type[i] in (SLIDE, HINGE) and model.jnt_bodyid[i] != trunk:
            low, high = model.jnt_range[i].tolist() if model.jnt_limited[i] else (-inf, inf)
            unit = "m" if model.jnt_type[i] == SLIDE else "rad"
            yield Joint(name, int(model.jnt_qposadr[i]), int(model.jnt_dofadr[i]), low, high, unit)


def driven_joint(model: Any, motor: int) -> int:
    """The hinge or slide that it acts on directly, or -1."""
    joint = int(model.actuator_trnid[motor, 0])
    return joint if model.actuator_trntype[motor] in (0, 1) and model.jnt_type[joint] in (SLIDE, HINGE) else -1


def _motors(model: Any, joint_names: list[str], rest: np.ndarray) -> tuple[Motor, ...]:
    joints = [driven_joint(model, i) for i in range(model.nu)]
    names = (model.actuator(i).name or (joint_names[j] if j >= 0 else f"motor {i}") for i, j in enumerate(joints))
    motors = []
    for i, (name, joint) in enumerate(zip(distinct(names), joints, strict=True)):
        gain, spring, gear = model.actuator_gainprm[i, 0], model.actuator_biasprm[i, 1], model.actuator_gear[i, 0]
        is_servo = joint >= 0 and model.actuator_biastype[i] == 1 and spring and gain
        per_radian = -spring / gain * gear if is_servo else 0.0
        middle = per_radian * rest[model.jnt_qposadr[joint]]
        if model.actuator_ctrllimited[i]:
            low, high = model.actuator_ctrlrange[i]
        elif is_servo and model.jnt_limited[joint]:
            low, high = sorted(per_radian * model.jnt_range[joint])
        else:
            low, high = middle - 1, middle + 1
        motors.append(Motor(name, float(low), float(high), float(np.clip(middle, low, high))))
    return tuple(motors)


def _feet(model: Any, trunk: int, rest: np.ndarray) -> tuple[Foot, ...]:
    welds, lowest = model.body_weldid, lowest_points(model, rest)
    carriers = set(welds[model.body_parentid[np.unique(welds)]].tolist())
    limbs = [body for body in np.unique(welds).tolist() if model.body_rootid[body] == model.body_rootid[trunk]]
    ends = {body: lowest[welds[model.geom_bodyid] == body].min(initial=inf) for body in limbs if body not in carriers}
    ends = {body: low for body, low in ends.items() if low < inf}
    top, bottom = posed(model, rest).xpos[trunk, 2], min(ends.values(), default=0.0)
    bodies = [body for body, low in ends.items() if low <= max((top + bottom) / 2, bottom + 1e-3)][:MAX_FEET]
    names = (model.body(body).name or f"foot {number}" for number, body in enumerate(bodies, 1))
    return tuple(map(Foot, distinct(names), bodies))
