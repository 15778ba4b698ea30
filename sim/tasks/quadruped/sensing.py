"""Table 3's sensors, and the optional ones. Both engines use them."""

from math import pi

from sim.lanes import (
    Lanes,
    Vec2,
    Vec3,
    any_lane,
    atan2,
    copysign,
    cross,
    dot,
    floor,
    kernel,
    maximum,
    routine,
    sin_cos,
    sqrt,
)
from sim.task import Task
from sim.tasks.quadruped.body import BODY_COUNT, GROUND_AHEAD, LEG_CORNERS, TARGET_DISTANCE
from sim.tasks.quadruped.state import FIRST_KNEE, FIRST_OPTIONAL, LEG_COUNT, Axes, Observed, RigidBody
from sim.terrain.kernels import height_at

TIME_STEP = Task.time_step
GROUND_GAIN = 10.0  # 1/m: the paper's tallest wall reads 1


@routine
def sense(world: Observed) -> None:
    for body in range(BODY_COUNT):
        _find_axes(world.bodies[body], world.axes[body])
    _measure_joints(world)

    head, sensors = world.axes[0], world.sensors
    seconds = (world.score.steps + 1.0) * TIME_STEP
    sensors[0], sensors[1] = sin_cos(2 * pi * (seconds - floor(seconds)))
    world.tilt = sensors[2] = atan2(_level_length(head.z), head.z.z)
    left, ahead = sin_cos(world.knobs.bearing)
    to_target = Vec3(ahead, left, 0.0) * TARGET_DISTANCE - world.bodies[0].position
    side = head.y * world.constants.half_head
    sensors[3] = (_level_length(to_target + side) - _level_length(to_target - side)) / (2.0 * world.constants.half_head)
    for joint in range(len(world.angles)):
        sensors[4 + joint] = world.angles[joint]
    if any_lane(world.constants.foot_sensors + world.constants.ground_sensors > 0.0):
        _sense_surroundings(world)
    world.score.distance = _level_length(to_target)


@routine
def _sense_surroundings(world: Observed) -> None:
    """Heights are from the ground under the head, so that a step down looks the same at any level."""
    first = FIRST_OPTIONAL
    if any_lane(world.constants.foot_sensors > 0.0):  # all lanes are of one task
        for leg in range(LEG_COUNT):
            world.sensors[first + leg] = world.touching[leg]
        first += LEG_COUNT
    if any_lane(world.constants.ground_sensors > 0.0):
        head, facing = world.bodies[0].position, world.axes[0].x
        facing = facing * (1.0 / maximum(_level_length(facing), 1e-6))
        below = height_at(world.terrain, world.knobs, head.x, head.y)
        for index in range(len(GROUND_AHEAD)):
            ahead = head + facing * GROUND_AHEAD[index]
            world.sensors[first + index] = GROUND_GAIN * (
                height_at(world.terrain, world.knobs, ahead.x, ahead.y) - below
            )


@kernel
def _level_length(vector: Vec3) -> Lanes:
    level = Vec2(vector.x, vector.y)
    return sqrt(dot(level, level))


@kernel
def quaternion(body: RigidBody) -> tuple[Lanes, Vec3]:
    q = body.orientation
    return q[0], Vec3(q[1], q[2], q[3])


@kernel
def _find_axes(body: RigidBody, axes: Axes) -> None:
    w, q = quaternion(body)
    twice = q + q
    turn, diagonal = twice * w, 2.0 * w * w - 1.0
    axes.x = twice * q.x + Vec3(diagonal, turn.z, -turn.y)
    axes.y = twice * q.y + Vec3(-turn.z, diagonal, turn.x)
    axes.z = twice * q.z + Vec3(turn.y, -turn.x, diagonal)


@kernel
def _measure_joints(world: Observed) -> None:
    head = world.axes[0]
    for leg in range(LEG_COUNT):
        forward, left = LEG_CORNERS[leg]
        outward, around = head.x * forward + head.y * left, head.y * forward - head.x * left
        thigh = world.axes[1 + 2 * leg]
        world.angles[2 * leg] = atan2(dot(thigh.y, outward), dot(thigh.y, around))
        world.angles[2 * leg + 1] = atan2(-dot(head.z, thigh.x), dot(head.z, thigh.z))

        # As in ODE, a hinge's angle is the whole turn between its bodies, so that any twist adds to it.
        w1, q1 = quaternion(world.bodies[1 + 2 * leg])
        w2, q2 = quaternion(world.bodies[2 + 2 * leg])
        cosine, axis = w1 * w2 + dot(q1, q2), q2 * w1 - q1 * w2 - cross(q1, q2)
        world.angles[FIRST_KNEE + leg] = copysign(2.0 * atan2(sqrt(dot(axis, axis)), abs(cosine)), axis.y * cosine)
