"""One step of the fast engine, and the start of an episode."""

from math import pi

import numpy as np
from numpy.typing import NDArray

from sim.lanes import (
    WIDTH,
    Lanes,
    Mask,
    Memory,
    Vec2,
    Vec3,
    any_lane,
    clamp,
    cross,
    dot,
    entry,
    gather,
    kernel,
    routine,
    sin_cos,
    splat,
    sqrt,
    tanh,
    where,
)
from sim.tasks.lander.craft import LEG_AWAY, PIXEL, START
from sim.tasks.lander.fast.collision import FAR, age_edges, find_contacts, follow_terrain, hull_gap
from sim.tasks.lander.fast.constants import (
    DT,
    FIRST_FOLD,
    HULL_INERTIA,
    HULL_MASS,
    MAX_SPEED,
    MAX_SPIN,
    SKIN,
    SLEEP_SPEED,
    SLEEP_SPIN,
    SLEEP_TIME,
)
from sim.tasks.lander.fast.impacts import IMPACT_GAP, TOLERANCE, catch_impacts, pose_of
from sim.tasks.lander.fast.memory import Body, World, hull_arm, open_world, side_of, to_world, turn_to
from sim.tasks.lander.fast.positions import solve_positions
from sim.tasks.lander.fast.velocities import solve_velocities
from sim.tasks.lander.task import KERNELS

MAIN_POWER, SIDE_POWER = 13.0, 0.6  # N s for each metre between a thruster's nozzle and its root


@routine
def move(world: World, dispersion: NDArray[np.float32]) -> None:
    live = world.score.done == 0.0
    _blow(world, world.knobs.wind, world.knobs.turbulence)
    column = where(live, 2.0 * world.score.steps, 0.0)
    _fire(world, gather(dispersion, world.case, column), gather(dispersion, world.case, column + 1.0))
    for leg in range(2):
        age_edges(world.legs[leg].body)
        find_contacts(world, leg, live)
    solved = _advance(world, world.knobs.gravity)

    resting = _is_resting(world.hull) & _is_resting(world.legs[0].body) & _is_resting(world.legs[1].body)
    world.time_at_rest = where(resting, world.time_at_rest + DT, 0.0)
    world.asleep = where(solved & (world.time_at_rest >= SLEEP_TIME), 1.0, 0.0)
    for leg in range(2):
        catch_impacts(world, leg)
    # Box2D notices a touch only as the next step begins, but an impact at once.
    touched = world.hull_gap <= SKIN
    world.hull_gap = hull_gap(world)
    world.crashed = where(touched | (world.hull_gap < IMPACT_GAP - TOLERANCE), 1.0, 0.0)
    _publish(world)


@entry(KERNELS)
def launch(states: NDArray[np.float32], memory: Memory, gravity: float, wind: float, turbulence: float) -> None:
    """Build each craft, and take the step with which Gymnasium's reset ends. In it the legs snap into their joints."""
    world = open_world(memory)
    for first in range(0, len(states), WIDTH):
        for lane in range(WIDTH):
            for row in range(states.shape[1]):
                memory[row, lane] = states[min(first + lane, len(states) - 1), row]
        hull, pivot = world.hull, Vec2(START[0], START[1])
        turn_to(hull, world.knobs.start_angle)
        hull.centre, hull.velocity = pivot + hull_arm(hull), world.kick * (DT / HULL_MASS)
        world.hull_gap = splat(FAR)
        for i in range(2):
            leg = world.legs[i].body
            leg.centre = pivot + hull.heading * (side_of(i) * LEG_AWAY)
            turn_to(leg, hull.angle + side_of(i) * FIRST_FOLD)
        _blow(world, splat(wind), splat(turbulence))
        _advance(world, splat(gravity))
        for i in range(2):
            follow_terrain(world, world.legs[i].body)
        _publish(world)
        for lane in range(min(WIDTH, len(states) - first)):
            for row in range(states.shape[1]):
                states[first + lane, row] = memory[row, lane]


@kernel
def _blow(world: World, wind: Lanes, turbulence: Lanes) -> None:
    """The wind drops, and its clock stops, while a leg's flag is up."""
    airborne = where(world.on_ground[0] + world.on_ground[1] == 0.0, 1.0, 0.0)
    if any_lane(wind + turbulence > 0.0):
        world.hull.velocity += Vec2(_gust(world.phases.x) * wind * airborne * (DT / HULL_MASS), 0.0)
        world.hull.spin += _gust(world.phases.y) * turbulence * airborne * (DT / HULL_INERTIA)
    world.phases += Vec2(airborne, airborne)


@kernel
def _gust(phase: Lanes) -> Lanes:
    return tanh(sin_cos(0.02 * phase)[0] + sin_cos(0.01 * pi * phase)[0])


@kernel
def _fire(world: World, along: Lanes, across: Lanes) -> None:
    """Thrust points from a nozzle, which the two noises shift, toward its root."""
    hull, power = world.hull, world.power
    main, sign = world.power[1] > 0.0, where(power[0] > 0.0, 1.0, -1.0)
    nozzle = where(main, Vec2(-across, -4.0 - 2.0 * along), Vec2(12.0 * sign - 3.0 * across, -along))
    exhaust = to_world(hull, nozzle * PIXEL)
    # Gymnasium turns the side thrusters' root along an ellipse, not a circle.
    root = where(main, Vec2(0.0, 0.0), Vec2(hull.heading.y * (-17 * PIXEL), hull.heading.x * (14 * PIXEL)))
    impulse = -exhaust * (MAIN_POWER * power[1] + SIDE_POWER * (power[0] + power[2]))
    hull.velocity += impulse * (1 / HULL_MASS)
    hull.spin += cross(root - hull_arm(hull), impulse) * (1 / HULL_INERTIA)


@routine
def _advance(world: World, gravity: Lanes) -> Mask:
    bodies = world.hull, world.legs[0].body, world.legs[1].body
    for body in bodies:
        body.velocity -= Vec2(0.0, gravity * DT)
    solve_velocities(world)
    for i in range(2):
        world.footholds[i].last_pose = pose_of(world.legs[i].body)
    for body in bodies:
        squared = dot(body.velocity, body.velocity)
        if any_lane(squared > MAX_SPEED**2):
            body.velocity *= where(squared > MAX_SPEED**2, MAX_SPEED / sqrt(squared), 1.0)
        body.spin = clamp(body.spin, -MAX_SPIN, MAX_SPIN)
        body.centre += body.velocity * DT
        turn_to(body, body.angle + body.spin * DT)
    return solve_positions(world)


@kernel
def _is_resting(body: Body) -> Mask:
    return (dot(body.velocity, body.velocity) <= SLEEP_SPEED**2) & (abs(body.spin) <= SLEEP_SPIN)


@kernel
def _publish(world: World) -> None:
    hull = world.hull
    origin = hull.centre - hull_arm(hull)
    world.poses[0] = Vec3(origin.x, origin.y, hull.angle)
    world.poses[1], world.poses[2] = pose_of(world.legs[0].body), pose_of(world.legs[1].body)
    world.velocity, world.spin = hull.velocity, hull.spin
