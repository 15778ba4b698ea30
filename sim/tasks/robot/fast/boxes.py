"""Where a box touches a block: along the axis on which they overlap least, at the corners of that overlap."""

from sim.lanes import (
    Lanes,
    Mask,
    Vec3,
    any_lane,
    copysign,
    cross,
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
from sim.tasks.robot.fast.slabs import FAR, add_touch, all_below, inward, local, outward
from sim.tasks.robot.fast.tables import Shape

EDGE_HANDICAP = 0.05  # two edges must overlap this share less than any face, which gives steadier contacts
Axes = tuple[Vec3, Vec3, Vec3]


@routine
def touch_box(world: World, shape: Shape, pose: Pose, slab: Slab, near: Mask) -> None:
    centre, margin = local(world, slab, pose.centre), shape.surface.margin
    axes = inward(slab, pose.axes[0]), inward(slab, pose.axes[1]), inward(slab, pose.axes[2])
    least, normal = splat(FAR), Vec3(0.0, 0.0, 1.0)
    for way in _block_axes() + axes:
        overlap = _overlap(way, centre, axes, shape.half, slab.half) + margin
        least, normal = minimum(overlap, least), where(overlap < least, way, normal)
    crossed, rail, rod = splat(0.0) > 0.0, normal, normal  # the two edges' directions
    enough = least * (1.0 - EDGE_HANDICAP)
    for fixed in _block_axes():
        for moving in axes:
            way = cross(fixed, moving)
            square = dot(way, way)
            way *= 1.0 / sqrt(square)
            overlap = _overlap(way, centre, axes, shape.half, slab.half) + margin
            better = (square > 1e-4) & (overlap < enough)
            least, enough, crossed = where(better, overlap, least), where(better, overlap, enough), crossed | better
            normal, rail, rod = where(better, way, normal), where(better, fixed, rail), where(better, moving, rod)
    near &= least > 0.0
    normal *= copysign(1.0, dot(normal, centre))
    if any_lane(near & ~crossed):
        _touch_corners(world, shape, pose, slab, near & ~crossed, centre, axes, normal)
        _touch_rims(world, shape, pose, slab, near & ~crossed, centre, axes, normal)
    if any_lane(near & crossed):
        on_rail = _signs(normal) * slab.half - centre
        on_rod = _spread(axes, -_signs(_along(axes, normal)) * shape.half)
        square_on = cross(normal, rail)
        on_rod += rod * (dot(on_rail - on_rod, square_on) / dot(rod, square_on))
        at = pose.centre + outward(slab, on_rod + normal * (0.5 * (least - margin)))
        add_touch(world, shape, near & crossed, at, outward(slab, normal), least)


@kernel
def _block_axes() -> Axes:
    return Vec3(0.0, 0.0, 1.0), Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0)


@kernel
def _along(axes: Axes, vector: Vec3) -> Vec3:
    return Vec3(dot(axes[0], vector), dot(axes[1], vector), dot(axes[2], vector))


@kernel
def _spread(axes: Axes, own: Vec3) -> Vec3:
    return axes[0] * own.x + axes[1] * own.y + axes[2] * own.z


@kernel
def _signs(vector: Vec3) -> Vec3:
    return Vec3(copysign(1.0, vector.x), copysign(1.0, vector.y), copysign(1.0, vector.z))


@kernel
def _overlap(way: Vec3, centre: Vec3, axes: Axes, half: Vec3, block: Vec3) -> Lanes:
    return dot(abs(way), block) + dot(abs(_along(axes, way)), half) - abs(dot(way, centre))


@kernel
def _depth(point: Vec3, way: Vec3, half: Vec3) -> Lanes:
    """How far a point must go this way to leave a box, by the face that looks that way."""
    size, room = abs(way), half - point * _signs(way)
    steepest = maximum(size.x, maximum(size.y, size.z))
    return where(size.z == steepest, room.z, where(size.x == steepest, room.x, room.y)) / steepest


@routine
def _touch_corners(
    world: World, shape: Shape, pose: Pose, slab: Slab, near: Mask, centre: Vec3, axes: Axes, normal: Vec3
) -> None:
    """The box's corners that are in the block."""
    margin = shape.surface.margin
    for corner in range(8):
        arm = _spread(axes, Vec3(corner % 2 * 2 - 1, (corner & 2) - 1, corner // 4 * 2 - 1) * shape.half)
        depth = _depth(centre + arm, normal, slab.half)
        touching = near & all_below(abs(centre + arm - normal * margin), slab.half) & (dot(arm, normal) < 0.0)
        if any_lane(touching):
            at = pose.centre + outward(slab, arm + normal * (0.5 * depth))
            add_touch(world, shape, touching, at, outward(slab, normal), depth + margin)


@routine
def _touch_rims(
    world: World, shape: Shape, pose: Pose, slab: Slab, near: Mask, centre: Vec3, axes: Axes, normal: Vec3
) -> None:
    """Where the block's edges enter and leave the box."""
    margin, ways = shape.surface.margin, _block_axes()
    back = -_along(axes, normal)
    for edge in range(12):
        way = ways[edge // 4]
        side = ways[(edge // 4 + 1) % 3] * (edge % 2 * 2 - 1) + ways[(edge // 4 + 2) % 3] * ((edge & 2) - 1)
        middle, length = side * slab.half - centre, dot(way, slab.half)
        start, step = _along(axes, middle), _along(axes, way)
        sides, raised = _signs(step) * shape.half, start - back * margin
        enter, leave = (-sides - raised) / step, (sides - raised) / step
        first = maximum(maximum(-length, enter.x), maximum(enter.y, enter.z))
        last = minimum(minimum(length, leave.x), minimum(leave.y, leave.z))
        touching = near & (first < last) & (dot(side, normal) > 0.0)
        if any_lane(touching):
            for t in (first, last):
                depth = _depth(start + step * t, back, shape.half)
                at = pose.centre + outward(slab, middle + way * t - normal * (0.5 * depth))
                add_touch(world, shape, touching & (depth + margin > 0.0), at, outward(slab, normal), depth + margin)
