"""Table 3's sensors, and the score. Both engines use them."""

from math import pi

from sim.lanes import (
    Lanes,
    Mask,
    Vec2,
    Vec3,
    atan2,
    copysign,
    cross,
    dot,
    floor,
    kernel,
    minimum,
    routine,
    sin_cos,
    sqrt,
    where,
)
from sim.task import Task
from sim.tasks.quadruped.body import BODY_COUNT, LEG_CORNERS, TARGET_DISTANCE, TARGET_RADIUS
from sim.tasks.quadruped.state import FIRST_KNEE, LEG_COUNT, Axes, Observed, RigidBody

TIME_STEP = Task.time_step
WORST_FITNESS = -10.0  # m: no robot walks this far, so one that gets there has been flung
CLASS_EDGES = (0.0, -0.2, -0.6, -1.0, WORST_FITNESS)  # the least fitness of each outcome
FLUNG_HEIGHT = 1.5  # m, of the head: clear above a robot that stands on the tallest wall


@routine
def sense(world: Observed) -> None:
    for body in range(BODY_COUNT):
        _find_axes(world.bodies[body], world.axes[body])
    _measure_joints(world)

    head, sensors = world.axes[0], world.sensors
    seconds = (world.score.steps + 1.0) * TIME_STEP
    sensors[0], sensors[1] = sin_cos(2 * pi * (seconds - floor(seconds)))
    sensors[2] = atan2(_level_length(head.z), head.z.z)
    left, ahead = sin_cos(world.knobs.bearing)
    to_target = Vec3(ahead, left, 0.0) * TARGET_DISTANCE - world.bodies[0].position
    side = head.y * world.constants.half_head
    sensors[3] = (_level_length(to_target + side) - _level_length(to_target - side)) / (2.0 * world.constants.half_head)
    for joint in range(len(world.angles)):
        sensors[4 + joint] = world.angles[joint]
    _score(world, _level_length(to_target))


@kernel
def _level_length(vector: Vec3) -> Lanes:
    level = Vec2(vector.x, vector.y)
    return sqrt(dot(level, level))


@kernel
def _score(world: Observed, distance: Lanes) -> None:
    score = world.score
    score.fitness = minimum(TARGET_RADIUS - distance, 0.0)
    score.outcome = 0.0 * distance
    for edge in CLASS_EDGES:
        score.outcome += where(score.fitness < edge, 1.0, 0.0)
    flung = _is_flung(world) | (score.fitness < WORST_FITNESS)
    score.outcome = where(flung, len(CLASS_EDGES), score.outcome)
    score.done = where(flung | (score.fitness == 0.0) | (score.steps >= world.constants.last_step), 1.0, 0.0)


@kernel
def _is_flung(world: Observed) -> Mask:
    """High in the air, or coming apart: a hip that has opened by half the head's size no longer holds."""
    head, size = world.bodies[0].position, world.constants.half_head
    reach, flung = (1.0 + 3**0.5) * size + world.constants.half_length, head.z > FLUNG_HEIGHT
    for leg in range(LEG_COUNT):
        thigh = world.bodies[1 + 2 * leg].position - head
        flung = flung | (dot(thigh, thigh) > reach * reach)
    return flung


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
