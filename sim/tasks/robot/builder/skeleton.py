"""Where a built robot's hips and segments lie as it stands. Lengths are in metres, from the trunk's centre."""

from dataclasses import dataclass
from math import cos, pi, sin, sqrt

import numpy as np
from numpy.typing import NDArray

from sim.tasks.robot.builder.body import Body

Vector = NDArray[np.float64]
UP, FORWARD, LEFT = np.eye(3)[[2, 0, 1]]
LEAN = 0.2  # rad from upright, of a sprawled leg's last segment
SPREAD = 0.85  # the share of the trunk's length that the hips are spread over
ROW_NAMES = {1: ("",), 2: ("front", "rear"), 3: ("front", "middle", "rear")}


@dataclass(frozen=True)
class Leg:
    name: str
    hip: Vector
    segments: list[Vector]  # each from its own joint to the next
    swing: Vector  # the joints' axes. A positive angle moves either side's foot alike: forward,
    lift: Vector  # outward,
    knee: Vector  # and in or back.


def trunk_reach(body: Body) -> Vector:
    """Half the trunk's length, width and height."""
    length, width, height = body.trunk_length, body.trunk_width, body.trunk_height
    if body.trunk == "sphere":
        width = height = length
    elif body.trunk == "capsule":
        length, height = (max(length, width), width) if length >= height else (width, max(height, width))
    return np.array((length, width, height)) / 2


def legs_of(body: Body) -> list[Leg]:
    """From front to back, left before right."""
    rows = body.legs // 2
    places = np.linspace(1, -1, rows).tolist() if rows > 1 else [0.0]
    names = ROW_NAMES.get(rows, [f"row {number}" for number in range(1, rows + 1)])
    make = _sprawled if body.stance == "sprawled" else _upright
    return [
        make(body, f"{name} {side}".strip(), place, sign)
        for name, place in zip(names, places, strict=True)
        for side, sign in (("left", 1), ("right", -1))
    ]


def _hip(body: Body, place: float, sign: int) -> Vector:
    """On the trunk's side, `place` of the way from its middle to its front."""
    length, width, height = trunk_reach(body)
    x, upright = place * SPREAD * length, body.stance == "upright"
    if body.trunk == "box":
        return np.array((x, sign * max(width - body.leg_radius * upright, width / 2), -height * upright))
    beyond = max(abs(x) - (length - width), 0)  # into the rounded end
    return np.array((x, sign * sqrt(width**2 - beyond**2), (width - height) * upright))


def _sprawled(body: Body, name: str, place: float, sign: int) -> Leg:
    heading = place * body.splay
    outward = sin(heading) * FORWARD + sign * cos(heading) * LEFT
    first, count = LEAN + abs(body.bend) * 0.8 * pi, len(body.segments)
    leans = np.linspace(first, LEAN, count).tolist() if count > 1 else [(first + LEAN) / 2]
    segments = [size * (sin(lean) * outward - cos(lean) * UP) for size, lean in zip(body.segments, leans, strict=True)]
    level = np.cross(outward, UP).astype(float)
    return Leg(name, _hip(body, place, sign), segments, -sign * UP, level, -level)


def _upright(body: Body, name: str, place: float, sign: int) -> Leg:
    """A zigzag, turned so that the foot is under the hip."""
    sizes = np.array(body.segments)
    leans = body.bend * 1.2 * (-1) ** np.arange(len(sizes))
    leans -= np.arctan2(sizes @ np.sin(leans), sizes @ np.cos(leans))
    segments = [size * (sin(lean) * FORWARD - cos(lean) * UP) for size, lean in zip(sizes, leans, strict=True)]
    return Leg(name, _hip(body, place, sign), segments, -LEFT, sign * FORWARD, LEFT)
