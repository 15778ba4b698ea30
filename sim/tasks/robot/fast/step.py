"""One control step: several of MuJoCo's steps, by its Euler, implicit-fast or Runge-Kutta integrator."""

from typing import Any

from sim.lanes import (
    Lanes,
    Memory,
    Vec3,
    any_lane,
    clamp,
    columns,
    cross,
    dot,
    kernel,
    opener,
    routine,
    sin_cos,
    splat,
    sqrt,
    where,
)
from sim.lanes.matrices import halves
from sim.tasks.robot.fast.articulation import damp
from sim.tasks.robot.fast.constraints import constrain, place_shapes
from sim.tasks.robot.fast.geometry import go_outward, screw, turn
from sim.tasks.robot.fast.scratch import PlanarWorld, SpatialWorld, World
from sim.tasks.robot.fast.self_contact import touch_self
from sim.tasks.robot.fast.slabs import find_near_blocks, lay_ground
from sim.tasks.robot.fast.solver import solve
from sim.tasks.robot.state import FREE_ROOT, MASS_CENTRE, OTHER_ROOT

open_planar, open_spatial = opener(PlanarWorld), opener(SpatialWorld)


@routine
def move(world: World, tables: Memory) -> None:
    """Not a `kernel`: Numba would then copy every routine under it into each caller, and compile for minutes."""
    if world.mechanism.planar:
        _control_step(open_planar(columns(world)))
    else:
        _control_step(open_spatial(columns(world)))
        _note_trunk(open_spatial(columns(world)))


@routine
def _control_step(world: Any) -> None:
    mechanism = world.mechanism
    world.alive, world.evaluation = 1.0 - world.score.done, world.evaluation + 2
    lay_ground(world)
    for i in range(mechanism.positions):
        world.first_qpos[i] = world.qpos[i]
    for substep in range(mechanism.substeps):
        if mechanism.runge_kutta:
            for stage in range(4):
                _accelerate(world, substep + stage > 0)
                _take_stage(world, stage)
        else:
            _accelerate(world, substep > 0)
            if mechanism.implicit:
                damp(world)
            for i in range(mechanism.speeds):
                world.qvel[i] += world.qacc[i] * mechanism.step
            _advance(world, world.qpos, world.qvel, mechanism.step)
    _note_work(world)


@routine
def _accelerate(world: Any, warm: bool) -> None:
    mechanism, knobs = world.mechanism, world.knobs
    world.evaluation += 1
    if mechanism.has_servos or not warm:
        _drive(world)
    go_outward(world)
    shove = Vec3(knobs.shove_x, knobs.shove_y, knobs.shove_z)
    if any_lane(dot(shove, shove) > 0.0):
        link = world.links[mechanism.trunk_link]
        link.bias -= screw(link, link.position + turn(link, mechanism.trunk_centre), shove / world.marking.period)
    find_near_blocks(world)
    if world.near_count or mechanism.pair_count:
        place_shapes(world)
    constrain(world, warm)
    world.row_count = 0
    if mechanism.pair_count:
        touch_self(world)
    solve(world)


@routine
def _drive(world: Any) -> None:
    """A motor that is at its limit, or at its joint's, gives no damping."""
    mechanism = world.mechanism
    for i in range(1, mechanism.link_count):
        world.links[i].drive = world.links[i].drag = splat(0.0)
    for m in range(mechanism.motor_count):
        motor, strength = mechanism.motors[m], world.knobs.motors[m]
        part, link = mechanism.parts[motor.link], world.links[motor.link]
        wanted = motor.gain * world.controls[m] + motor.bias
        wanted += motor.spring * world.qpos[part.position] + motor.damper * world.qvel[part.speed]
        torque = clamp(wanted, motor.low, motor.high)
        world.torques[m] = torque * strength
        link.drive += torque * strength
        link.drag -= where(torque == wanted, motor.damper * strength, 0.0)
    for i in range(1, mechanism.link_count):
        part, link = mechanism.parts[i], world.links[i]
        drive = clamp(link.drive, part.least_drive, part.most_drive)
        link.drag = (
            where(drive == link.drive, link.drag, 0.0) * mechanism.servo_lag + part.damping * mechanism.joint_lag
        )
        link.drive = drive


@routine
def _take_stage(world: World, stage: int) -> None:
    mechanism, qvel, qacc = world.mechanism, world.qvel, world.qacc
    share, span = splat(1 / 3 if 0 < stage < 3 else 1 / 6), mechanism.step * (0.5 if stage < 2 else 1.0)
    if stage == 0:
        for i in range(mechanism.positions):
            world.kept_qpos[i] = world.qpos[i]
        for i in range(mechanism.speeds):
            world.kept_qvel[i], world.mean_qvel[i], world.mean_qacc[i] = qvel[i], qvel[i] * share, qacc[i] * share
    else:
        for i in range(mechanism.speeds):
            world.mean_qvel[i] += qvel[i] * share
            world.mean_qacc[i] += qacc[i] * share
    if stage < 3:
        _advance(world, world.kept_qpos, qvel, span)
    else:
        _advance(world, world.kept_qpos, world.mean_qvel, span)
        qacc = world.mean_qacc
    for i in range(mechanism.speeds):
        qvel[i] = world.kept_qvel[i] + qacc[i] * span


@kernel
def _advance(world: World, start: Any, speeds: Any, span: Lanes) -> None:
    """Set qpos to where these speeds take it from `start`."""
    qpos = world.qpos
    if world.marking.root != FREE_ROOT:
        for i in range(world.mechanism.speeds):
            qpos[i] = start[i] + speeds[i] * span
        return
    for i in range(3):
        qpos[i] = start[i] + speeds[i] * span
    for i in range(6, world.mechanism.speeds):
        qpos[i + 1] = start[i + 1] + speeds[i] * span
    half = Vec3(speeds[3], speeds[4], speeds[5]) * (0.5 * span)
    s = dot(half, half)
    cosine, sine = 1.0 - s * (0.5 - s * (1 / 24 - s * (1 / 720))), 1.0 - s * (1 / 6 - s * (1 / 120))
    w, axis = _product(start[3], Vec3(start[4], start[5], start[6]), cosine, half * sine)
    scale = 1.0 / sqrt(w * w + dot(axis, axis))
    qpos[3], qpos[4], qpos[5], qpos[6] = w * scale, axis.x * scale, axis.y * scale, axis.z * scale


@kernel
def _product(w: Lanes, axis: Vec3, other_w: Lanes, other: Vec3) -> tuple[Lanes, Vec3]:
    return w * other_w - dot(axis, other), axis * other_w + other * w + cross(axis, other)


@kernel
def _note_work(world: Any) -> None:
    mechanism = world.mechanism
    for m in range(mechanism.motor_count):
        i = mechanism.parts[mechanism.motors[m].link].position
        world.score.energy += abs(world.torques[m] * (world.qpos[i] - world.first_qpos[i]))
    for foot in range(world.marking.foot_count):
        world.feet[foot] = splat(0.0)
    for place in range(world.live_count):
        contact = world.contacts[world.live[place]]
        if contact.foot >= 0:
            world.feet[contact.foot] = where(contact.firmness > 0.0, 1.0, world.feet[contact.foot])


@routine
def _note_trunk(world: SpatialWorld) -> None:
    mechanism, trunk = world.mechanism, world.trunk
    world.marker = world.origin.x
    if world.marking.marker == MASS_CENTRE:
        moment = splat(0.0)
        for i in range(mechanism.link_count):
            moment += world.links[i].moment.x
        world.marker += moment / (mechanism.total_mass * world.knobs.mass)
    if world.marking.root != OTHER_ROOT:
        return
    go_outward(world)
    link = world.links[mechanism.trunk_link]
    at = link.position + turn(link, mechanism.trunk_origin)
    spin, velocity = halves(link.velocity)
    trunk.position, trunk.velocity, trunk.spin = world.origin + at, velocity + cross(spin, at), spin
    w, axis = mechanism.trunk_turn, mechanism.trunk_axis
    for i in range(mechanism.trunk_link, 0, -1):
        part = mechanism.parts[i]
        if not part.slides:
            sine, cosine = sin_cos(0.5 * (world.qpos[part.position] - part.zero))
            w, axis = _product(cosine, mechanism.trunk_hinges[i] * sine, w, axis)
    trunk.orientation[0], trunk.orientation[1], trunk.orientation[2], trunk.orientation[3] = w, axis.x, axis.y, axis.z
