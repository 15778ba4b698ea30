"""Where the hull and the legs meet the terrain."""

import numpy as np

from sim.lanes import (
    Lanes,
    Mask,
    Vec2,
    any_lane,
    clamp,
    copysign,
    dot,
    floor,
    kernel,
    largest,
    maximum,
    minimum,
    routine,
    splat,
    sqrt,
    where,
)
from sim.tasks.lander.craft import HULL, LEG, TERRAIN_POINTS, WIDTH
from sim.tasks.lander.fast.constants import HULL_CENTRE, LEG_HALF_LENGTH, LEG_HALF_WIDTH, SKIN, Outline
from sim.tasks.lander.fast.memory import (
    MAX_CONTACTS,
    Body,
    Edge,
    Foothold,
    World,
    perpendicular,
    to_body,
    to_world,
)

EDGE_WIDTH = WIDTH / (TERRAIN_POINTS - 1)
FAR = 1000.0  # m
PAIRED_WIDTH, PAIRED_HEIGHT = 0.4, 0.5  # m: about how near a leg's centre is when its padded box meets an edge's
Shape = tuple[tuple[float, float, float, float], ...]


def _shape(outline: Outline, centre: float) -> Shape:
    """Each corner about the centre of mass, with the outward normal of the face that starts there."""
    corners = np.subtract(outline, (0, centre))
    faces = np.roll(corners, -1, axis=0) - corners
    normals = faces[:, ::-1] * (1, -1) / np.linalg.norm(faces, axis=1, keepdims=True)
    return tuple(map(tuple, np.hstack((corners, normals)).tolist()))


HULL_SHAPE, LEG_SHAPE = _shape(HULL, HULL_CENTRE), _shape(LEG, 0)
HULL_REACH, LEG_REACH = (max(np.hypot(x, y) for x, y, *_ in shape) + SKIN for shape in (HULL_SHAPE, LEG_SHAPE))


@kernel
def follow_terrain(world: World, body: Body) -> None:
    """Keep the two edges that the body could touch."""
    nearest = clamp(floor(body.centre.x * (1 / EDGE_WIDTH) + 0.5), 1.0, TERRAIN_POINTS - 2.0)
    if any_lane(nearest != body.nearest):
        _load_edges(world, body, nearest)


@routine
def _load_edges(world: World, body: Body, nearest: Lanes) -> None:
    body.nearest = nearest
    for parity in range(2):
        edge = body.edges[parity]
        number = 2.0 * floor(0.5 * (nearest - parity)) + parity
        left = right = splat(0.0)
        for i in range(parity, TERRAIN_POINTS - 1, 2):
            left, right = where(number == i, world.heights[i], left), where(number == i, world.heights[i + 1], right)
        edge.gap = where(number == edge.number, edge.gap, FAR)
        edge.number = number
        edge.left, edge.right = Vec2(number * EDGE_WIDTH, left), Vec2((number + 1.0) * EDGE_WIDTH, right)
        along = edge.right - edge.left
        edge.normal = perpendicular(along) / sqrt(dot(along, along))


@kernel
def within(body: Body, edge: Edge, reach: float) -> Mask:
    """Whether the edge may be in reach of the body's centre."""
    above = dot(edge.normal, body.centre - edge.left)
    return (above < reach) & (body.centre.x > edge.left.x - reach) & (body.centre.x < edge.right.x + reach)


@kernel
def gap(body: Body, shape: Shape, edge: Edge) -> Lanes:
    """The widest separation along the edge's normal or any face's; negative where they overlap."""
    left, right = to_body(body, edge.left - body.centre), to_body(body, edge.right - body.centre)
    normal = to_body(body, edge.normal)
    lowest, widest = splat(FAR), splat(-FAR)
    for x, y, out_x, out_y in shape:
        lowest = minimum(lowest, dot(normal, Vec2(x, y)))
        nearer_end = minimum(dot(left, Vec2(out_x, out_y)), dot(right, Vec2(out_x, out_y)))
        widest = maximum(widest, nearer_end - (x * out_x + y * out_y))
    return maximum(lowest - dot(normal, left), widest)


@kernel
def hull_gap(world: World) -> Lanes:
    hull, least = world.hull, splat(FAR)
    follow_terrain(world, hull)
    for i in range(2):
        near = within(hull, hull.edges[i], HULL_REACH)
        if any_lane(near):
            least = where(near, minimum(least, gap(hull, HULL_SHAPE, hull.edges[i])), least)
    return least


@kernel
def find_contacts(world: World, leg: int, chosen: Mask) -> None:
    """List a leg's contacts in the chosen lanes, and set its flag as Gymnasium's listener does.

    That listener raises the flag when the leg meets any edge and lowers it when the leg leaves any, even if it
    still rests on the next one. Pilots sense this, and the reward counts it.
    """
    body, foothold = world.legs[leg].body, world.footholds[leg]
    foothold.count, foothold.most = splat(0.0), 0
    even, odd = body.edges[0], body.edges[1]
    from_even, from_odd = _touch(body, even, foothold, chosen), _touch(body, odd, foothold, chosen)
    # Box2D reports the newer pair first, and the right one if they are as old.
    even_last = (even.age > odd.age) | (even.age == odd.age) & (even.number < odd.number)
    event = from_even + from_odd + 0.5 * where(even_last, from_even, from_odd)
    world.on_ground[leg] = where(event > 0.0, 1.0, where(event < 0.0, 0.0, world.on_ground[leg]))


@kernel
def _touch(leg: Body, edge: Edge, foothold: Foothold, chosen: Mask) -> Lanes:
    """Add the contacts with one edge. Returns 1 where the leg has just met it, and -1 where it has just left it."""
    before, touched = foothold.count, edge.touching
    near = chosen & within(leg, edge, LEG_REACH)
    edge.gap = where(chosen, FAR, edge.gap)
    if any_lane(near):
        _collide(leg, edge, foothold, near)
    edge.touching = where(chosen, where(foothold.count > before, 1.0, 0.0), touched)
    return edge.touching - touched


@kernel
def age_edges(leg: Body) -> None:
    for i in range(2):
        edge, centre = leg.edges[i], leg.centre
        beside = abs(centre.x - edge.left.x - EDGE_WIDTH / 2) < EDGE_WIDTH / 2 + PAIRED_WIDTH
        edge.age = where(beside & (centre.y < maximum(edge.left.y, edge.right.y) + PAIRED_HEIGHT), edge.age + 1.0, 0.0)


@routine
def _collide(leg: Body, edge: Edge, foothold: Foothold, near: Mask) -> None:
    """Take the edge or a face of the leg as the reference, and clip the other to it. All is in the leg's frame."""
    left, right = to_body(leg, edge.left - leg.centre), to_body(leg, edge.right - leg.centre)
    up = to_body(leg, edge.normal)
    edge_gap = -(abs(up.x) * LEG_HALF_WIDTH + abs(up.y) * LEG_HALF_LENGTH) - dot(up, left)
    side_gap = maximum(minimum(left.x, right.x), -maximum(left.x, right.x)) - LEG_HALF_WIDTH
    end_gap = maximum(minimum(left.y, right.y), -maximum(left.y, right.y)) - LEG_HALF_LENGTH
    face_gap = maximum(side_gap, end_gap)
    edge.gap = where(near, maximum(edge_gap, face_gap), edge.gap)
    near &= edge.gap <= SKIN
    if not any_lane(near):
        return

    on_face = face_gap > 0.98 * edge_gap + 0.001  # Box2D's bias toward the edge
    sideways = on_face & (side_gap > end_gap) | ~on_face & (abs(up.x) > abs(up.y))
    toward = where(on_face, left + right, -up)
    face = where(sideways, Vec2(copysign(1.0, toward.x), 0.0), Vec2(0.0, copysign(1.0, toward.y)))
    first, second = _corner(face + perpendicular(face)), _corner(face - perpendicular(face))
    normal = where(on_face, -face, up)
    origin = where(on_face, first, left)
    span = where(on_face, second, right) - origin
    start, end = where(on_face, left, first), where(on_face, right, second)
    start_share, end_share = dot(start - origin, span) / dot(span, span), dot(end - origin, span) / dot(span, span)
    near &= (maximum(start_share, end_share) >= 0.0) & (minimum(start_share, end_share) <= 1.0)

    for point, share, corner in ((start, start_share, first), (end, end_share, second)):
        excess = share - clamp(share, 0.0, 1.0)
        point = where(excess == 0.0, point, point - (end - start) * (excess / (end_share - start_share)))
        separation = dot(normal, where(on_face, origin - point, point - origin))
        touches = near & (separation <= SKIN)
        if any_lane(touches):
            # Any number will do that differs between pairs of features.
            kind = where(on_face, 2.0, 0.0) + where(excess == 0.0, 1.0, 2.0)
            features = 4.0 * edge.number + kind + corner.x + corner.y
            point = where(on_face, point + normal * separation, point)
            outward = to_world(leg, normal)
            level = dot(outward, leg.centre + to_world(leg, point)) - separation
            _add(foothold, touches, features, point, outward, level)


@kernel
def _corner(signs: Vec2) -> Vec2:
    return Vec2(signs.x * LEG_HALF_WIDTH, signs.y * LEG_HALF_LENGTH)


@kernel
def _add(foothold: Foothold, touches: Mask, features: Lanes, point: Vec2, normal: Vec2, level: Lanes) -> None:
    """Append a contact in each lane that touches. Lanes with fewer contacts hold harmless values in the rest."""
    if foothold.most < MAX_CONTACTS:
        spare = foothold.contacts[foothold.most]
        spare.features, spare.point, spare.normal, spare.level = splat(0.0), Vec2(0.0, 0.0), Vec2(0.0, 1.0), splat(0.0)
    place = where(touches, foothold.count, -1.0)
    foothold.count += where(touches, 1.0, 0.0)
    foothold.most = largest(foothold.count)
    for i in range(foothold.most):
        contact, here = foothold.contacts[i], place == i
        contact.features = where(here, features, contact.features)
        contact.point = where(here, point, contact.point)
        contact.normal = where(here, normal, contact.normal)
        contact.level = where(here, level, contact.level)
