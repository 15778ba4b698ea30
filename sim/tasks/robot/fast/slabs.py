"""The terrain's blocks. Contacts with one are worked out in its own frame."""

from sim.lanes import (
    Lanes,
    Mask,
    Vec2,
    Vec3,
    any_lane,
    clamp,
    cross,
    dot,
    kernel,
    routine,
    splat,
    where,
)
from sim.tasks.robot.fast.scratch import Slab, World
from sim.tasks.robot.fast.tables import Shape
from sim.terrain.kernels import block_under, floor_height, solid_count, top_of

FAR = 1e6  # m


@routine
def lay_ground(world: World) -> None:
    """As the knobs have it for this control step."""
    terrain, floor, alive = world.terrain, floor_height(world.terrain, world.knobs), world.alive > 0.0
    world.floor, world.slab_count = where(alive, floor, -FAR), solid_count(terrain)
    for index in range(world.slab_count):
        top, slab = top_of(terrain, world.knobs, index), world.slabs[index]
        block, there = block_under(top, floor), top.present & alive
        slab.centre, slab.along = where(there, block.centre, Vec2(0.0, -FAR)), where(there, block.along, Vec2(1.0, 0.0))
        slab.half = where(there, Vec3(block.half_length, terrain.half_width, block.half_height), Vec3(1.0, 1.0, 1.0))


@kernel
def find_near_blocks(world: World) -> None:
    world.near_count = 0
    for index in range(world.slab_count):
        slab = world.slabs[index]
        if any_lane(within(local(world, slab, Vec3(0.0, 0.0, 0.0)), slab.half, world.mechanism.reach)):
            world.near[world.near_count] = index
            world.near_count += 1


@kernel
def inward(slab: Slab, vector: Vec3) -> Vec3:
    side = Vec2(vector.x, vector.z)
    return Vec3(dot(slab.along, side), vector.y, cross(slab.along, side))


@kernel
def outward(slab: Slab, vector: Vec3) -> Vec3:
    along = slab.along
    return Vec3(along.x * vector.x - along.y * vector.z, vector.y, along.y * vector.x + along.x * vector.z)


@kernel
def local(world: World, slab: Slab, point: Vec3) -> Vec3:
    return inward(slab, world.origin - Vec3(slab.centre.x, 0.0, slab.centre.y) + point)


@kernel
def all_below(a: Vec3, b: Vec3) -> Mask:
    return (a.x < b.x) & (a.y < b.y) & (a.z < b.z)


@kernel
def within(point: Vec3, half: Vec3, reach: Lanes) -> Mask:
    return all_below(abs(point), half + Vec3(reach, reach, reach))


@kernel
def clamped(point: Vec3, half: Vec3) -> Vec3:
    return Vec3(clamp(point.x, -half.x, half.x), clamp(point.y, -half.y, half.y), clamp(point.z, -half.z, half.z))


@routine
def add_touch(world: World, shape: Shape, touching: Mask, at: Vec3, normal: Vec3, depth: Lanes) -> None:
    for k in range(min(world.touch_count + 1, shape.slot_count)):
        here, touch = touching & (world.touch_counts == k), world.touches[k]
        if not any_lane(here):
            continue
        if k == world.touch_count:
            world.touch_count += 1
            touch.at, touch.normal, touch.depth = Vec3(0.0, 0.0, 0.0), Vec3(0.0, 0.0, 1.0), splat(0.0)
        touch.at, touch.normal = where(here, at, touch.at), where(here, normal, touch.normal)
        touch.depth = where(here, depth, touch.depth)
    world.touch_counts += where(touching, 1.0, 0.0)
