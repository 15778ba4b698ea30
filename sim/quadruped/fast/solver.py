"""Projected Gauss-Seidel, in the two phases of ODE's friction pyramid."""

from sim.lanes import Lanes, Vec3, clamp, dot, kernel, maximum, routine
from sim.quadruped.fast.scratch import Constraint, World
from sim.quadruped.state import LEG_COUNT

SWEEPS_WITHOUT_FRICTION = 6
SWEEPS_WITH_FRICTION = 12


@kernel
def _wanted(row: Constraint, joints: Vec3, linear: Vec3, angular: Vec3, softness: Lanes) -> Lanes:
    miss = (row.target - softness * row.impulse - dot(row.joints, joints)) - (
        dot(row.linear, linear) + dot(row.angular, angular)
    )
    return miss * row.reach


@kernel
def _push(row: Constraint, joints: Vec3, linear: Vec3, angular: Vec3, change: Lanes) -> tuple[Vec3, Vec3, Vec3]:
    row.impulse += change
    return joints + row.joints * change, linear + row.linear * change, angular + row.angular * change


@routine
def solve(world: World) -> None:
    linear, angular, softness = world.trunk.velocity, world.trunk.spin, world.constants.softness
    for sweep in range(SWEEPS_WITHOUT_FRICTION + SWEEPS_WITH_FRICTION):
        for group in range(LEG_COUNT + 1):
            constraints, leg = world.constraints[group], world.legs[group % LEG_COUNT]
            joints = leg.speed
            for stop in range(constraints.stop_count):
                row = constraints.stops[stop]
                change = maximum(_wanted(row, joints, linear, angular, softness), -row.impulse)
                joints, linear, angular = _push(row, joints, linear, angular, change)
            for slot in range(world.touches[group].slots):
                contact = constraints.contacts[slot]
                row = contact.normal
                if sweep == SWEEPS_WITHOUT_FRICTION:
                    contact.grip = row.impulse * world.knobs.friction
                change = maximum(_wanted(row, joints, linear, angular, softness), -row.impulse)
                joints, linear, angular = _push(row, joints, linear, angular, change)
                if sweep >= SWEEPS_WITHOUT_FRICTION:
                    for row in (contact.sideways, contact.along):
                        wanted = _wanted(row, joints, linear, angular, softness)
                        change = clamp(wanted, -contact.grip - row.impulse, contact.grip - row.impulse)
                        joints, linear, angular = _push(row, joints, linear, angular, change)
            leg.speed = joints
    world.trunk.velocity, world.trunk.spin = linear, angular
