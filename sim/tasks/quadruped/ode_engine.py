"""The reference engine: PyODE, with `dWorldStep`."""

from math import cos, sin
from typing import Any

import numpy as np
import ode

from sim.tasks.quadruped.body import EAR_MASS, EAR_SIZE, LEGS
from sim.tasks.quadruped.task import WallTask
from sim.terrain.ground import Ground
from sim.terrain.task import SHAPING_KNOBS

MAX_CONTACTS = 8  # for each pair of shapes


class OdeWorld:
    """Built around a first state, in which every joint's angle is zero."""

    def __init__(self, task: WallTask, state: Any) -> None:
        self.task, self.time_step = task, task.time_step
        self.world = ode.World()
        self.world.setERP(task.erp)
        self.world.setCFM(task.cfm)
        self.contacts = ode.JointGroup()
        self.terrain_knobs: list[float] = []  # those that the scenery was built for
        self.scenery: list[Any] = []

        robot = task.body
        self.bodies: list[Any] = []
        self.shapes: list[tuple[Any, Any]] = []
        for size, start in zip(robot.sizes, state["bodies"], strict=True):
            mass = _box_mass(robot.segment_mass if self.bodies else robot.head_mass, size)
            for y in () if self.bodies else robot.ears:
                ear = _box_mass(EAR_MASS, (EAR_SIZE,) * 3)
                ear.translate((0, y, 0))
                mass.add(ear)
            body, shape = ode.Body(self.world), ode.GeomBox(None, size)
            body.setMass(mass)
            body.setPosition(start["position"].tolist())
            body.setQuaternion(start["orientation"].tolist())
            shape.setBody(body)
            self.bodies.append(body)
            self.shapes.append((shape, body))
        self.ears = [(ode.GeomBox(None, (EAR_SIZE,) * 3), y) for y in robot.ears]
        self.shapes += [(shape, self.bodies[0]) for shape, _ in self.ears]

        stops, half = robot.stops, robot.segment_length / 2
        self.hips = [self._hip(leg, half, stops[2 * leg], stops[2 * leg + 1]) for leg in range(len(LEGS))]
        self.knees = [self._knee(leg, half, stops[2 * len(LEGS) + leg]) for leg in range(len(LEGS))]

    # ODE measures the first body's turn from the second, so each axis is the opposite of the way the leg turns.
    def _hip(self, leg: int, half_length: float, yaw: tuple[float, float], pitch: tuple[float, float]) -> Any:
        head, thigh = self.bodies[0], self.bodies[1 + 2 * leg]
        hip = ode.UniversalJoint(self.world)
        hip.attach(head, thigh)
        hip.setAnchor(thigh.getRelPointPos((-half_length, 0, 0)))
        hip.setAxis1(head.vectorToWorld((0, 0, 1)))
        hip.setAxis2(thigh.vectorToWorld((0, -1, 0)))
        names = (ode.ParamLoStop, ode.ParamHiStop, ode.ParamLoStop2, ode.ParamHiStop2)
        for name, angle in zip(names, (*yaw, *pitch), strict=True):
            hip.setParam(name, angle)
        return hip

    def _knee(self, leg: int, half_length: float, stops: tuple[float, float]) -> Any:
        thigh, shin = self.bodies[1 + 2 * leg : 3 + 2 * leg]
        knee = ode.HingeJoint(self.world)
        knee.attach(thigh, shin)
        knee.setAnchor(thigh.getRelPointPos((half_length, 0, 0)))
        knee.setAxis(thigh.vectorToWorld((0, -1, 0)))
        knee.setParam(ode.ParamLoStop, stops[0])
        knee.setParam(ode.ParamHiStop, stops[1])
        return knee

    def move(self, state: Any) -> None:
        knobs = dict(zip(state["knobs"].dtype.names, state["knobs"].item(), strict=True))
        torques = state["torques"].tolist()
        self.world.setGravity((0, 0, -knobs["gravity"]))
        self.bodies[0].addForce([knobs[f"shove_{axis}"] / self.time_step for axis in "xyz"])
        for leg, (hip, knee) in enumerate(zip(self.hips, self.knees, strict=True)):
            hip.addTorques(torques[2 * leg], torques[2 * leg + 1])
            knee.addTorque(torques[2 * len(LEGS) + leg])
        if self.terrain_knobs != (now := [knobs[name] for name in SHAPING_KNOBS]):
            self.terrain_knobs, self.scenery = now, scenery(self.task.ground(knobs))
        touched = self._collide(knobs["friction"])
        state["touching"] = [shin in touched for shin in self.bodies[2::2]]
        self.world.step(self.time_step)
        self.contacts.empty()
        state["bodies"].view(np.float32)[:] = [
            value
            for body in self.bodies
            for value in (*body.getPosition(), *body.getQuaternion(), *body.getLinearVel(), *body.getAngularVel())
        ]

    def _collide(self, friction: float) -> list[Any]:
        """Gives the body of each contact."""
        head, touched = self.bodies[0], []
        for ear, y in self.ears:
            ear.setPosition(head.getRelPointPos((0, y, 0)))
            ear.setQuaternion(head.getQuaternion())
        for shape, body in self.shapes:
            for obstacle in self.scenery:
                for contact in ode.collide(shape, obstacle)[:MAX_CONTACTS]:
                    contact.setMode(ode.ContactApprox1)
                    contact.setMu(friction)
                    ode.ContactJoint(self.world, self.contacts, contact).attach(body, None)
                    touched.append(body)
        return touched


def scenery(ground: Ground) -> list[Any]:
    shapes = [ode.GeomPlane(None, (0, 0, 1), ground.floor)]
    for block in ground.blocks:
        shapes.append(box := ode.GeomBox(None, (2 * block.half_length, 2 * block.half_width, 2 * block.half_height)))
        box.setPosition((block.x, 0, block.z))
        box.setQuaternion((cos(block.incline / 2), 0, -sin(block.incline / 2), 0))
    return shapes


def _box_mass(total: float, size: tuple[float, ...]) -> Any:
    mass = ode.Mass()
    mass.setBoxTotal(total, *size)
    return mass
