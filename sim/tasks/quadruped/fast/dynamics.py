"""The mass matrix, the motion that there would be without stops and contacts, and the move to the next state."""

from typing import NamedTuple

from sim.lanes import Lanes, Row, Vec3, cross, dot, kernel, routine, splat, sqrt
from sim.tasks.quadruped.body import LEG_CORNERS
from sim.tasks.quadruped.fast.factors import apply, backward, factorise, forward_rows, whiten_leg, whiten_trunk
from sim.tasks.quadruped.fast.scratch import Leg, World
from sim.tasks.quadruped.sensing import TIME_STEP, quaternion
from sim.tasks.quadruped.state import FIRST_KNEE, LEG_COUNT, Inertia, RigidBody


class Pose(NamedTuple):
    """A leg's axes. Yaw turns about the first; pitch and knee both turn about the second."""

    yaw_axis: Vec3
    bend_axis: Vec3
    thigh_axis: Vec3
    shin_axis: Vec3
    to_thigh: Vec3  # from the hip to the thigh's centre
    to_shin: Vec3  # from the hip to the shin's centre
    knee_to_shin: Vec3


@kernel
def pose_of(world: World, leg: int) -> Pose:
    thigh, shin = world.axes[1 + 2 * leg], world.axes[2 + 2 * leg]
    to_thigh, knee_to_shin = thigh.x * world.constants.half_length, shin.x * world.constants.half_length
    return Pose(-world.axes[0].z, thigh.y, thigh.x, shin.x, to_thigh, to_thigh * 2.0 + knee_to_shin, knee_to_shin)


@kernel
def of_leg(per_joint: Row[Lanes], leg: int) -> Vec3:
    return Vec3(per_joint[2 * leg], per_joint[2 * leg + 1], per_joint[FIRST_KNEE + leg])


@kernel
def _momentum(inertia: Inertia, axis: Vec3, spin: Vec3) -> Vec3:
    return spin * inertia.across + axis * (dot(axis, spin) * inertia.excess)


@kernel
def gyroscopic_momentum(inertia: Inertia, axis: Vec3, spin: Vec3) -> Vec3:
    """Angular momentum after ODE's implicit step, I (I - h [L]x)⁻¹ L, in closed form for a symmetric body."""
    ratio = 1.0 + inertia.excess / inertia.across
    roll = dot(axis, spin)
    tumble_squared, roll_squared = dot(spin, spin) - roll * roll, ratio * ratio * roll * roll
    lag = TIME_STEP**2 * (tumble_squared + roll_squared)
    turned = (
        spin * (ratio + lag)
        + axis * (roll * (ratio - 1.0) * (ratio + lag * (ratio + 1.0)))
        + cross(axis, spin) * (TIME_STEP * (ratio - 1.0) * ratio * roll)
    )
    return turned * (inertia.across / (ratio + TIME_STEP**2 * (tumble_squared + ratio * roll_squared)))


@kernel
def _find_drift(world: World, index: int, pose: Pose) -> None:
    leg, head, mending = world.legs[index], world.axes[0], world.constants.mending
    forward, left = LEG_CORNERS[index]
    leg.hip = (head.x * forward + head.y * left - head.z) * world.constants.half_head
    thigh, shin = world.bodies[1 + 2 * index].position, world.bodies[2 + 2 * index].position

    twist = cross(pose.yaw_axis, pose.bend_axis)  # the hip's two axes should be at right angles
    spin = twist * (mending * dot(pose.yaw_axis, pose.bend_axis) / sqrt(dot(twist, twist)))
    swing = cross(spin, pose.to_thigh)
    velocity = swing + (world.bodies[0].position + leg.hip + pose.to_thigh - thigh) * mending
    leg.thigh_drift.velocity, leg.thigh_drift.spin = velocity, spin

    spin += cross(world.axes[2 + 2 * index].y, pose.bend_axis) * mending
    gap = thigh + pose.to_thigh + pose.knee_to_shin - shin
    leg.shin_drift.velocity, leg.shin_drift.spin = (
        velocity + swing + cross(spin, pose.knee_to_shin) + gap * mending,
        spin,
    )


@kernel
def _leg_turning(segment: Inertia, pose: Pose, axis: Vec3) -> tuple[Vec3, Vec3]:
    """The momentum, and the angular momentum about the hip, of a stiff leg that turns about an axis there."""
    thigh, shin = cross(axis, pose.to_thigh) * segment.mass, cross(axis, pose.to_shin) * segment.mass
    own = _momentum(segment, pose.thigh_axis, axis) + _momentum(segment, pose.shin_axis, axis)
    return thigh + shin, cross(pose.to_thigh, thigh) + cross(pose.to_shin, shin) + own


@kernel
def _factor_leg(leg: Leg, segment: Inertia, pose: Pose) -> None:
    yaw, yaw_about_hip = _leg_turning(segment, pose, pose.yaw_axis)
    pitch, pitch_about_hip = _leg_turning(segment, pose, pose.bend_axis)
    swing = cross(pose.bend_axis, pose.knee_to_shin)
    knee, own = swing * segment.mass, _momentum(segment, pose.shin_axis, pose.bend_axis)
    knee_about_hip = cross(pose.to_shin, knee) + own

    with_yaw = Vec3(
        dot(pose.yaw_axis, yaw_about_hip), dot(pose.yaw_axis, pitch_about_hip), dot(pose.yaw_axis, knee_about_hip)
    )
    knee_alone = dot(swing, knee) + dot(pose.bend_axis, own)
    factorise(
        leg.factor, with_yaw, dot(pose.bend_axis, pitch_about_hip), dot(pose.bend_axis, knee_about_hip), knee_alone
    )
    forward_rows(leg.factor, leg.linear, yaw, pitch, knee)
    hip = leg.hip
    about_head = yaw_about_hip + cross(hip, yaw), pitch_about_hip + cross(hip, pitch), knee_about_hip + cross(hip, knee)
    forward_rows(leg.factor, leg.angular, about_head[0], about_head[1], about_head[2])


@kernel
def _launch_leg(world: World, index: int, pose: Pose) -> tuple[Vec3, Vec3]:
    """Set the leg's free speed, and return the momenta that it passes to the head."""
    leg, segment = world.legs[index], world.constants.segment
    thigh, shin = world.bodies[1 + 2 * index], world.bodies[2 + 2 * index]
    fall = Vec3(0.0, 0.0, world.knobs.gravity * TIME_STEP)
    thigh_momentum = (thigh.velocity - leg.thigh_drift.velocity - fall) * segment.mass
    shin_momentum = (shin.velocity - leg.shin_drift.velocity - fall) * segment.mass
    thigh_own = gyroscopic_momentum(segment, pose.thigh_axis, thigh.spin)
    thigh_own -= _momentum(segment, pose.thigh_axis, leg.thigh_drift.spin)
    shin_own = gyroscopic_momentum(segment, pose.shin_axis, shin.spin)
    shin_own -= _momentum(segment, pose.shin_axis, leg.shin_drift.spin)

    about_knee = cross(pose.knee_to_shin, shin_momentum) + shin_own
    about_hip = cross(pose.to_thigh, thigh_momentum + shin_momentum * 2.0) + thigh_own + about_knee
    joints = Vec3(dot(pose.yaw_axis, about_hip), dot(pose.bend_axis, about_hip), dot(pose.bend_axis, about_knee))
    joints += of_leg(world.torques, index) * TIME_STEP
    momentum = thigh_momentum + shin_momentum
    leg.speed, linear, angular = whiten_leg(leg, joints, momentum, about_hip + cross(leg.hip, momentum))
    return linear, angular


class Symmetric(NamedTuple):
    first: Vec3  # column
    yy: Lanes
    zy: Lanes
    zz: Lanes


@kernel
def _add_square(total: Symmetric, vector: Vec3, weighted: Vec3) -> Symmetric:
    """Add vector ⊗ weighted, where the two are parallel."""
    return Symmetric(
        total.first + weighted * vector.x,
        total.yy + weighted.y * vector.y,
        total.zy + weighted.z * vector.y,
        total.zz + weighted.z * vector.z,
    )


@kernel
def _diagonal(value: Lanes) -> Symmetric:
    return Symmetric(Vec3(value, 0.0, 0.0), value, splat(0.0), value)


@kernel
def _factor_trunk(world: World) -> None:
    """Factor the whole robot's inertia about the head's centre, less what the legs' joints give way to."""
    trunk, head, segment = world.trunk, world.constants.head, world.constants.segment
    linear = _diagonal(head.mass + 2 * LEG_COUNT * segment.mass)
    angular = _add_square(_diagonal(splat(0.0)), world.axes[0].y, world.axes[0].y * head.excess)
    isotropic, moment = head.across + 2 * LEG_COUNT * segment.across, Vec3(0.0, 0.0, 0.0)
    for index in range(LEG_COUNT):
        pose, hip = pose_of(world, index), world.legs[index].hip
        for arm, axis in ((hip + pose.to_thigh, pose.thigh_axis), (hip + pose.to_shin, pose.shin_axis)):
            weighted = arm * segment.mass
            angular = _add_square(_add_square(angular, arm, -weighted), axis, axis * segment.excess)
            isotropic, moment = isotropic + dot(arm, weighted), moment + weighted

    x, y, z = Vec3(0.0, moment.z, -moment.y), Vec3(-moment.z, 0.0, moment.x), Vec3(moment.y, -moment.x, 0.0)
    for index in range(LEG_COUNT):
        for joint in range(3):
            push, turn = world.legs[index].linear[joint], world.legs[index].angular[joint]
            linear, angular = _add_square(linear, push, -push), _add_square(angular, turn, -turn)
            x, y, z = x - turn * push.x, y - turn * push.y, z - turn * push.z
    factorise(trunk.linear, linear.first, linear.yy, linear.zy, linear.zz)
    forward_rows(trunk.linear, trunk.coupling, x, y, z)
    for row in range(3):
        angular = _add_square(angular, trunk.coupling[row], -trunk.coupling[row])
    first = angular.first + Vec3(isotropic, 0.0, 0.0)
    factorise(trunk.angular, first, angular.yy + isotropic, angular.zy, angular.zz + isotropic)


@routine
def launch(world: World) -> None:
    """Factor the mass matrix, and set the whitened speeds that motors, gravity and inertia alone would give."""
    head, inertia, knobs = world.bodies[0], world.constants.head, world.knobs
    linear = (head.velocity - Vec3(0.0, 0.0, knobs.gravity * TIME_STEP)) * inertia.mass
    linear += Vec3(knobs.shove_x, knobs.shove_y, knobs.shove_z)
    angular = gyroscopic_momentum(inertia, world.axes[0].y, head.spin)
    for index in range(LEG_COUNT):
        pose = pose_of(world, index)
        _find_drift(world, index, pose)
        _factor_leg(world.legs[index], world.constants.segment, pose)
        from_leg = _launch_leg(world, index, pose)
        linear, angular = linear + from_leg[0], angular + from_leg[1]
    _factor_trunk(world)
    world.trunk.velocity, world.trunk.spin = whiten_trunk(world.trunk, linear, angular)


@routine
def integrate(world: World) -> None:
    """Turn the whitened speeds back into each body's velocity, and move it."""
    trunk = world.trunk
    spin = backward(trunk.angular, trunk.spin)
    velocity = backward(trunk.linear, trunk.velocity - apply(trunk.coupling, spin))
    _advance(world.bodies[0], velocity, spin)
    for index in range(LEG_COUNT):
        leg, pose = world.legs[index], pose_of(world, index)
        rates = backward(leg.factor, leg.speed - apply(leg.linear, velocity) - apply(leg.angular, spin))
        thigh_spin = spin + pose.yaw_axis * rates.x + pose.bend_axis * rates.y
        shin_spin = thigh_spin + pose.bend_axis * rates.z
        swing = cross(thigh_spin, pose.to_thigh)
        thigh = velocity + cross(spin, leg.hip) + swing
        shin = thigh + swing + cross(shin_spin, pose.knee_to_shin)
        _advance(world.bodies[1 + 2 * index], thigh + leg.thigh_drift.velocity, thigh_spin + leg.thigh_drift.spin)
        _advance(world.bodies[2 + 2 * index], shin + leg.shin_drift.velocity, shin_spin + leg.shin_drift.spin)


@kernel
def _advance(body: RigidBody, velocity: Vec3, spin: Vec3) -> None:
    body.velocity, body.spin = velocity, spin
    body.position += velocity * TIME_STEP
    w, q = quaternion(body)
    half_turn = spin * (TIME_STEP / 2)
    w, q = w - dot(half_turn, q), q + half_turn * w + cross(half_turn, q)
    scale = 1.0 / sqrt(w * w + dot(q, q))
    orientation = body.orientation
    orientation[0], orientation[1], orientation[2], orientation[3] = w * scale, q.x * scale, q.y * scale, q.z * scale
