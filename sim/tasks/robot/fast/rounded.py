"""Where spheres and capsules touch a block."""

from sim.lanes import (
    Lanes,
    Mask,
    Vec3,
    any_lane,
    clamp,
    copysign,
    dot,
    kernel,
    maximum,
    minimum,
    routine,
    splat,
    sqrt,
    where,
)
from sim.tasks.robot.fast.scratch import Pose, Slab, World
from sim.tasks.robot.fast.slabs import FAR, add_touch, clamped, inward, local, outward
from sim.tasks.robot.fast.tables import Shape


@routine
def touch_sphere(world: World, shape: Shape, pose: Pose, slab: Slab, near: Mask, offset: Vec3) -> None:
    """`offset` is from the shape's centre, in the block's frame."""
    centre = local(world, slab, pose.centre) + offset
    out = centre - clamped(centre, slab.half)
    square, reach = dot(out, out), shape.radius + shape.surface.margin
    touching = near & (square < reach * reach)
    if not any_lane(touching):
        return
    room = slab.half - abs(centre)
    least, distance = minimum(room.x, minimum(room.y, room.z)), sqrt(square)
    face = where(room.y == least, Vec3(0.0, copysign(1.0, centre.y), 0.0), Vec3(0.0, 0.0, copysign(1.0, centre.z)))
    face = where(room.x == least, Vec3(copysign(1.0, centre.x), 0.0, 0.0), face)
    normal, distance = where(square > 0.0, out * (1.0 / distance), face), where(square > 0.0, distance, -least)
    at = pose.centre + outward(slab, offset - normal * (0.5 * (shape.radius + distance)))
    add_touch(world, shape, touching, at, outward(slab, normal), reach - distance)


@routine
def touch_capsule(world: World, shape: Shape, pose: Pose, slab: Slab, near: Mask) -> None:
    """As in MuJoCo, it is two spheres: one where its axis is nearest, and one further along the face under it."""
    centre, half = local(world, slab, pose.centre), slab.half
    arm = inward(slab, pose.axes[0]) * shape.half.x
    first = _nearest_along(centre, arm, half)
    point = centre + arm * first
    out = abs(point) - half
    beyond = Vec3(where(out.x > 0.0, 1.0, 0.0), where(out.y > 0.0, 1.0, 0.0), where(out.z > 0.0, 1.0, 0.0))
    away = Vec3(copysign(beyond.x, point.x), copysign(beyond.y, point.y), copysign(beyond.z, point.z))
    faces, slopes = beyond.x + beyond.y + beyond.z, away * arm
    steepest = where(abs(slopes.x) > abs(slopes.z), slopes.x, slopes.z)
    steepest = where(abs(slopes.y) > abs(steepest), slopes.y, steepest)
    crossing = minimum(slopes.x, minimum(slopes.y, slopes.z)) * maximum(slopes.x, maximum(slopes.y, slopes.z)) < 0.0
    on_edge = faces == 2.0
    way = where(on_edge, copysign(1.0, -steepest), copysign(1.0, -first))
    step = arm * way
    room = 1.0 - first * way
    room = minimum(room, _run(point.x, step.x, half.x))
    room = minimum(room, _run(point.y, step.y, half.y))
    room = minimum(room, _run(point.z, step.z, half.z))
    touch_sphere(world, shape, pose, slab, near, arm * first)
    touch_sphere(world, shape, pose, slab, near & ((faces == 1.0) | (on_edge & crossing)), arm * (first + way * room))


@kernel
def _run(start: Lanes, step: Lanes, half: Lanes) -> Lanes:
    """How many steps take it over a face. It is unlimited if it is beyond the block and leaving, or hardly moves."""
    from_edge = clamp(start, -half, half)
    run = (copysign(half, step) - from_edge) / step
    return where(run > 0.0, run, FAR)


@kernel
def _nearest_along(centre: Vec3, arm: Vec3, half: Vec3) -> Lanes:
    """The t from -1 to 1 at which centre + t arm is nearest to the box.

    The slope of the squared distance is piecewise linear in t, and bends where the point passes a face's plane.
    """
    low, high = splat(-1.0), splat(1.0)
    low_slope, high_slope = _slope(centre, arm, half, low), _slope(centre, arm, half, high)
    inverse = Vec3(1.0 / arm.x, 1.0 / arm.y, 1.0 / arm.z)
    below, above = (-half - centre) * inverse, (half - centre) * inverse
    for bend in (below.x, below.y, below.z, above.x, above.y, above.z):
        between = (bend > low) & (bend < high)
        slope = _slope(centre, arm, half, bend)
        falls, rises = between & (slope < 0.0), between & (slope >= 0.0)
        low, low_slope = where(falls, bend, low), where(falls, slope, low_slope)
        high, high_slope = where(rises, bend, high), where(rises, slope, high_slope)
    level = low + (high - low) * low_slope / (low_slope - high_slope)
    return where(low_slope >= 0.0, low, where(high_slope <= 0.0, high, level))


@kernel
def _slope(centre: Vec3, arm: Vec3, half: Vec3, t: Lanes) -> Lanes:
    point = centre + arm * t
    return dot(point - clamped(point, half), arm)
