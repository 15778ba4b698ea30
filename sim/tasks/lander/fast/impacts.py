"""Continuous collision. A leg that would sink into the ground is stopped there alone; its joint catches up later."""

from sim.lanes import Lanes, Mask, Vec2, Vec3, any_lane, clamp, cross, dot, kernel, minimum, routine, splat, where
from sim.tasks.lander.fast.collision import LEG_REACH, LEG_SHAPE, find_contacts, follow_terrain, gap, within
from sim.tasks.lander.fast.constants import DT, FRICTION, LEG_INERTIA, LEG_MASS, SLOP
from sim.tasks.lander.fast.memory import Body, Foothold, World, leg_mobility, perpendicular, turn_to
from sim.tasks.lander.fast.positions import lift
from sim.tasks.lander.fast.velocities import contact_arm

IMPACT_GAP = SLOP
TOLERANCE = SLOP / 4
MAX_IMPACTS = 8  # for one leg in one step
ROOT_ITERATIONS = 3
LIFT_ITERATIONS = 20
LIFT_SHARE = 0.75
STOP_ITERATIONS = 12


@kernel
def catch_impacts(world: World, leg: int) -> None:
    body = world.legs[leg].body
    follow_terrain(world, body)
    near = (within(body, body.edges[0], LEG_REACH) | within(body, body.edges[1], LEG_REACH)) & (world.score.done == 0.0)
    if any_lane(near):
        _catch(world, leg, near)


@routine
def _catch(world: World, leg: int, chosen: Mask) -> None:
    body, foothold = world.legs[leg].body, world.footholds[leg]
    time_left = splat(DT)
    for _ in range(MAX_IMPACTS):
        start, end = foothold.last_pose, pose_of(body)
        share = _first_impact(body, start, end, chosen)
        chosen &= share < 1.0
        if not any_lane(chosen):
            return
        _set_pose(body, where(chosen, start + (end - start) * share, end))
        find_contacts(world, leg, chosen)
        chosen &= foothold.count > 0.0
        sunk = chosen
        for _ in range(LIFT_ITERATIONS):
            sunk &= lift(body, foothold, LIFT_SHARE, sunk) > 1.5 * SLOP
            if not any_lane(sunk):
                break
        foothold.last_pose = pose_of(body)
        _stop(body, foothold)
        time_left *= 1.0 - share
        onward = pose_of(body) + Vec3(body.velocity.x, body.velocity.y, body.spin) * time_left
        _set_pose(body, where(chosen, onward, end))


@kernel
def _first_impact(body: Body, start: Vec3, end: Vec3, chosen: Mask) -> Lanes:
    """The share of the way from `start` to `end` at which the leg strikes an edge, or 1. It is left at `end`."""
    first = splat(1.0)
    for i in range(2):
        edge = body.edges[i]
        late_gap = gap(body, LEG_SHAPE, edge)
        sinks = late_gap < IMPACT_GAP - TOLERANCE
        suspect = chosen & (sinks | (edge.gap < IMPACT_GAP + TOLERANCE))
        if not any_lane(suspect):
            continue
        _set_pose(body, start)
        early_gap = gap(body, LEG_SHAPE, edge)
        clear = suspect & (early_gap > 0.0)  # Box2D gives up on outlines that already overlap
        at_once = clear & (early_gap < IMPACT_GAP + TOLERANCE)
        early, late, share = splat(0.0), splat(1.0), splat(0.0)
        for _ in range(ROOT_ITERATIONS):
            share = early + (late - early) * clamp((early_gap - IMPACT_GAP) / (early_gap - late_gap + 1e-9), 0.0, 1.0)
            _set_pose(body, start + (end - start) * share)
            here = gap(body, LEG_SHAPE, edge)
            short = here > IMPACT_GAP
            early, early_gap = where(short, share, early), where(short, here, early_gap)
            late, late_gap = where(short, late, share), where(short, late_gap, here)
        _set_pose(body, end)
        first = minimum(first, where(at_once, 0.0, where(clear & sinks, share, 1.0)))
    return first


@kernel
def _stop(leg: Body, foothold: Foothold) -> None:
    """Take away the speed with which the leg's contacts move into the ground, with friction."""
    for k in range(foothold.most):
        contact, real = foothold.contacts[k], foothold.count > k
        arm = contact_arm(leg, contact)
        for push, direction in ((contact.friction, -perpendicular(contact.normal)), (contact.support, contact.normal)):
            push.direction, push.leg_lever, push.impulse = direction, cross(arm, direction), splat(0.0)
            push.mass = where(real, 1 / leg_mobility(push.leg_lever), 0.0)
    velocity, spin = leg.velocity, leg.spin
    for _ in range(STOP_ITERATIONS):
        for k in range(foothold.most):
            contact = foothold.contacts[k]
            grip = FRICTION * contact.support.impulse
            for push, low, high in ((contact.friction, -grip, grip), (contact.support, splat(0.0), splat(1e9))):
                slip = dot(push.direction, velocity) + push.leg_lever * spin
                change = clamp(push.impulse - slip * push.mass, low, high) - push.impulse
                push.impulse += change
                velocity += push.direction * (change * (1 / LEG_MASS))
                spin += push.leg_lever * change * (1 / LEG_INERTIA)
    leg.velocity, leg.spin = velocity, spin


@kernel
def pose_of(body: Body) -> Vec3:
    return Vec3(body.centre.x, body.centre.y, body.angle)


@kernel
def _set_pose(body: Body, pose: Vec3) -> None:
    body.centre = Vec2(pose.x, pose.y)
    turn_to(body, pose.z)
