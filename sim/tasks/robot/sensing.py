"""Sensors, controls and the score. Both engines use them."""

from math import pi
from typing import Annotated

from sim.lanes import (
    Lanes,
    Mask,
    Record,
    Row,
    Vec2,
    Vec3,
    atan2,
    clamp,
    columns,
    cross,
    dot,
    floor,
    kernel,
    maximum,
    minimum,
    opener,
    routine,
    sin_cos,
    splat,
    sqrt,
    where,
)
from sim.tasks.robot.outcomes import BLEW_UP, RAN, STAYED, TOPPLED
from sim.tasks.robot.sensors import CLOCK_RATE, GROUND_AHEAD
from sim.tasks.robot.state import FREE_ROOT, PLANAR_ROOT, TRUNK, Observed, Trunk
from sim.terrain.kernels import height_at, placed
from sim.terrain.outcomes import ARRIVED, FELL, FLUNG, MISSED, PASSED, SHORT, STOPPED, STUCK

WILD_SPEED = 1e4  # m/s or rad/s: only a simulation that has blown up gets there


class Rows(Record):
    every: Annotated[Row[Lanes], 1]


open_rows = opener(Rows)


@routine
def observe(world: Observed) -> None:
    marking, trunk = world.marking, world.trunk
    if marking.root == FREE_ROOT:
        _place_free_trunk(world)
    elif marking.root == PLANAR_ROOT:
        _place_planar_trunk(world)
    up = turned(trunk, marking.rest_up)
    tilt = atan2(sqrt(up.x * up.x + up.y * up.y), up.z)
    under = height_at(world.terrain, world.knobs, trunk.position.x, trunk.position.y)
    world.clearance = trunk.position.z - under
    to_goal = Vec2(1.0, 0.0)
    if marking.has_target:
        left, ahead = sin_cos(world.knobs.bearing)
        to_goal = Vec2(ahead, left) * marking.target_distance - Vec2(trunk.position.x, trunk.position.y)
    if marking.feels:
        _feel(world, up, to_goal, under)
    rows = open_rows(columns(world)).every
    for i in range(marking.sensor_count):
        wire = marking.sensors[i]
        world.sensors[i] = clamp(rows[wire.row], -wire.limit, wire.limit)
    _measure(world, tilt)
    _score(world, tilt, to_goal)


@routine
def act(world: Observed) -> None:
    marking, effort = world.marking, splat(0.0)
    for i in range(marking.motor_count):
        wire = marking.motors[i]
        control = clamp(wire.rest + world.outputs[i] * wire.span, wire.low, wire.high)
        world.controls[i], output = control, (control - wire.rest) * wire.per_span
        effort += output * output
    world.earned -= marking.control_cost * effort


@kernel
def turned(trunk: Trunk, vector: Vec3) -> Vec3:
    q = Vec3(trunk.orientation[1], trunk.orientation[2], trunk.orientation[3])
    twice = cross(q, vector) * 2.0
    return vector + twice * trunk.orientation[0] + cross(q, twice)


@kernel
def _place_free_trunk(world: Observed) -> None:
    trunk, q, v = world.trunk, world.qpos, world.qvel
    scale = 1.0 / sqrt(q[3] * q[3] + q[4] * q[4] + q[5] * q[5] + q[6] * q[6])
    for i in range(4):
        trunk.orientation[i] = q[3 + i] * scale
    trunk.position, trunk.velocity = Vec3(q[0], q[1], q[2]), Vec3(v[0], v[1], v[2])
    trunk.spin = turned(trunk, Vec3(v[3], v[4], v[5]))


@kernel
def _place_planar_trunk(world: Observed) -> None:
    trunk, q, v, x = world.trunk, world.qpos, world.qvel, world.marking.x_slide
    trunk.orientation[2], trunk.orientation[0] = sin_cos(0.5 * q[2])
    trunk.position = world.marking.root_offset + Vec3(q[x], 0.0, q[1 - x])
    trunk.velocity, trunk.spin = Vec3(v[x], 0.0, v[1 - x]), Vec3(0.0, v[2], 0.0)


@kernel
def _feel(world: Observed, up: Vec3, to_goal: Vec2, under: Lanes) -> None:
    marking, trunk = world.marking, world.trunk
    turns = world.score.steps * marking.period * CLOCK_RATE
    sine, cosine = sin_cos(2 * pi * (turns - floor(turns)))
    world.clock = Vec2(sine, cosine)
    ahead = turned(trunk, marking.rest_ahead)
    left = cross(up, ahead)
    world.up = Vec3(ahead.z, left.z, up.z)
    world.own_velocity = Vec3(dot(ahead, trunk.velocity), dot(left, trunk.velocity), dot(up, trunk.velocity))
    world.own_spin = Vec3(dot(ahead, trunk.spin), dot(left, trunk.spin), dot(up, trunk.spin))
    facing, way = _unit(Vec2(ahead.x, ahead.y)), _unit(to_goal)
    world.heading = Vec2(dot(facing, way), cross(facing, way))
    for i in range(len(world.ground)):
        at = Vec2(trunk.position.x, trunk.position.y) + facing * (marking.scale * GROUND_AHEAD[i])
        world.ground[i] = height_at(world.terrain, world.knobs, at.x, at.y) - under


@kernel
def _unit(vector: Vec2) -> Vec2:
    return vector * (1.0 / sqrt(dot(vector, vector) + 1e-12))


@kernel
def _measure(world: Observed, tilt: Lanes) -> None:
    score = world.score
    score.final_x, score.final_y = world.trunk.position.x, world.trunk.position.y
    share = 1.0 / maximum(score.steps, 1.0)  # the first step replaces the start
    score.mean_height += (world.clearance - score.mean_height) * share
    score.mean_tilt += (tilt - score.mean_tilt) * share
    for foot in range(world.marking.foot_count):
        score.contacts[foot] += (world.feet[foot] - score.contacts[foot]) * share


@kernel
def _score(world: Observed, tilt: Lanes, to_goal: Vec2) -> None:
    marking, score, height = world.marking, world.score, world.trunk.position.z
    fastest = splat(0.0)
    for i in range(marking.speeds):
        fastest = maximum(abs(world.qvel[i]), fastest)
    raised = where(world.terrain.count > 0.0, world.knobs.wall_height, 0.0)
    fell = (height <= marking.lowest) | (height - raised >= marking.highest) | (tilt >= marking.max_tilt)
    begun, wild = score.steps > 0.0, ~(fastest < WILD_SPEED)
    fell = begun & (fell | (fastest >= marking.max_speed))
    over = fell | wild | (score.steps >= world.knobs.time_limit)
    if marking.has_target:
        over |= _score_approach(world, sqrt(dot(to_goal, to_goal)), fell)
        score.outcome = where(wild, FLUNG, score.outcome)
    else:
        if marking.marker == TRUNK:
            world.marker = world.trunk.position.x
        world.first_marker = where(begun, world.first_marker, world.marker)
        world.earned += where(begun & ~fell, marking.alive_bonus, 0.0)
        gone = world.marker - world.first_marker
        score.fitness = gone * marking.per_metre + world.earned
        score.outcome = where(wild, BLEW_UP, where(fell, TOPPLED, where(gone >= marking.length, RAN, STAYED)))
    score.done = where(over, 1.0, 0.0)


@kernel
def _score_approach(world: Observed, distance: Lanes, fell: Mask) -> Mask:
    marking, score, terrain = world.marking, world.score, world.terrain
    arrived = distance <= marking.target_radius
    score.distance, score.fitness = distance, minimum(marking.target_radius - distance, 0.0)
    score.arrival_time = where(arrived, score.steps, world.knobs.time_limit) * marking.period
    x, half = world.trunk.position.x, 0.5 * marking.length
    short, past = placed(world.knobs, terrain.near) - x, x - placed(world.knobs, terrain.far)
    place = where(past > half, PASSED, where(short < 0.5 * half, STUCK, where(short < 1.5 * half, STOPPED, SHORT)))
    place = where((terrain.count > 0.0) & (world.knobs.wall_height > 0.0), place, MISSED)
    score.outcome = where(arrived, ARRIVED, where(fell, FELL, place))
    return arrived
