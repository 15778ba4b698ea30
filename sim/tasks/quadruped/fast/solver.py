"""Projected, over-relaxed Gauss-Seidel, in the two phases of ODE's friction pyramid.

The sweeps are fixed in number: stopping early would make one lane's result depend on the others.
"""

from sim.lanes import Lanes, Vec3, clamp, dot, kernel, routine
from sim.lanes.records import reload
from sim.tasks.quadruped.fast.constraints import OVER_RELAXATION, add_friction, add_supports
from sim.tasks.quadruped.fast.scratch import Constraint, World

SWEEPS_WITHOUT_FRICTION = 6
SWEEPS_WITH_FRICTION = 10


@routine
def solve(world: World) -> None:
    add_supports(world)
    _relax(world, SWEEPS_WITHOUT_FRICTION)
    add_friction(world)
    _relax(world, SWEEPS_WITH_FRICTION)


@routine
def _relax(world: World, sweeps: int) -> None:
    linear, angular = world.trunk.velocity, world.trunk.spin
    for sweep in range(sweeps):
        if 0 < sweep < sweeps - 1:
            linear, angular = _sweep(world, linear, angular, 1.0)
        else:  # not over-relaxed: the first solves a lone row exactly, and the last leaves no overshoot
            linear, angular = _sweep(world, linear, angular, 1 / OVER_RELAXATION)
    world.trunk.velocity, world.trunk.spin = linear, angular


@kernel
def _sweep(world: World, linear: Vec3, angular: Vec3, share: float) -> tuple[Vec3, Vec3]:
    for index in range(world.pair_count):
        pair = world.pairs[index]
        leg, a, b = world.legs[pair.leg], pair.both[0], pair.both[1]
        joints = leg.speed
        short_a, short_b = _shortfall(a, joints, linear, angular), _shortfall(b, joints, linear, angular)
        more_a = _adjust(a, short_a * share)
        more_b = _adjust(b, (short_b - pair.coupling * more_a) * share)
        reload()
        leg.speed = leg.speed + a.joints * more_a + b.joints * more_b
        linear = linear + a.linear * more_a + b.linear * more_b
        angular = angular + a.angular * more_a + b.angular * more_b
    return linear, angular


@kernel
def _shortfall(row: Constraint, joints: Vec3, linear: Vec3, angular: Vec3) -> Lanes:
    """Summed as three short chains, which the processor runs side by side."""
    j, v, w = row.joints, row.linear, row.angular
    by_joints = row.target - row.softness * row.impulse - j.x * joints.x - j.y * joints.y - j.z * joints.z
    return by_joints - (dot(v, linear) + dot(w, angular))


@kernel
def _adjust(row: Constraint, wanted: Lanes) -> Lanes:
    change = clamp(wanted, row.least - row.impulse, row.most - row.impulse)
    row.impulse += change
    return change
