"""Turns joint stops and contacts into rows in whitened speeds."""

from sim.lanes import Lanes, Mask, Vec3, any_lane, cross, dot, kernel, routine, splat, where
from sim.quadruped.fast.dynamics import pose_of
from sim.quadruped.fast.factors import whiten_leg, whiten_trunk
from sim.quadruped.fast.scratch import HEAD, Constraint, Contact, ContactConstraints, World
from sim.quadruped.state import FIRST_KNEE, LEG_COUNT


@routine
def constrain(world: World) -> None:
    for leg in range(LEG_COUNT):
        _constrain_stops(world, leg)
    world.constraints[HEAD].stop_count = 0
    for group in range(LEG_COUNT + 1):
        touches = world.touches[group]
        for slot in range(touches.slots):
            rows = world.constraints[group].contacts[slot]
            _constrain_contact(world, group, touches.contacts[slot], rows, touches.count > slot)


@kernel
def _fill(world: World, row: Constraint, joints: Vec3, linear: Vec3, angular: Vec3, target: Lanes, on: Mask) -> None:
    linear, angular = whiten_trunk(world.trunk, linear, angular)
    row.joints, row.linear, row.angular, row.target, row.impulse = joints, linear, angular, target, 0.0
    give = dot(joints, joints) + dot(linear, linear) + dot(angular, angular) + world.constants.softness
    row.reach = where(on, 1.0 / give, 0.0)


@kernel
def _overshoot(world: World, joint: int) -> tuple[Lanes, Lanes]:
    """The way that a joint's stop pushes it (1, -1, or 0 if it is at neither), and how far past it the joint is."""
    angle, low, high = world.angles[joint], world.constants.low_stop[joint], world.constants.high_stop[joint]
    return where(angle <= low, 1.0, where(angle >= high, -1.0, 0.0)), where(angle <= low, low - angle, angle - high)


@kernel
def _constrain_stops(world: World, leg: int) -> None:
    yaw, pitch, knee = _overshoot(world, 2 * leg), _overshoot(world, 2 * leg + 1), _overshoot(world, FIRST_KNEE + leg)
    left = where(world.score.done == 0.0, Vec3(yaw[0], pitch[0], knee[0]), 0.0)
    past, nothing = Vec3(yaw[1], pitch[1], knee[1]), Vec3(0.0, 0.0, 0.0)
    constraints = world.constraints[leg]
    constraints.stop_count = 0
    while any_lane(dot(left, left) > 0.0):
        later = where(left.y != 0.0, Vec3(0.0, left.y, 0.0), Vec3(0.0, 0.0, left.z))
        push = where(left.x != 0.0, Vec3(left.x, 0.0, 0.0), later)  # each lane's first stop that has no row yet
        joints, linear, angular = whiten_leg(world.legs[leg], push, nothing, nothing)
        target = dot(abs(push), past) * world.constants.mending
        _fill(world, constraints.stops[constraints.stop_count], joints, linear, angular, target, dot(push, push) > 0.0)
        constraints.stop_count += 1
        left -= push


@kernel
def _constrain_contact(world: World, group: int, contact: Contact, rows: ContactConstraints, on: Mask) -> None:
    head = world.bodies[0].position
    arm = where(on, contact.point - head, 0.0)
    normal_x, normal_z = where(on, contact.normal_x, 0.0), where(on, contact.normal_z, 0.0)
    by_yaw = by_pitch = by_knee = drift = Vec3(0.0, 0.0, 0.0)  # the point's velocity for each joint's unit rate
    leg = world.legs[group % LEG_COUNT]
    if group != HEAD:
        pose, on_shin = pose_of(world, group), on & (contact.on_shin > 0.0)
        # As in ODE, the lever is measured from the touching segment's own centre.
        lever = where(on, contact.point, 0.0) - where(
            on_shin, world.bodies[2 + 2 * group].position, world.bodies[1 + 2 * group].position
        )
        from_hip = lever + where(on_shin, pose.to_shin, pose.to_thigh)
        arm = leg.hip + from_hip
        by_yaw, by_pitch = cross(pose.yaw_axis, from_hip), cross(pose.bend_axis, from_hip)
        by_knee = where(on_shin, cross(pose.bend_axis, lever + pose.knee_to_shin), 0.0)
        drift = where(on_shin, leg.shin_drift.velocity, leg.thigh_drift.velocity)
        drift += cross(where(on_shin, leg.shin_drift.spin, leg.thigh_drift.spin), lever)

    for row, direction, speed in (
        (rows.normal, Vec3(normal_x, 0.0, normal_z), where(on, contact.depth, 0.0) * world.constants.mending),
        (rows.sideways, Vec3(0.0, 1.0, 0.0), splat(0.0)),
        (rows.along, Vec3(normal_z, 0.0, -normal_x), splat(0.0)),
    ):
        pushes = Vec3(dot(by_yaw, direction), dot(by_pitch, direction), dot(by_knee, direction))
        joints, linear, angular = whiten_leg(leg, pushes, direction, cross(arm, direction))
        _fill(world, row, joints, linear, angular, speed - dot(drift, direction), on)
