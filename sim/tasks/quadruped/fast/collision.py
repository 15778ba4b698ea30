"""Contacts of boxes with the floor and with blocks, by the rules of ODE's box colliders."""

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
from sim.tasks.quadruped.body import BODY_COUNT
from sim.tasks.quadruped.boxes import Box, box_of, is_near, lowest, part_count
from sim.tasks.quadruped.fast.scratch import HEAD, SLOTS, PlacedBlock, Touches, World
from sim.terrain.kernels import block_under, floor_height, solid_count, top_of

EDGE_HANDICAP = 1.05  # a pair of edges must beat a face by this factor


@routine
def collide(world: World) -> None:
    for group in range(len(world.touches)):
        world.touches[group].count = splat(0.0)
        world.touches[group].slots = 0
    terrain, live = world.terrain, world.score.done == 0.0
    floor, solids = floor_height(terrain, world.knobs), solid_count(terrain)
    for index in range(solids):
        own, block = world.blocks[index], block_under(top_of(terrain, world.knobs, index), floor)
        own.centre, own.along = block.centre, block.along
        own.half_length, own.half_height = block.half_length, block.half_height
    for part in range(part_count(world)):
        in_leg = 0 < part < BODY_COUNT
        touches, on_shin = world.touches[(part - 1) // 2 if in_leg else HEAD], in_leg and part % 2 == 0
        box, before = box_of(world, part), touches.count
        grounded = live & (lowest(box) <= floor)
        if any_lane(grounded):
            _hit_floor(touches, box, on_shin, grounded, floor)
        for index in range(solids):
            top = top_of(terrain, world.knobs, index)
            near = live & is_near(world, box, top)
            if any_lane(near):
                _hit_block(touches, box, on_shin, near, world.blocks[index])
        if on_shin:
            world.touching[(part - 1) // 2] = where(touches.count > before, 1.0, 0.0)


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
def _hit_floor(touches: Touches, box: Box, on_shin: bool, grounded: Mask, floor: Lanes) -> None:
    slopes = Vec3(box.x.z, box.y.z, box.z.z)
    corner, gentle, steep = _face(box, slopes, abs(slopes))
    for i in range(4):
        point = corner + gentle * (i & 1) + steep * (i >> 1)
        found = grounded & (point.z <= floor)
        if not any_lane(found):
            return
        _add(touches, found, point, Vec2(0.0, 1.0), floor - point.z, on_shin)


@kernel
def _side_view(vector: Vec3) -> Vec2:
    return Vec2(vector.x, vector.z)


@kernel
def _slopes(box: Box, direction: Vec2) -> Vec3:
    return Vec3(dot(_side_view(box.x), direction), dot(_side_view(box.y), direction), dot(_side_view(box.z), direction))


@kernel
def _overlap(box: Box, offset: Vec2, block_span: Lanes, axis: Vec2) -> tuple[Lanes, Vec2]:
    """How far box and block overlap along an axis, and that axis pointing away from the block."""
    spans, apart = abs(_slopes(box, axis)), offset.x * axis.x + offset.y * axis.y
    return spans.x + spans.y + spans.z + block_span - abs(apart), axis * copysign(1.0, apart)


@kernel
def _hit_block(touches: Touches, box: Box, on_shin: bool, near: Mask, block: PlacedBlock) -> None:
    """A block is so wide that, of ODE's 15 separating axes, only the five at right angles to y can win."""
    along, up = block.along, Vec2(-block.along.y, block.along.x)
    half_length, half_height = block.half_length, block.half_height
    offset = _side_view(box.centre) - block.centre
    depth, normal = _overlap(box, offset, half_length, along)
    overlap, axis = _overlap(box, offset, half_height, up)
    on_top = overlap < depth
    depth, normal = where(on_top, overlap, depth), where(on_top, axis, normal)

    edge = Vec3(0.0, 0.0, 0.0)
    for candidate in (box.x, box.y, box.z):
        across = Vec2(candidate.z, -candidate.x)
        length = sqrt(dot(across, across))
        axis = across * (1.0 / length)
        span = half_length * abs(dot(axis, along)) + half_height * abs(dot(axis, up))
        overlap, axis = _overlap(box, offset, span, axis)
        better = (overlap * EDGE_HANDICAP < depth) & (length > 1e-7)
        depth, normal, edge = where(better, overlap, depth), where(better, axis, normal), where(better, candidate, edge)

    touching, edgewise = near & (depth >= 0.0), dot(edge, edge) > 0.0
    if any_lane(touching & edgewise):
        rim = (
            block.centre
            + along * copysign(half_length, dot(normal, along))
            + up * copysign(half_height, dot(normal, up))
        )
        point = _crossing(box, edge, normal, rim)
        _add(touches, touching & edgewise, where(edgewise, point, box.centre), normal, depth, on_shin)
    if any_lane(touching & ~edgewise):
        extent = where(on_top, Vec2(half_height, half_length), Vec2(half_length, half_height))
        _clip_face(touches, box, on_shin, touching & ~edgewise, block.centre, normal, extent)


@kernel
def _crossing(box: Box, edge: Vec3, normal: Vec2, rim: Vec2) -> Vec3:
    """Midway between the block's rim and the box's nearest edge of this direction, where they are closest."""
    slopes = _slopes(box, normal)
    on_edge = box.centre - _toward(box.x, slopes.x) - _toward(box.y, slopes.y) - _toward(box.z, slopes.z)
    seen = _side_view(edge)
    on_edge += edge * (dot(rim - _side_view(on_edge), seen) / dot(seen, seen))
    return Vec3(0.5 * (on_edge.x + rim.x), on_edge.y, 0.5 * (on_edge.z + rim.y))


@kernel
def _clip_face(touches: Touches, box: Box, on_shin: bool, found: Mask, block: Vec2, normal: Vec2, extent: Vec2) -> None:
    """The box's opposing face, cut to the block's. `extent` is its half size along the normal, then across."""
    slopes = _slopes(box, normal)
    cosines = Vec3(
        slopes.x * slopes.x / dot(box.x, box.x),
        slopes.y * slopes.y / dot(box.y, box.y),
        slopes.z * slopes.z / dot(box.z, box.z),
    )
    corner, edge, next_edge = _face(box, slopes, cosines)
    across = Vec2(normal.y, -normal.x)
    for _ in range(4):
        # The edge is over the block's face from `enters` to `leaves`, as shares of its length.
        start, run = dot(_side_view(corner) - block, across), dot(_side_view(edge), across)
        per_run = 1.0 / copysign(abs(run) + 1e-12, run)
        middle, half = -start * per_run, extent.y * abs(per_run)
        enters, leaves = maximum(middle - half, 0.0), minimum(middle + half, 1.0)
        over = found & (enters < leaves)
        for share, counts in ((enters, over), (leaves, over & (leaves < 1.0))):
            point = corner + edge * where(counts, share, 0.0)
            depth = extent.x - dot(_side_view(point) - block, normal)
            _add(touches, counts & (depth >= 0.0), point, normal, depth, on_shin)
        corner, edge, next_edge = corner + edge, next_edge, -edge
