"""One moment of a replay, as the list of boxes that both the 3D view and the side view draw."""

from dataclasses import dataclass
from math import ceil, cos, sin

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtGui import QColor

from app.kit.theme import theme
from app.replay.scene import Shot, frame_at
from sim.tasks.quadruped.body import (
    BODY_COUNT,
    EAR_SIZE,
    TARGET_DISTANCE,
    TARGET_RADIUS,
    Body,
)
from sim.tasks.quadruped.task import WallTask

# As in common.glsl, which also expects the robot's bodies first and then the wall.
BOX = np.dtype(
    [("centre", "3f4"), ("lit", "f4"), ("turn", "4f4"), ("reach", "3f4"), ("bevel", "f4"), ("colour", "4f4")]
)
MAX_BOXES = 240
CASTERS = BODY_COUNT + 1  # the boxes that cast shadows
TRAIL_PIECES = 125
SEE_OVER = 0.25  # m: a taller wall is drawn as glass
UPRIGHT = (1.0, 0.0, 0.0, 0.0)

Colour = tuple[float, float, float, float]


def rgba(colour: str) -> Colour:
    """From "#rrggbb" or "#aarrggbb"."""
    known = QColor(colour)
    return known.redF(), known.greenF(), known.blueF(), known.alphaF()


@dataclass(frozen=True)
class Look:
    sky: Colour
    ground: Colour
    grid: Colour
    goal: Colour
    wall: Colour
    limb: Colour
    ghost: Colour


LIGHT = Look(*map(rgba, ("#f6f8fc", "#e6ebf2", "#b4bfd0", "#12a572", "#f5ac62", "#dfe5ee", "#4c8391a8")))
DARK = Look(*map(rgba, ("#171b23", "#343d4e", "#5b6880", "#46c596", "#d9904a", "#d5dbe6", "#38c9d6ee")))


@dataclass(frozen=True)
class Arena:
    boxes: NDArray[np.void]  # those that can be seen through come last
    target: tuple[float, float, float]  # x, y and radius, m
    look: Look


def rotate(turn: NDArray[np.floating], vectors: ArrayLike) -> NDArray[np.float64]:
    """Turn vectors (..., 3) by quaternions (..., 4), w first."""
    axis, vectors = turn[..., 1:], np.asarray(vectors, float)
    return vectors + 2 * np.cross(axis, np.cross(axis, vectors) + turn[..., :1] * vectors)


def build(shot: Shot, step: int) -> Arena:
    task, look = shot.task, DARK if theme.dark else LIGHT
    assert isinstance(task, WallTask)
    body, frame = task.body, frame_at(shot.replay, step)
    knobs, paint = frame["knobs"], rgba(shot.colour)
    target = TARGET_DISTANCE * cos(knobs["bearing"]), TARGET_DISTANCE * sin(knobs["bearing"])
    robot = _robot(body, frame, [paint, *[look.limb, paint] * 4])
    height = knobs["wall_height"]
    wall = _boxes([(knobs["wall_position"], 0, height / 2)], (0.05, 5.0, height), look.wall, 0.004)
    glass = wall.copy()
    if not 0 < height <= SEE_OVER:  # in its own place it only casts its shadow
        wall["lit"], glass["colour"][:, 3] = -1, 0.55
    parts = [robot, wall, _face(body, robot[0], paint), _flag(target, look), _trail(shot, step, paint)]
    if shot.ghost:
        ghost = _robot(body, frame_at(shot.ghost, step), look.ghost)
        ghost["reach"] -= 0.001  # hidden inside the robot until the two part
        parts.append(ghost)
    if height > SEE_OVER:
        parts.append(glass)
    return Arena(np.concatenate(parts), (*target, TARGET_RADIUS), look)


def _boxes(
    centres: ArrayLike, sizes: ArrayLike, colours: ArrayLike, bevel: float, turns: ArrayLike = UPRIGHT
) -> NDArray[np.void]:
    boxes = np.ones(len(np.asarray(centres)), BOX)
    boxes["centre"], boxes["turn"], boxes["colour"], boxes["bevel"] = centres, turns, colours, bevel
    boxes["reach"] = np.divide(sizes, 2)
    return boxes


def _robot(body: Body, frame: np.void, colours: ArrayLike) -> NDArray[np.void]:
    bodies = frame["bodies"]
    boxes = _boxes(bodies["position"], body.sizes, colours, 0, bodies["orientation"])
    boxes["bevel"] = 0.16 * boxes["reach"].min(axis=1)
    return boxes


def _face(body: Body, head: np.void, paint: Colour) -> NDArray[np.void]:
    """A visor and eyes, which show which way is forward, and the ears of the body that has them."""
    edge = body.head_size
    parts = [
        ((0.37 * edge, 0, 0.16 * edge), (0.28 * edge, 1.02 * edge, 0.26 * edge), rgba("#1b2230")),
        *(
            ((0.5 * edge, y * edge, 0.16 * edge), (0.04 * edge, 0.16 * edge, 0.12 * edge), rgba("#ffffff"))
            for y in (-0.2, 0.2)
        ),
        *(((0, y, 0), (EAR_SIZE,) * 3, paint) for y in body.ears),
    ]
    offsets, sizes, colours = zip(*parts, strict=True)
    return _boxes(head["centre"] + rotate(head["turn"], offsets), sizes, colours, 0.015 * edge, head["turn"])


def _flag(target: tuple[float, float], look: Look) -> NDArray[np.void]:
    centres = np.add((*target, 0), ((0, 0, 0.18), (0.055, 0, 0.32)))
    return _boxes(centres, ((0.008, 0.008, 0.36), (0.11, 0.004, 0.07)), (look.grid, look.goal), 0.002)


def _trail(shot: Shot, step: int, paint: Colour) -> NDArray[np.void]:
    """The head's path so far, as a ribbon on the ground."""
    path = shot.replay.frames["bodies"]["position"][: step + 1, 0, :2]
    path = np.vstack((path[:: ceil((shot.replay.steps + 1) / TRAIL_PIECES)], path[-1]))
    moves = np.diff(path, axis=0)
    centres, sizes, turns = np.zeros((len(moves), 3)), np.full((len(moves), 3), 0.001), np.zeros((len(moves), 4))
    centres[:, :2] = path[:-1] + moves / 2
    sizes[:, 0], sizes[:, 1] = np.hypot(*moves.T) + 0.003, 0.009
    heading = np.arctan2(moves[:, 1], moves[:, 0])
    turns[:, 0], turns[:, 3] = np.cos(heading / 2), np.sin(heading / 2)
    ribbon = _boxes(centres, sizes, paint, 0, turns)
    ribbon["lit"] = 0
    return ribbon
