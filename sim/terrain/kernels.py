"""The ground on lanes. Each lane has an obstacle of its own, and its knobs size and place it at every step."""

from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engines.compiled.simulator import FaultKnobs
from sim.lanes import Lanes, Mask, Record, Row, Vec2, dot, kernel, largest, maximum, sqrt, where
from sim.terrain.ground import RAMP_THICKNESS, Profile
from sim.terrain.pieces import MAX_SPANS


class TerrainKnobs(FaultKnobs):
    wall_height: Lanes
    wall_position: Lanes
    obstacle_length: Lanes
    obstacle: Lanes


class Solid(Record):
    middle: Lanes
    half_run: Lanes
    start_level: Lanes
    end_level: Lanes


class Terrain(Record):
    """A `Profile`."""

    count: Lanes
    floor: Lanes
    near: Lanes
    far: Lanes
    half_width: Lanes
    solids: Annotated[Row[Solid], MAX_SPANS]


@lru_cache(maxsize=256)
def as_record(profile: Profile) -> NDArray[np.void]:
    record = np.zeros((), Terrain.dtype())
    for name in ("floor", "near", "far", "half_width"):
        record[name] = getattr(profile, name)
    record["count"] = len(profile.spans)
    for index, (start, end, first, last) in enumerate(profile.spans):
        record["solids"][index] = (start + end) / 2, (end - start) / 2, first, last
    return record


class Top(NamedTuple):
    """A solid's top as the knobs have it, m."""

    present: Mask
    middle: Lanes
    half_run: Lanes
    start_height: Lanes
    end_height: Lanes


class Block(NamedTuple):
    """A box seen from the side, where a Vec2 is (x, z)."""

    centre: Vec2
    along: Vec2  # a unit vector on its top, toward +x
    half_length: Lanes
    half_height: Lanes


@kernel
def solid_count(terrain: Terrain) -> int:
    return largest(terrain.count)


@kernel
def floor_height(terrain: Terrain, knobs: TerrainKnobs) -> Lanes:
    return terrain.floor * knobs.wall_height


@kernel
def placed(knobs: TerrainKnobs, offset: Lanes) -> Lanes:
    return knobs.wall_position + offset * knobs.obstacle_length


@kernel
def top_of(terrain: Terrain, knobs: TerrainKnobs, index: int) -> Top:
    solid, size = terrain.solids[index], knobs.wall_height
    return Top(
        (terrain.count > index) & (size > 0.0),
        placed(knobs, solid.middle),
        solid.half_run * knobs.obstacle_length,
        solid.start_level * size,
        solid.end_level * size,
    )


@kernel
def block_under(top: Top, floor: Lanes) -> Block:
    half_rise, height = 0.5 * (top.end_height - top.start_height), 0.5 * (top.end_height + top.start_height)
    level, slant = half_rise == 0.0, Vec2(top.half_run, half_rise)
    half_length = where(level, top.half_run, sqrt(dot(slant, slant)))
    along = where(level, Vec2(1.0, 0.0), slant * (1.0 / half_length))
    half_height = where(level, 0.5 * (height - floor), RAMP_THICKNESS * top.half_run)
    return Block(Vec2(top.middle, height) + Vec2(along.y, -along.x) * half_height, along, half_length, half_height)


@kernel
def height_at(terrain: Terrain, knobs: TerrainKnobs, x: Lanes, y: Lanes) -> Lanes:
    height = floor_height(terrain, knobs)
    for index in range(solid_count(terrain)):
        top = top_of(terrain, knobs, index)
        offset = (x - top.middle) / top.half_run
        over = top.present & (abs(offset) <= 1.0) & (abs(y) < terrain.half_width)
        here = top.start_height + (top.end_height - top.start_height) * (0.5 + 0.5 * offset)
        height = where(over, maximum(height, here), height)
    return height
