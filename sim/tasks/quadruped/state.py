"""What the quadruped's kernels keep for each world. Units are SI, and vectors are in the world's frame."""

from typing import Annotated

from sim.engines.compiled.simulator import FaultKnobs, FrameHead, Score
from sim.lanes import Lanes, Record, Row, Vec3
from sim.tasks.quadruped.body import BODY_COUNT, JOINTS, LEGS

PerJoint = Annotated[Row[Lanes], len(JOINTS)]
LEG_COUNT = len(LEGS)
FIRST_KNEE = 2 * LEG_COUNT


class Knobs(FaultKnobs):
    wall_height: Lanes
    wall_position: Lanes
    bearing: Lanes
    friction: Lanes
    gravity: Lanes
    shove_x: Lanes
    shove_y: Lanes
    shove_z: Lanes
    motor_front_right_yaw: Lanes  # these twelve are in the order of the joints
    motor_front_right_pitch: Lanes
    motor_rear_right_yaw: Lanes
    motor_rear_right_pitch: Lanes
    motor_rear_left_yaw: Lanes
    motor_rear_left_pitch: Lanes
    motor_front_left_yaw: Lanes
    motor_front_left_pitch: Lanes
    motor_front_right_knee: Lanes
    motor_rear_right_knee: Lanes
    motor_rear_left_knee: Lanes
    motor_front_left_knee: Lanes


class RigidBody(Record):
    position: Vec3
    orientation: Annotated[Row[Lanes], 4]  # a quaternion: w, x, y, z
    velocity: Vec3
    spin: Vec3


class Frame(FrameHead):
    score: Score
    knobs: Knobs
    sensors: Annotated[Row[Lanes], 4 + len(JOINTS)]
    outputs: PerJoint
    bodies: Annotated[Row[RigidBody], BODY_COUNT]
    angles: PerJoint
    targets: PerJoint
    torques: PerJoint


class Inertia(Record):
    """Of a body that is symmetric about one axis: a segment about its length, the head about its ears."""

    mass: Lanes
    across: Lanes  # kg m², about any axis at right angles to that one
    excess: Lanes  # kg m², how much more it is about that axis


class Constants(Record):
    head: Inertia
    segment: Inertia
    half_head: Lanes
    half_length: Lanes
    half_width: Lanes
    half_ear: Lanes  # 0 if there are none
    lowest_target: PerJoint
    travel: PerJoint
    low_stop: PerJoint
    high_stop: PerJoint
    least_torque: Lanes
    most_torque: Lanes
    spring: Lanes
    damper: Lanes
    mending: Lanes  # 1/s: ERP over the time step
    softness: Lanes  # 1/kg: CFM over the time step
    last_step: Lanes


class State(Frame):
    last_angles: PerJoint
    constants: Constants


class Axes(Record):
    x: Vec3
    y: Vec3
    z: Vec3


class Observed(State):
    axes: Annotated[Row[Axes], BODY_COUNT]
