"""The robot's parts as boxes, and whether they are near an obstacle."""

from typing import NamedTuple

from sim.lanes import Lanes, Mask, Vec3, any_lane, kernel, maximum, routine, where
from sim.tasks.quadruped.body import BODY_COUNT
from sim.tasks.quadruped.state import Observed
from sim.terrain.kernels import Top, solid_count, top_of


class Box(NamedTuple):
    centre: Vec3
    x: Vec3  # half of each edge
    y: Vec3
    z: Vec3


@kernel
def box_of(world: Observed, part: int) -> Box:
    """Parts are the bodies, then the two ears."""
    constants = world.constants
    body = part if part < BODY_COUNT else 0
    centre, axes = world.bodies[body].position, world.axes[body]
    length, width = constants.half_length, constants.half_width
    if part == 0:
        length = width = constants.half_head
    elif part >= BODY_COUNT:
        length = width = constants.half_ear
        centre += axes.y * (constants.half_head if part == BODY_COUNT else -constants.half_head)
    return Box(centre, axes.x * length, axes.y * width, axes.z * width)


@kernel
def part_count(world: Observed) -> int:
    return BODY_COUNT + 2 * any_lane(world.constants.half_ear > 0.0)


@kernel
def lowest(box: Box) -> Lanes:
    return box.centre.z - (abs(box.x.z) + abs(box.y.z) + abs(box.z.z))


@kernel
def reach(box: Box) -> Lanes:
    """Along x, from its centre."""
    return abs(box.x.x) + abs(box.y.x) + abs(box.z.x)


@kernel
def is_near(world: Observed, box: Box, top: Top) -> Mask:
    """A box counts as beside a solid, and clear of it, once its centre is past the solid's end."""
    level = top.present & (lowest(box) < maximum(top.start_height, top.end_height))
    across = abs(box.centre.y) < world.terrain.half_width
    return (abs(box.centre.x - top.middle) < reach(box) + top.half_run) & level & across


@kernel
def _radius(world: Observed, part: int) -> Lanes:
    """More than a part can reach from its body's centre."""
    constants = world.constants
    if 0 < part < BODY_COUNT:
        return constants.half_length + 2.0 * constants.half_width
    return 2.0 * (constants.half_head + constants.half_ear)


@routine
def note_parting(world: Observed) -> None:
    """Until some part comes near this obstacle, the episode is the same for every lower one."""
    if any_lane(world.parted == 0.0):
        for index in range(solid_count(world.terrain)):
            top = top_of(world.terrain, world.knobs, index)
            for part in range(part_count(world)):
                x = world.bodies[part if part < BODY_COUNT else 0].position.x
                if any_lane((world.parted == 0.0) & (abs(x - top.middle) < top.half_run + _radius(world, part))):
                    world.parted = where(is_near(world, box_of(world, part), top), 1.0, world.parted)
