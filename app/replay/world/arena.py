"""One moment of a replay, as the solids and the ground that both the 3D view and the side view draw."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from app.kit.theme import theme
from app.replay.world.solids import Colour, Mesh, Solids, boxes, rgba, turns_along
from sim.terrain.ground import Ground
from sim.terrain.pieces import Span

# Lengths here are for a robot of size 1.
TRAIL_PIECES = 125
LONGEST_PIECE = 0.08  # m: a runner leaves the far end of its trail behind
GRIDS = (0.01, 0.02, 0.1, 0.2, 1.0, 2.0)  # m between the fine lines; every fifth is bold

Target = tuple[float, float, float]  # x, y and radius, m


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


def look() -> Look:
    return DARK if theme.dark else LIGHT


@dataclass(frozen=True)
class Arena:
    robot: Solids  # these cast shadows. The trunk is the first.
    props: Solids  # boxes that do not
    ghost: Solids
    meshes: tuple[Mesh, ...]
    ground: Ground
    target: Target | None
    size: float  # how many times as large as the quadruped the robot is
    see_over: float  # m: a taller obstacle is drawn as glass
    look: Look

    @property
    def grid(self) -> float:
        return min(GRIDS, key=lambda spacing: abs(np.log(spacing / (0.1 * self.size))))

    def is_glass(self, span: Span) -> bool:
        return max(span.start_level, span.end_level) > self.see_over


def flag(target: Target, ground: Ground, size: float) -> Solids:
    x, y, _ = target
    centres = np.add((x, y, ground.height_at(x, y)), np.multiply(((0, 0, 0.18), (0.055, 0, 0.32)), size))
    sizes = np.multiply(((0.008, 0.008, 0.36), (0.11, 0.004, 0.07)), size)
    return boxes(centres, sizes, (look().grid, look().goal), 0.002 * size)


def trail(path: NDArray[np.floating], step: int, ground: Ground, size: float, paint: Colour) -> Solids:
    """The trunk's path so far, as a ribbon that lies on the ground."""
    pace = float(np.hypot(*np.diff(path[:, :2], axis=0).T).sum()) / len(path)
    stride = max(1, min(ceil(len(path) / TRAIL_PIECES), int(LONGEST_PIECE * size / (pace + 1e-9))))
    points = np.vstack((path[: step + 1 : stride][-TRAIL_PIECES:], path[min(step, len(path) - 1)])).astype(float)
    points[:, 2] = [ground.height_at(x, y) for x, y in points[:, :2].tolist()] if ground.spans else ground.floor
    moves = np.diff(points, axis=0)
    sizes = np.tile(np.multiply((0.003, 0.009, 0.002), size), (len(moves), 1))
    sizes[:, 0] += np.linalg.norm(moves, axis=1)
    ribbon = boxes(points[:-1] + moves / 2, sizes, paint, 0, turns_along(moves))
    ribbon["lit"] = 0
    return ribbon
