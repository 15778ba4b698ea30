"""Contacts of boxes with the ground and the wall, by the rules of ODE's box colliders."""

from typing import NamedTuple

from sim.lanes import (
    Lanes,
    Mask,
    Vec2,
    Vec3,
    any_lane,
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
from sim.tasks.quadruped.body import BODY_COUNT, WALL_LENGTH, WALL_THICKNESS
from sim.tasks.quadruped.fast.scratch import HEAD, SLOTS, Touches, World
from sim.tasks.quadruped.state import Observed

HALF_THICKNESS = WALL_THICKNESS / 2
EDGE_HANDICAP = 1.05  # a pair of edges must beat a face by this factor


class Box(NamedTuple):
    centre: Vec3
    x: Vec3  # half of each edge
    y: Vec3
    z: Vec3


@kernel
def _box(world: Observed, part: int) -> Box:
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
def _part_count(world: Observed) -> int:
    return BODY_COUNT + 2 * any_lane(world.constants.half_ear > 0.0)


@kernel
def _lowest(box: Box) -> Lanes:
    return box.centre.z - (abs(box.x.z) + abs(box.y.z) + abs(box.z.z))


@kernel
def _near_wall(world: Observed, box: Box) -> Mask:
    """A box counts as beside the wall, and clear of it, once its centre is past the wall's end."""
    reach = abs(box.x.x) + abs(box.y.x) + abs(box.z.x) + HALF_THICKNESS
    knobs = world.knobs
    level = (_lowest(box) < knobs.wall_height) & (knobs.wall_height > 0.0)
    return (abs(box.centre.x - knobs.wall_position) < reach) & level & (abs(box.centre.y) < WALL_LENGTH / 2)


@routine
def note_wall(world: Observed) -> None:
    """Until some part comes near this wall, the episode is the same for every lower one."""
    if any_lane(world.parted == 0.0):
        for part in range(_part_count(world)):
            world.parted = where(_near_wall(world, _box(world, part)), 1.0, world.parted)


@routine
def collide(world: World) -> None:
    for group in range(len(world.touches)):
        world.touches[group].count = splat(0.0)
        world.touches[group].slots = 0
    live = world.score.done == 0.0
    for part in range(_part_count(world)):
        in_leg = 0 < part < BODY_COUNT
        touches, on_shin = world.touches[(part - 1) // 2 if in_leg else HEAD], in_leg and part % 2 == 0
        box = _box(world, part)
        grounded, near = live & (_lowest(box) <= 0.0), live & _near_wall(world, box)
        if any_lane(grounded):
            _hit_ground(touches, box, on_shin, grounded)
        if any_lane(near):
            _hit_wall(touches, box, on_shin, near, world.knobs.wall_position, 0.5 * world.knobs.wall_height)


@kernel
def _add(touches: Touches, found: Mask, point: Vec3, normal: Vec2, depth: Lanes, on_shin: bool) -> None:
    """Put a contact in each finding lane's next free slot."""
    found &= touches.count < SLOTS
    if not any_lane(found):
        return
    count = touches.count
    touches.count = where(found, count + 1.0, count)
    filled = touches.slots
    touches.slots = filled + any_lane(touches.count > filled)
    for slot in range(touches.slots):
        # A new slot is written in every lane, so that no lane holds another step's numbers.
        contact, here = touches.contacts[slot], (found & (count == slot)) | (splat(slot) == filled)
        contact.point = where(here, point, contact.point)
        contact.normal_x = where(here, normal.x, contact.normal_x)
        contact.normal_z = where(here, normal.y, contact.normal_z)
        contact.depth = where(here, depth, contact.depth)
        contact.on_shin = where(here, splat(1.0 * on_shin), contact.on_shin)


@kernel
def _toward(edge: Vec3, slope: Lanes) -> Vec3:
    """The half edge, turned round if its slope is negative."""
    return edge * copysign(1.0, slope)


@kernel
def _face(box: Box, slopes: Vec3, steepness: Vec3) -> tuple[Vec3, Vec3, Vec3]:
    """The face at the low end of the steepest axis: its lowest corner, then its edges from there, gentlest first."""
    x, y, z = _toward(box.x, slopes.x), _toward(box.y, slopes.y), _toward(box.z, slopes.z)
    x_steepest = (steepness.x >= steepness.y) & (steepness.x >= steepness.z)
    z_steepest = ~x_steepest & (steepness.z > steepness.y)
    first, second = where(x_steepest, y, x), where(z_steepest, y, z)
    swap = where(x_steepest, steepness.y, steepness.x) > where(z_steepest, steepness.y, steepness.z)
    return box.centre - x - y - z, where(swap, second, first) * 2.0, where(swap, first, second) * 2.0


@kernel
def _hit_ground(touches: Touches, box: Box, on_shin: bool, grounded: Mask) -> None:
    slopes = Vec3(box.x.z, box.y.z, box.z.z)
    corner, gentle, steep = _face(box, slopes, abs(slopes))
    for i in range(4):
        point = corner + gentle * (i & 1) + steep * (i >> 1)
        found = grounded & (point.z <= 0.0)
        if not any_lane(found):
            return
        _add(touches, found, point, Vec2(0.0, 1.0), -point.z, on_shin)


@kernel
def _side_view(vector: Vec3) -> Vec2:
    return Vec2(vector.x, vector.z)


@kernel
def _slopes(box: Box, direction: Vec2) -> Vec3:
    return Vec3(dot(_side_view(box.x), direction), dot(_side_view(box.y), direction), dot(_side_view(box.z), direction))


@kernel
def _overlap(box: Box, offset: Vec2, half_height: Lanes, axis: Vec2) -> tuple[Lanes, Vec2]:
    """How far box and wall overlap along an axis, and that axis pointing away from the wall."""
    spans, apart = abs(_slopes(box, axis)), dot(offset, axis)
    wall_span = HALF_THICKNESS * abs(axis.x) + half_height * abs(axis.y)
    return spans.x + spans.y + spans.z + wall_span - abs(apart), axis * copysign(1.0, apart)


@kernel
def _hit_wall(touches: Touches, box: Box, on_shin: bool, near: Mask, position: Lanes, half_height: Lanes) -> None:
    """The wall is so long that, of ODE's 15 separating axes, only the five at right angles to it can win."""
    wall = Vec2(position, half_height)
    offset = _side_view(box.centre) - wall
    depth, normal = _overlap(box, offset, half_height, Vec2(1.0, 0.0))
    overlap, axis = _overlap(box, offset, half_height, Vec2(0.0, 1.0))
    on_top = overlap < depth
    depth, normal = where(on_top, overlap, depth), where(on_top, axis, normal)

    edge = Vec3(0.0, 0.0, 0.0)
    for candidate in (box.x, box.y, box.z):
        across = Vec2(candidate.z, -candidate.x)
        length = sqrt(dot(across, across))
        overlap, axis = _overlap(box, offset, half_height, across * (1.0 / length))
        better = (overlap * EDGE_HANDICAP < depth) & (length > 1e-7)
        depth, normal, edge = where(better, overlap, depth), where(better, axis, normal), where(better, candidate, edge)

    touching, edgewise = near & (depth >= 0.0), dot(edge, edge) > 0.0
    if any_lane(touching & edgewise):
        rim = wall + Vec2(copysign(HALF_THICKNESS, normal.x), copysign(half_height, normal.y))
        point = _crossing(box, edge, normal, rim)
        _add(touches, touching & edgewise, where(edgewise, point, box.centre), normal, depth, on_shin)
    if any_lane(touching & ~edgewise):
        extent = where(on_top, Vec2(half_height, HALF_THICKNESS), Vec2(HALF_THICKNESS, half_height))
        _clip_face(touches, box, on_shin, touching & ~edgewise, wall, normal, extent)


@kernel
def _crossing(box: Box, edge: Vec3, normal: Vec2, rim: Vec2) -> Vec3:
    """Midway between the wall's rim and the box's nearest edge of this direction, where they are closest."""
    slopes = _slopes(box, normal)
    on_edge = box.centre - _toward(box.x, slopes.x) - _toward(box.y, slopes.y) - _toward(box.z, slopes.z)
    seen = _side_view(edge)
    on_edge += edge * (dot(rim - _side_view(on_edge), seen) / dot(seen, seen))
    return Vec3(0.5 * (on_edge.x + rim.x), on_edge.y, 0.5 * (on_edge.z + rim.y))


@kernel
def _clip_face(touches: Touches, box: Box, on_shin: bool, found: Mask, wall: Vec2, normal: Vec2, extent: Vec2) -> None:
    """The box's opposing face, cut to the wall's. `extent` is the wall's half size along the normal, then across."""
    slopes = _slopes(box, normal)
    cosines = Vec3(
        slopes.x * slopes.x / dot(box.x, box.x),
        slopes.y * slopes.y / dot(box.y, box.y),
        slopes.z * slopes.z / dot(box.z, box.z),
    )
    corner, edge, next_edge = _face(box, slopes, cosines)
    across = Vec2(normal.y, -normal.x)
    for _ in range(4):
        # The edge is over the wall's face from `enters` to `leaves`, as shares of its length.
        start, run = dot(_side_view(corner) - wall, across), dot(_side_view(edge), across)
        per_run = 1.0 / copysign(abs(run) + 1e-12, run)
        middle, half = -start * per_run, extent.y * abs(per_run)
        enters, leaves = maximum(middle - half, 0.0), minimum(middle + half, 1.0)
        over = found & (enters < leaves)
        for share, counts in ((enters, over), (leaves, over & (leaves < 1.0))):
            point = corner + edge * where(counts, share, 0.0)
            depth = extent.x - dot(_side_view(point) - wall, normal)
            _add(touches, counts & (depth >= 0.0), point, normal, depth, on_shin)
        corner, edge, next_edge = corner + edge, next_edge, -edge
