"""A built robot as MuJoCo's XML, which needs no other file."""

from functools import lru_cache
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, indent, tostring

import numpy as np

from sim.tasks.robot.builder.body import Body
from sim.tasks.robot.builder.skeleton import FORWARD, LEFT, UP, Leg, legs_of, trunk_reach

TIME_STEP = 0.005  # s
FASTEST = 100.0  # rad/s: rotors are heavy enough that no servo or spring rings faster, which the time step can follow
LEAST_ARMATURE = 0.002  # kg m²
CLEARANCE = 0.01  # m under it at the start
RECIPE = "evoyard builder"  # names the text that holds the settings


@lru_cache(maxsize=64)
def mjcf(body: Body) -> str:
    legs, armature = legs_of(body), max(body.stiffness / FASTEST**2, LEAST_ARMATURE)
    root = Element("mujoco", model=f"{body.legs}-legged robot")
    _add(root, "compiler", angle="radian")
    _add(root, "option", timestep=TIME_STEP)
    _add(_add(root, "custom"), "text", name=RECIPE, data=body.model_dump_json().replace('"', "'"))
    _add(_add(root, "default"), "geom", contype=1, conaffinity=0)
    world = _add(root, "worldbody")
    _add(world, "light", pos=(0, 0, 4), directional="true")
    _add(world, "geom", name="floor", type="plane", size=(0, 0, 1), conaffinity=1)
    reach = trunk_reach(body)
    depth = max(reach[2], *(body.leg_radius - leg.hip[2] - sum(leg.segments, 0 * UP)[2] for leg in legs))
    trunk = _add(world, "body", name="trunk", pos=(0, 0, depth + CLEARANCE))
    if body.planar:
        for name, kind, axis in (("forward", "slide", FORWARD), ("up", "slide", UP), ("pitch", "hinge", LEFT)):
            _add(trunk, "joint", name=name, type=kind, axis=axis)
    else:
        _add(trunk, "freejoint", name="root")
    if body.trunk == "capsule" and reach.max() > reach[1] + 1e-4:
        shape = {"type": "capsule", "size": reach[1], "fromto": (*(reach[1] - reach), *(reach - reach[1]))}
    else:
        shape = {"type": "box", "size": reach} if body.trunk == "box" else {"type": "sphere", "size": reach[1]}
    _add(trunk, "geom", name="trunk", mass=body.trunk_mass, **shape)
    motors = _add(root, "actuator")
    for leg in legs:
        _add_leg(body, leg, trunk, motors, armature)
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def built_from(text: str) -> Body | None:
    """The settings that gave this very file. None if it came from elsewhere, or has been edited since."""
    try:
        recipe = fromstring(text).find(f"custom/text[@name='{RECIPE}']")
        body = None if recipe is None else Body.model_validate_json(recipe.get("data", "").replace("'", '"'))
    except (ParseError, ValueError):
        return None
    return body if body and mjcf(body).split() == text.split() else None


def _add_leg(body: Body, leg: Leg, parent: Element, motors: Element, armature: float) -> None:
    def hinge(part: Element, joint: str, axis: object) -> None:
        if not (travel := body.leg_joints.get(joint)):
            return
        name, servo = f"{leg.name} {joint}", body.motors == "servo"
        strength = body.hip_strength if joint in ("swing", "lift") else body.knee_strength
        passive = {"damping": body.damping, "armature": armature, "stiffness": 0 if servo else body.stiffness}
        _add(part, "joint", name=name, axis=axis, range=(-travel, travel), **passive)
        if servo:
            limits = {"ctrlrange": (-travel, travel), "forcerange": (-strength, strength)}
            _add(motors, "position", name=name, joint=name, kp=body.stiffness, **limits)
        else:
            _add(motors, "motor", name=name, joint=name, gear=strength, ctrlrange=(-1, 1))

    density = body.leg_mass / (sum(body.segments) + body.foot_length)  # kg/m
    touches = {"contype": 3, "conaffinity": 2} if body.legs_collide else {}
    start = leg.hip
    for index, (segment, length) in enumerate(zip(leg.segments, body.segments, strict=True)):
        name = f"{leg.name} {('thigh', 'shin')[index] if index < 2 else f'shin {index}'}"
        parent, start = _add(parent, "body", name=name, pos=start), segment
        if index:
            hinge(parent, "knee" if index == 1 else f"knee {index}", leg.knee)
        else:
            hinge(parent, "swing", leg.swing)
            hinge(parent, "lift", leg.lift)
        short = body.foot_length and index == len(body.segments) - 1  # so that it ends inside the foot
        end = segment * (max(1 - body.leg_radius / 2 / length, 0.5) if short else 1)
        shape = {"type": "capsule", "size": body.leg_radius, "fromto": (0, 0, 0, *end)}
        _add(parent, "geom", name=name, **shape, mass=density * length, **touches)
    if body.foot_length:
        foot = _add(parent, "body", name=f"{leg.name} foot", pos=start)
        hinge(foot, "ankle", LEFT)
        size = body.foot_length / 2, body.foot_width / 2, body.leg_radius / 2
        mass = max(density * body.foot_length, 0.01)
        _add(foot, "geom", name=f"{leg.name} foot", type="box", size=size, pos=(0, 0, -size[2]), mass=mass)


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {name: _spelt(value) for name, value in attributes.items()})


def _spelt(value: object) -> str:
    if isinstance(value, str):
        return value
    return " ".join(f"{round(number, 12):z.6g}" for number in np.ravel(np.asarray(value, float)).tolist())
