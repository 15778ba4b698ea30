"""Turns joint stops and contacts into pairs of rows in whitened speeds."""

from math import inf
from typing import NamedTuple

from sim.lanes import Lanes, Mask, Vec3, any_lane, cross, dot, kernel, largest, maximum, routine, splat, sqrt, where
from sim.tasks.quadruped.fast.dynamics import of_leg, pose_of
from sim.tasks.quadruped.fast.factors import apply, whiten_leg, whiten_trunk
from sim.tasks.quadruped.fast.scratch import HEAD, Constraint, Contact, Lever, World
from sim.tasks.quadruped.state import LEG_COUNT

OVER_RELAXATION = 1.5  # the value that came nearest to ODE's exact answer in a fixed number of sweeps


class Push(NamedTuple):
    """A unit impulse as forces on the joints and the head, and the speed that it should bring about."""

    joints: Vec3
    linear: Vec3
    angular: Vec3
    target: Lanes


@routine
def add_supports(world: World) -> None:
    """Start the list with the rows that only push. In each lane, a leg's contacts come first and then its stops."""
    world.pair_count = 0
    for group in range(LEG_COUNT + 1):
        touches = world.touches[group]
        touches.first_pair = world.pair_count
        stops, past = _stops(world, group)
        needed = touches.count + dot(stops, stops)
        for slot in range((largest(needed) + 1) // 2 * 2):
            touching = touches.count > slot
            stop = where(touching, 0.0, _first_of(stops))
            stops -= stop
            push = Push(stop, Vec3(0.0, 0.0, 0.0), Vec3(0.0, 0.0, 0.0), dot(abs(stop), past) * world.constants.mending)
            if slot < touches.slots:
                contact, lever = touches.contacts[slot], touches.levers[slot]
                _find_lever(world, group, contact, lever, touching)
                normal = _along(lever, where(touching, Vec3(contact.normal_x, 0.0, contact.normal_z), 0.0))
                target = where(touching, normal.target + contact.depth * world.constants.mending, push.target)
                push = Push(normal.joints + stop, normal.linear, normal.angular, target)
            row = world.pairs[touches.first_pair + slot // 2].both[slot % 2]
            _fill(world, group, row, push, needed > slot)
            row.least, row.most = splat(0.0), splat(inf)
            if slot % 2:
                _close_pair(world, group)


@routine
def add_friction(world: World) -> None:
    """As in ODE, each direction's limit is set once, from the normal impulse that there is without friction."""
    for group in range(LEG_COUNT + 1):
        touches = world.touches[group]
        for slot in range(touches.slots):
            normal, contact = world.pairs[touches.first_pair + slot // 2].both[slot % 2], touches.contacts[slot]
            grip = normal.impulse * normal.scale * world.knobs.friction
            grips = (touches.count > slot) & (grip > 0.0)
            if not any_lane(grips):
                continue
            along = where(grips, Vec3(contact.normal_z, 0.0, -contact.normal_x), 0.0)
            for index in range(2):
                row = world.pairs[world.pair_count].both[index]
                _fill(world, group, row, _along(touches.levers[slot], along if index else Vec3(0.0, 1.0, 0.0)), grips)
                row.most = where(grips, grip / row.scale, 0.0)
                row.least = -row.most
            _close_pair(world, group)


@kernel
def _stops(world: World, group: int) -> tuple[Vec3, Vec3]:
    """The way that each joint's stop pushes it (1, -1, or 0 if it is at neither), and how far past it the joint is."""
    if group == HEAD:
        return Vec3(0.0, 0.0, 0.0), Vec3(0.0, 0.0, 0.0)
    angles, constants = of_leg(world.angles, group), world.constants
    under, over = of_leg(constants.low_stop, group) - angles, angles - of_leg(constants.high_stop, group)
    ways = Vec3(_way(under.x, over.x), _way(under.y, over.y), _way(under.z, over.z))
    past = Vec3(maximum(under.x, over.x), maximum(under.y, over.y), maximum(under.z, over.z))
    return where(world.score.done == 0.0, ways, 0.0), past


@kernel
def _way(under: Lanes, over: Lanes) -> Lanes:
    return where(under >= 0.0, 1.0, where(over >= 0.0, -1.0, 0.0))


@kernel
def _first_of(stops: Vec3) -> Vec3:
    later = where(stops.y != 0.0, Vec3(0.0, stops.y, 0.0), Vec3(0.0, 0.0, stops.z))
    return where(stops.x != 0.0, Vec3(stops.x, 0.0, 0.0), later)


@kernel
def _find_lever(world: World, group: int, contact: Contact, lever: Lever, touching: Mask) -> None:
    point = where(touching, contact.point, 0.0)
    if group == HEAD:
        lever.arm = point - world.bodies[0].position
        lever.by_joint[0] = lever.by_joint[1] = lever.by_joint[2] = lever.drift = Vec3(0.0, 0.0, 0.0)
        return
    leg, pose, on_shin = world.legs[group], pose_of(world, group), contact.on_shin > 0.0
    # Joints drift apart a little, so ODE's lever is from the touching segment's own centre.
    offset = point - where(on_shin, world.bodies[2 + 2 * group].position, world.bodies[1 + 2 * group].position)
    from_hip = offset + where(on_shin, pose.to_shin, pose.to_thigh)
    lever.arm = leg.hip + from_hip
    lever.by_joint[0], lever.by_joint[1] = cross(pose.yaw_axis, from_hip), cross(pose.bend_axis, from_hip)
    lever.by_joint[2] = where(on_shin, cross(pose.bend_axis, offset + pose.knee_to_shin), 0.0)
    turning = cross(where(on_shin, leg.shin_drift.spin, leg.thigh_drift.spin), offset)
    lever.drift = where(on_shin, leg.shin_drift.velocity, leg.thigh_drift.velocity) + turning


@kernel
def _along(lever: Lever, direction: Vec3) -> Push:
    return Push(apply(lever.by_joint, direction), direction, cross(lever.arm, direction), -dot(lever.drift, direction))


@kernel
def _fill(world: World, group: int, row: Constraint, push: Push, used: Mask) -> None:
    joints, linear, angular = whiten_leg(world.legs[group % LEG_COUNT], push.joints, push.linear, push.angular)
    linear, angular = whiten_trunk(world.trunk, linear, angular)
    softness = world.constants.softness
    reach = OVER_RELAXATION / (dot(joints, joints) + dot(linear, linear) + dot(angular, angular) + softness)
    scale = where(used, sqrt(reach), 0.0)
    row.joints, row.linear, row.angular = joints * scale, linear * scale, angular * scale
    row.target, row.softness, row.scale, row.impulse = push.target * scale, softness * reach, scale, splat(0.0)


@kernel
def _close_pair(world: World, group: int) -> None:
    pair = world.pairs[world.pair_count]
    first, second = pair.both[0], pair.both[1]
    pair.leg = group % LEG_COUNT  # the head's rows are zero on every joint, so any leg will do
    pair.coupling = (
        dot(first.joints, second.joints) + dot(first.linear, second.linear) + dot(first.angular, second.angular)
    )
    world.pair_count += 1
