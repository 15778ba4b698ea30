"""Box2D's position pass, which mends what a straight-line step does to joints, stops and contacts."""

from sim.lanes import Lanes, Mask, Vec2, any_lane, clamp, cross, dot, kernel, maximum, routine, splat, where
from sim.tasks.lander.fast.constants import (
    ANGULAR_SLOP,
    FOLDED_STOP,
    HINGE_INERTIA,
    HULL_INERTIA,
    HULL_MASS,
    LEG_INERTIA,
    LEG_MASS,
    MAX_ANGULAR_CORRECTION,
    MAX_CORRECTION,
    OPEN_STOP,
    POSITION_ITERATIONS,
    SKIN,
    SLOP,
)
from sim.tasks.lander.fast.memory import (
    Body,
    Foothold,
    Leg,
    World,
    hull_arm,
    leg_arm,
    leg_mobility,
    side_of,
    to_world,
    turn_to,
)

LIFT_SHARE = 0.2  # of a contact's depth, mended in each iteration


@routine
def solve_positions(world: World) -> Mask:
    """Iterate in each lane until its errors are within tolerance. Returns the lanes where they came to be."""
    unsolved = world.score.done == 0.0
    for _ in range(POSITION_ITERATIONS):
        wrong = unsolved & ~unsolved
        for i in (1, 0):
            wrong |= lift(world.legs[i].body, world.footholds[i], LIFT_SHARE, unsolved) > 3 * SLOP
        for i in (1, 0):
            wrong |= _mend_stop(world.hull, world.legs[i], side_of(i), unsolved) > ANGULAR_SLOP
            wrong |= _mend_joint(world.hull, world.legs[i].body, side_of(i), unsolved) > SLOP * SLOP
        unsolved &= wrong
        if not any_lane(unsolved):
            break
    return ~unsolved


@kernel
def lift(leg: Body, foothold: Foothold, share: float, chosen: Mask) -> Lanes:
    """Move a leg alone out of the ground. Returns how deep its skin was."""
    deepest = splat(0.0)
    for k in range(foothold.most):
        contact = foothold.contacts[k]
        arm = to_world(leg, contact.point)
        depth = where(chosen & (foothold.count > k), SKIN + contact.level - dot(contact.normal, leg.centre + arm), 0.0)
        lever = cross(arm, contact.normal)
        impulse = clamp(share * (depth - SLOP), 0.0, MAX_CORRECTION) / leg_mobility(lever)
        leg.centre += contact.normal * (impulse * (1 / LEG_MASS))
        turn_to(leg, leg.angle + lever * impulse * (1 / LEG_INERTIA))
        deepest = maximum(deepest, depth)
    return deepest


@kernel
def _mend_stop(hull: Body, leg: Leg, side: float, chosen: Mask) -> Lanes:
    """Returns how far past its stop the leg was."""
    fold = side * (leg.body.angle - hull.angle)
    past = where(chosen, leg.stop * (fold - where(leg.stop < 0.0, OPEN_STOP, FOLDED_STOP)), 0.0)
    if any_lane(past > ANGULAR_SLOP):
        impulse = clamp(past - ANGULAR_SLOP, 0.0, MAX_ANGULAR_CORRECTION) * leg.stop * (side * HINGE_INERTIA)
        turn_to(hull, hull.angle + impulse * (1 / HULL_INERTIA))
        turn_to(leg.body, leg.body.angle - impulse * (1 / LEG_INERTIA))
    return past


@kernel
def _mend_joint(hull: Body, leg: Body, side: float, chosen: Mask) -> Lanes:
    """Returns the square of the distance between the two bodies' pivots."""
    a, b = hull_arm(hull), leg_arm(leg, side)
    error = where(chosen, (leg.centre - b) - (hull.centre - a), Vec2(0.0, 0.0))
    xx = 1 / HULL_MASS + 1 / LEG_MASS + a.y * a.y * (1 / HULL_INERTIA) + b.y * b.y * (1 / LEG_INERTIA)
    yy = 1 / HULL_MASS + 1 / LEG_MASS + a.x * a.x * (1 / HULL_INERTIA) + b.x * b.x * (1 / LEG_INERTIA)
    xy = -(a.x * a.y * (1 / HULL_INERTIA) + b.x * b.y * (1 / LEG_INERTIA))
    impulse = Vec2(yy * error.x - xy * error.y, xx * error.y - xy * error.x) / (xx * yy - xy * xy)
    hull.centre += impulse * (1 / HULL_MASS)
    leg.centre -= impulse * (1 / LEG_MASS)
    turn_to(hull, hull.angle - cross(a, impulse) * (1 / HULL_INERTIA))
    turn_to(leg, leg.angle + cross(b, impulse) * (1 / LEG_INERTIA))
    return dot(error, error)
