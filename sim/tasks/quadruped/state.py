"""What the quadruped's kernels keep for each world. Units are SI, and vectors are in the world's frame."""

from typing import Annotated

from sim.engines.compiled.simulator import FrameHead, Score
from sim.lanes import Lanes, Record, Row, Vec3
from sim.tasks.quadruped.body import BODY_COUNT, GROUND_AHEAD, JOINTS, LEGS
from sim.terrain.kernels import Terrain, TerrainKnobs

PerJoint = Annotated[Row[Lanes], len(JOINTS)]
LEG_COUNT = len(LEGS)
FIRST_KNEE = 2 * LEG_COUNT
FIRST_OPTIONAL = 4 + len(JOINTS)  # of the sensors
PerLeg = Annotated[Row[Lanes], LEG_COUNT]


class WalkScore(Score):
    """The task's measures."""

    energy: Lanes
    final_x: Lanes
    final_y: Lanes
    distance: Lanes
    arrival_time: Lanes
    mean_height: Lanes
    mean_tilt: Lanes
    contact_front_right: Lanes  # these four are in the order of the legs
    contact_rear_right: Lanes
    contact_rear_left: Lanes
    contact_front_left: Lanes


class Knobs(TerrainKnobs):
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
    score: WalkScore
    knobs: Knobs
    sensors: Annotated[Row[Lanes], FIRST_OPTIONAL + LEG_COUNT + len(GROUND_AHEAD)]
    outputs: PerJoint
    bodies: Annotated[Row[RigidBody], BODY_COUNT]
    angles: PerJoint
    targets: PerJoint
    torques: PerJoint
    touching: PerLeg  # 1 if the shin had a contact in the step that led here. The engine sets it.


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
    foot_sensors: Lanes  # 1 if it has them
    ground_sensors: Lanes


class Totals(Record):
    """Over the steps so far."""

    work: Lanes
    height: Lanes
    tilt: Lanes
    touching: PerLeg


class State(Frame):
    last_angles: PerJoint
    totals: Totals
    constants: Constants
    terrain: Terrain


class Axes(Record):
    x: Vec3
    y: Vec3
    z: Vec3


class Observed(State):
    tilt: Lanes  # of the head, free of sensor faults
    axes: Annotated[Row[Axes], BODY_COUNT]
