"""Where a shape touches the terrain's blocks."""

from sim.lanes import (
    Vec3,
    any_lane,
    routine,
    splat,
)
from sim.tasks.robot.fast.boxes import touch_box
from sim.tasks.robot.fast.rounded import touch_capsule, touch_sphere
from sim.tasks.robot.fast.scratch import Pose, World
from sim.tasks.robot.fast.slabs import all_below, inward, local
from sim.tasks.robot.fast.tables import CAPSULE, SPHERE, Shape


@routine
def touch_blocks(world: World, shape: Shape, pose: Pose) -> int:
    """Fill `touches`, lane by lane, and return how many the fullest lane has."""
    world.touch_count, world.touch_counts = 0, splat(0.0)
    for place in range(world.near_count if shape.slot_count else 0):
        slab = world.slabs[world.near[place]]
        centre, reach = local(world, slab, pose.centre), shape.radius + shape.surface.margin
        span = abs(inward(slab, pose.axes[0])) * shape.half.x + Vec3(reach, reach, reach)
        if shape.kind not in (SPHERE, CAPSULE):
            span += abs(inward(slab, pose.axes[1])) * shape.half.y + abs(inward(slab, pose.axes[2])) * shape.half.z
        near = all_below(abs(centre), slab.half + span)
        if not any_lane(near):
            continue
        if shape.kind == SPHERE:
            touch_sphere(world, shape, pose, slab, near, Vec3(0.0, 0.0, 0.0))
        elif shape.kind == CAPSULE:
            touch_capsule(world, shape, pose, slab, near)
        else:
            touch_box(world, shape, pose, slab, near)
    return world.touch_count
