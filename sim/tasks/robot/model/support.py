"""Which of a model's features the fast engine lacks. Whatever would change the motion is either there or named here."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from sim.tasks.robot.limits import BLOCK_CONTACTS, MAX_CONTACTS, MAX_FREEDOMS, MAX_PAIRS, MAX_SHAPES
from sim.tasks.robot.model.anatomy import BALL, FREE, driven_joint
from sim.tasks.robot.model.compiling import compile_model, library
from sim.tasks.robot.model.contacts import BOX, CAPSULE, SPHERE, floor_of, mixed, touching_pairs
from sim.tasks.robot.model.source import Source

SHAPE_NAMES = {SPHERE: "sphere", CAPSULE: "capsule", BOX: "box"}
FLOOR_POINTS = {SPHERE: 1, CAPSULE: 2, BOX: 8}
LEAST_FRICTION = 0.05  # a pyramid's edges stiffen as it narrows, until single precision fails
MOST_IMPEDANCE = 0.999
HARMLESS_FLAGS = (
    *("WARMSTART", "FILTERPARENT", "SENSOR", "MIDPHASE", "EULERDAMP", "NATIVECCD", "ISLAND", "MULTICCD", "AUTORESET"),
    *("REFSAFE", "ENERGY", "FWDINV", "INVDISCRETE"),
)
WHERE_NONZERO = {
    "neq": "equality constraints",
    "npair": "explicit contact pairs",
    "nmocap": "mocap bodies",
    "dof_frictionloss": "dry friction in joints (frictionloss)",
    "body_gravcomp": "gravity compensation",
    "jnt_stiffnesspoly": "nonlinear springs",
    "jnt_springyield": "springs that yield",
    "dof_dampingpoly": "nonlinear damping",
    "geom_adhesion": "adhesion",
    "geom_surfacevel": "moving surfaces",
    "actuator_dyntype": "actuators with dynamics of their own",
    "actuator_gaintype": "actuators whose gain varies",
    "actuator_delay": "delayed actuators",
    **dict.fromkeys(
        ("actuator_damping", "actuator_dampingpoly", "actuator_armature"), "damping or armature in actuators"
    ),
    **dict.fromkeys(
        (
            f"tendon_{name}"
            for name in (
                "limited",
                "stiffness",
                "stiffnesspoly",
                "damping",
                "dampingpoly",
                "frictionloss",
                "armature",
                "capnum",
            )
        ),
        "tendons that exert a force",
    ),
}
OPTIONS_WHERE_NONZERO = {
    "cone": "elliptic friction cones",
    "density": "a fluid",
    "viscosity": "a fluid",
    "noslip_iterations": "the no-slip solver",
    "disableactuator": "disabled groups of actuators",
    "fricmix": "a fricmix other than max",
    "solmix": "a solmix other than average",
}


@lru_cache(maxsize=64)
def beyond_fast(source: Source) -> tuple[str, ...]:
    model = compile_model(source)
    return tuple(dict.fromkeys((*_options(model), *_joints(model), *_contacts(model))))


def _options(model: Any) -> Iterator[str]:
    mujoco, options = library(), model.opt
    yield from (feature for name, feature in WHERE_NONZERO.items() if np.any(getattr(model, name)))
    yield from (feature for name, feature in OPTIONS_WHERE_NONZERO.items() if getattr(options, name))
    integrator = mujoco.mjtIntegrator(options.integrator).name.removeprefix("mjINT_").lower()
    if integrator not in ("euler", "rk4", "implicitfast"):
        yield f"the {integrator} integrator"
    if options.iterations < 10:
        yield "a solver that stops within 10 iterations"
    for bits, chosen in (mujoco.mjtDisableBit, options.disableflags), (mujoco.mjtEnableBit, options.enableflags):
        for name, bit in bits.__members__.items():
            if (flag := name.partition("_")[2]) and chosen & int(bit) and flag not in HARMLESS_FLAGS:
                yield f"the flag {flag.lower()}"


def _joints(model: Any) -> Iterator[str]:
    types, limited = model.jnt_type, model.jnt_limited.astype(bool)
    if model.nv > MAX_FREEDOMS:
        yield f"more than {MAX_FREEDOMS} freedoms ({model.nv})"
    if BALL in types:
        yield "ball joints"
    if FREE in types and model.ntree > 1:
        yield "several loose bodies"
    if model.jnt_stiffness[types == FREE].any():
        yield "a spring on a free joint"
    if (np.ptp(model.jnt_range, axis=1) < 2 * model.jnt_margin)[limited].any():
        yield "a joint whose margins overlap"
    if any(driven_joint(model, motor) < 0 for motor in range(model.nu)):
        yield "actuators on anything but a hinge or slide"
    if (model.actuator_biastype > 1).any():
        yield "actuators whose bias is not affine"
    for solimp in model.jnt_solimp[limited]:
        yield from _softness(solimp)


def _softness(solimp: np.ndarray) -> Iterator[str]:
    if solimp[0] != solimp[1] and solimp[4] not in (1, 2):
        yield "a power in solimp other than 1 or 2"
    if solimp[:2].max() > MOST_IMPEDANCE:
        yield f"an impedance above {MOST_IMPEDANCE}"


def _contacts(model: Any) -> Iterator[str]:
    mujoco, floor = library(), floor_of(model)
    if model.geom_bodyid[floor] or abs(model.geom_quat[floor, 0]) != 1:
        yield "a floor that is turned"
    if np.count_nonzero(model.geom_contype | model.geom_conaffinity) > MAX_SHAPES + 1:
        yield f"more than {MAX_SHAPES} solid geoms"
        return
    pairs, types = touching_pairs(model), model.geom_type.tolist()
    for geom in sorted({geom for pair in pairs for geom in pair} - {floor}):
        if not model.body_weldid[model.geom_bodyid[geom]]:
            yield "fixed geoms beside the floor"
        elif types[geom] not in SHAPE_NAMES:
            yield f"{mujoco.mjtGeom(types[geom]).name.removeprefix('mjGEOM_').lower()} geoms"
    slots = 0
    for pair in pairs:
        surface, kinds = mixed(model, *pair), [types[geom] for geom in pair if geom != floor]
        yield from _softness(surface.solimp)
        if surface.dimensions > 3:
            yield "torsional or rolling friction (condim above 3)"
        if surface.dimensions > 1 and surface.friction < LEAST_FRICTION:
            yield f"friction below {LEAST_FRICTION}"
        if floor not in pair and BOX in kinds and model.body_weldid[model.geom_bodyid[list(pair)]].all():
            yield "boxes that collide with the robot's own parts"
        if floor in pair and kinds[0] in SHAPE_NAMES:
            slots += FLOOR_POINTS[kinds[0]] + BLOCK_CONTACTS[SHAPE_NAMES[kinds[0]]]
    if slots > MAX_CONTACTS or len(pairs) > MAX_PAIRS:
        yield "so many geoms that can touch"
