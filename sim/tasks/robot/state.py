"""What a robot's kernels keep for each world, on either engine. Units are SI, and vectors are in the world's frame."""

from typing import Annotated

from sim.engines.compiled.simulator import FrameHead, Score
from sim.lanes import SHARED, Lanes, Record, Row, Vec2, Vec3
from sim.tasks.robot.limits import MAX_FEET, MAX_MOTORS, MAX_POSITIONS, MAX_SENSORS, MAX_SPEEDS
from sim.tasks.robot.sensors import GROUND_AHEAD
from sim.terrain.kernels import Terrain, TerrainKnobs

PerMotor = Annotated[Row[Lanes], MAX_MOTORS]
PerFoot = Annotated[Row[Lanes], MAX_FEET]
FREE_ROOT, PLANAR_ROOT, OTHER_ROOT = range(3)
TRUNK, LAGGING_TRUNK, MASS_CENTRE = range(3)  # markers


class RobotScore(Score):
    energy: Lanes
    final_x: Lanes
    final_y: Lanes
    distance: Lanes
    arrival_time: Lanes
    mean_height: Lanes
    mean_tilt: Lanes
    contacts: PerFoot


class Knobs(TerrainKnobs):
    time_limit: Lanes
    bearing: Lanes
    friction: Lanes
    gravity: Lanes
    mass: Lanes
    shove_x: Lanes
    shove_y: Lanes
    shove_z: Lanes
    motors: PerMotor


class Trunk(Record):
    position: Vec3
    orientation: Annotated[Row[Lanes], 4]  # a quaternion: w, x, y, z
    velocity: Vec3
    spin: Vec3


class Frame(FrameHead):
    score: RobotScore
    knobs: Knobs
    trunk: Trunk
    sensors: Annotated[Row[Lanes], MAX_SENSORS]
    outputs: PerMotor
    qpos: Annotated[Row[Lanes], MAX_POSITIONS]  # these two are MuJoCo's
    qvel: Annotated[Row[Lanes], MAX_SPEEDS]
    controls: PerMotor  # for the next step
    torques: PerMotor  # at the end of the last step
    feet: PerFoot  # 1 where it touched the ground then


class State(Frame):
    """Whichever engine moves the robot sets qpos, qvel, torques, feet and energy.

    It also sets the marker unless that is the trunk, and the trunk if its root is neither free nor planar.
    """

    marker: Lanes  # x
    first_marker: Lanes
    earned: Lanes  # the reward so far, apart from that for speed
    terrain: Terrain


class SensorWire(Record):
    row: int
    limit: Lanes


class MotorWire(Record):
    """control = rest + output * span, within low and high."""

    rest: Lanes
    span: Lanes
    per_span: Lanes
    low: Lanes
    high: Lanes


class Marking(Record):
    """The task's settings."""

    root: int
    x_slide: int  # of a planar root; the other of the first two is z
    root_offset: Vec3  # where a planar trunk is when its slides are at 0
    rest_up: Vec3  # which way is up at the start, in the trunk's frame
    rest_ahead: Vec3
    speeds: int
    motor_count: int
    foot_count: int
    sensor_count: int
    feels: int  # whether any sensor is one of those that `feel` works out
    has_target: int
    marker: int
    period: Lanes
    per_metre: Lanes  # of reward
    alive_bonus: Lanes
    control_cost: Lanes
    lowest: Lanes
    highest: Lanes
    max_tilt: Lanes
    max_speed: Lanes
    length: Lanes
    scale: Lanes
    target_distance: Lanes
    target_radius: Lanes
    motors: Annotated[Row[MotorWire], MAX_MOTORS]
    sensors: Annotated[Row[SensorWire], MAX_SENSORS]


class Observed(State):
    marking: Annotated[Marking, SHARED]
    clock: Vec2
    clearance: Lanes  # of the trunk, over the ground
    up: Vec3  # these three are in the frame that the trunk has at the start
    own_velocity: Vec3
    own_spin: Vec3
    heading: Vec2
    ground: Annotated[Row[Lanes], len(GROUND_AHEAD)]
