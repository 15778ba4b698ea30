"""Contacts between a robot's own capsules and spheres. A sphere is a capsule of no length."""

from math import nan
from typing import Any

from sim.lanes import Lanes, Mask, Vec3, any_lane, clamp, dot, kernel, maximum, routine, splat, sqrt, where
from sim.tasks.robot.fast.constraints import edge_firmness, impedance, tangents
from sim.tasks.robot.fast.geometry import screw
from sim.tasks.robot.fast.scratch import Pose
from sim.tasks.robot.fast.tables import Pair
from sim.tasks.robot.limits import MAX_SELF_ROWS

PARALLEL = 1e-7  # the squared sine of an angle that single precision cannot tell from 0


@routine
def touch_self(world: Any) -> None:
    mechanism = world.mechanism
    world.row_counts = splat(0.0)
    for index in range(mechanism.pair_count):
        pair = mechanism.pairs[index]
        one, other = world.poses[pair.first], world.poses[pair.second]
        apart = other.centre - one.centre
        near = (dot(apart, apart) < pair.bound) & (world.alive > 0.0)
        if not any_lane(near):
            continue
        first, second = mechanism.shapes[pair.first], mechanism.shapes[pair.second]
        start, end = _nearest_points(one, first.half.x, other, second.half.x)
        square, reach = dot(end - start, end - start), first.radius + second.radius + pair.surface.margin
        touching = near & (square < reach * reach)
        if any_lane(touching):
            distance = sqrt(square)
            normal = where(square > 1e-16, (end - start) * (1.0 / distance), Vec3(1.0, 0.0, 0.0))
            at = start + normal * (0.5 * (distance + first.radius - second.radius))
            _add_rows(world, pair, touching, at, normal, maximum(reach - distance, 0.0))


@kernel
def _nearest_points(one: Pose, first: Lanes, other: Pose, second: Lanes) -> tuple[Vec3, Vec3]:
    """On two segments with these half lengths. Parallel ones meet at the middle of their overlap."""
    a, b, apart = one.axes[0], other.axes[0], other.centre - one.centre
    cosine, on_a, on_b = dot(a, b), dot(a, apart), dot(b, apart)
    normal = a - b * cosine
    sine_squared = dot(normal, normal)
    overlap = 0.5 * (clamp(on_a - second, -first, first) + clamp(on_a + second, -first, first))
    s = clamp(where(sine_squared > PARALLEL, dot(normal, apart) / sine_squared, overlap), -first, first)
    t = clamp(s * cosine - on_b, -second, second)
    s = clamp(t * cosine + on_a, -first, first)
    return one.centre + a * s, other.centre + b * t


@routine
def _add_rows(world: Any, pair: Pair, touching: Mask, at: Vec3, normal: Vec3, depth: Lanes) -> None:
    mechanism, surface = world.mechanism, pair.surface
    friction, hardness = surface.friction * world.knobs.friction, impedance(surface, depth)
    firmness = edge_firmness(surface, friction, hardness) * (4 // surface.edges)
    along, across = tangents(normal)
    for edge in range(surface.edges):
        way = normal + (along if edge < 2 else across) * (friction if edge % 2 else -friction)
        line, speed = screw(world.links[0], at, way), splat(0.0)
        for i in range(1, mechanism.link_count):
            world.levers[i] = splat(0.0)
        one, other = mechanism.shapes[pair.first].link, mechanism.shapes[pair.second].link
        while one != other:  # up to the link that carries both
            i = max(one, other)
            world.levers[i] = dot(world.links[i].axis, line) * (1.0 if i == other else -1.0)
            speed += world.levers[i] * world.qvel[mechanism.parts[i].speed]
            parent = mechanism.parts[i].parent
            one, other = (one, parent) if i == other else (parent, other)
        _pack_row(world, touching, surface.spring * hardness * depth - surface.damper * speed, firmness)


@kernel
def _pack_row(world: Any, touching: Mask, target: Lanes, firmness: Lanes) -> None:
    """A lane that has no room left for it diverges."""
    links = world.mechanism.link_count
    for r in range(min(world.row_count + 1, MAX_SELF_ROWS)):
        here, row = touching & (world.row_counts == r), world.self_rows[r]
        if not any_lane(here):
            continue
        if r == world.row_count:
            world.row_count += 1
            row.target = row.firmness = row.weight = splat(0.0)
            for i in range(1, links):
                row.levers[i] = splat(0.0)
        row.target, row.firmness = where(here, target, row.target), where(here, firmness, row.firmness)
        row.weight = where(here & (target > 0.0), firmness, row.weight)
        for i in range(1, links):
            row.levers[i] = where(here, world.levers[i], row.levers[i])
    world.row_counts += where(touching, 1.0, 0.0)
    world.qvel[0] = where(world.row_counts > MAX_SELF_ROWS, nan, world.qvel[0])
