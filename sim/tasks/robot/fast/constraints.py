"""Turns joints at their stops, and shapes on the ground, into MuJoCo's soft constraints."""

from typing import Any

from sim.lanes import Lanes, Vec3, any_lane, cross, dot, kernel, maximum, minimum, routine, splat, sqrt, where
from sim.tasks.robot.fast.blocks import touch_blocks
from sim.tasks.robot.fast.geometry import lay_edges, rolling_way, screw, turn
from sim.tasks.robot.fast.tables import BOX, CAPSULE, Part, Shape, Softness, Surface


@kernel
def impedance(soft: Softness, depth: Lanes) -> Lanes:
    x = minimum(depth * soft.per_width, 1.0)
    left = 1.0 - x
    y = where(x < soft.middle, x * (soft.linear + soft.early * x), 1.0 - left * (soft.linear + soft.late * left))
    return soft.least + soft.rise * y


@kernel
def edge_firmness(surface: Surface, friction: Lanes, hardness: Lanes) -> Lanes:
    """The inverse of MuJoCo's regulariser, for each of four edges."""
    square = friction * friction
    mobility = surface.mobility * (surface.gripping * square * (1.0 + square) + surface.sliding)
    return hardness / ((1.0 - hardness) * mobility)


@kernel
def tangents(normal: Vec3) -> tuple[Vec3, Vec3]:
    """MuJoCo's choice. The first is in the x-z plane if the normal is."""
    guide = where(abs(normal.y) < 0.5, Vec3(0.0, 1.0, 0.0), Vec3(0.0, 0.0, 1.0))
    across = guide - normal * dot(normal, guide)
    across *= 1.0 / sqrt(dot(across, across))
    return cross(normal, across), across


@routine
def constrain(world: Any, warm: bool) -> None:
    """If `warm`, whatever touched at the last evaluation starts from whether it pushed then."""
    mechanism, floor = world.mechanism, world.floor - world.origin.z
    world.live_count = 0
    for i in range(mechanism.link_count):
        part, link = mechanism.parts[i], world.links[i]
        if i:
            _load_joint(world, part, link, warm)
        link.first_contact = world.live_count
        clear = link.position.z - floor
        for p in range(part.first_point, part.end_point):
            point = mechanism.points[p]
            arm = turn(link, point.at)
            depth = point.reach - clear - arm.z
            if any_lane(depth > 0.0):
                _touch_floor(world, link, point, link.position + arm, depth)
        if world.near_count:
            _touch_blocks(world, part, link)
        link.end_contact = world.live_count


@kernel
def _load_joint(world: Any, part: Part, link: Any, warm: bool) -> None:
    position, speed = world.qpos[part.position], world.qvel[part.speed]
    link.torque = link.drive + part.preload - position * part.stiffness - speed * part.damping
    under, over = part.low - position, position - part.high
    depth = maximum(under, over) * world.alive
    if not any_lane(depth > 0.0):
        link.stop_firmness = link.stop_weight = link.stop_way = link.stop_target = splat(0.0)
        return
    stop, way = part.stop, where(under > over, 1.0, -1.0)
    depth = maximum(depth, 0.0)
    hardness = impedance(stop, depth)
    firmness = where(depth > 0.0, hardness / ((1.0 - hardness) * stop.mobility), 0.0)
    target = stop.spring * hardness * depth - stop.damper * way * speed
    guess = where(link.stop_firmness > 0.0, link.stop_weight, target) if warm else target
    link.stop_way, link.stop_target, link.stop_firmness = way, target, firmness
    link.stop_weight = where(guess > 0.0, firmness, 0.0)


@kernel
def _touch_floor(world: Any, link: Any, point: Any, centre: Vec3, depth: Lanes) -> None:
    shape = world.mechanism.shapes[point.shape]
    along = Vec3(1.0, 0.0, 0.0)
    if shape.kind == CAPSULE:
        way = rolling_way(link, point.along)
        along = Vec3(way.x, way.y, 0.0)
    elif shape.kind == BOX:
        depth = where(turn(link, point.along).z >= 0.0, depth, 0.0)  # only its lower corners count
    at = Vec3(centre.x, centre.y, centre.z - shape.radius - 0.5 * (shape.surface.margin - depth))
    _add_contact(world, link, shape, point.slot, at, Vec3(0.0, 0.0, 1.0), along, Vec3(-along.y, along.x, 0.0), depth)


@routine
def _touch_blocks(world: Any, part: Part, link: Any) -> None:
    for index in range(part.first_shape, part.end_shape):
        shape = world.mechanism.shapes[index]
        for k in range(touch_blocks(world, shape, world.poses[index])):
            touch = world.touches[k]
            along, across = tangents(touch.normal)
            _add_contact(world, link, shape, shape.first_slot + k, touch.at, touch.normal, along, across, touch.depth)


@kernel
def _add_contact(
    world: Any, link: Any, shape: Shape, slot: int, at: Vec3, normal: Vec3, along: Vec3, across: Vec3, depth: Lanes
) -> None:
    contact, surface, touching = world.contacts[slot], shape.surface, depth > 0.0
    world.live[world.live_count] = slot
    world.live_count += 1
    depth, friction = where(touching, depth, 0.0), surface.friction * world.knobs.friction
    hardness = impedance(surface, depth)
    firmness = where(touching, edge_firmness(surface, friction, hardness), 0.0)
    warm = (contact.firmness if contact.seen == world.evaluation - 1 else splat(0.0)) > 0.0
    contact.seen, contact.foot, contact.firmness = world.evaluation, shape.foot, firmness
    sideways = screw(link, at, along * friction), screw(link, at, across * friction)
    lay_edges(contact, screw(link, at, normal), sideways[0], sideways[1], surface.spring * hardness * depth)
    braking = link.velocity * surface.damper
    for k in range(len(contact.edges)):
        edge = contact.edges[k]
        edge.target -= dot(edge.screw, braking)
        edge.weight = where(where(warm, edge.weight, edge.target) > 0.0, firmness, 0.0)


@routine
def place_shapes(world: Any) -> None:
    for index in range(world.mechanism.shape_count):
        shape, pose = world.mechanism.shapes[index], world.poses[index]
        link = world.links[shape.link]
        pose.centre, pose.axes[0] = link.position + turn(link, shape.centre), turn(link, shape.axes[0])
        if shape.kind == BOX:
            pose.axes[1], pose.axes[2] = turn(link, shape.axes[1]), turn(link, shape.axes[2])
