"""The lander and its world, as LunarLander-v3 defines them. The fast engine and the views are built from this.

Lengths are in Box2D's metres, y is up, and angles are anticlockwise. A pose is (x, y, angle) of a body's own origin.
Bodies are numbered hull, right leg, left leg, as seen on screen: that is the order of Gymnasium's two leg flags.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

PIXEL = 1 / 30  # m: Gymnasium gives its sizes in pixels
WIDTH = 600 * PIXEL  # an episode ends when the hull leaves 0 to WIDTH
HEIGHT = 400 * PIXEL
START = (WIDTH / 2, HEIGHT)

TERRAIN_POINTS = 11  # evenly spaced from 0 to WIDTH
PAD_LEVEL = HEIGHT / 4  # before the terrain is smoothed; the observation's height is measured from here
PAD_HEIGHT = 0.99 * PAD_LEVEL  # where the pad's surface really is
PAD_EDGES = (8.0, 12.0)  # x of the two flags

HULL = tuple((x * PIXEL, y * PIXEL) for x, y in ((17, -10), (17, 0), (14, 17), (-14, 17), (-17, 0), (-17, -10)))
LEG = tuple((x * PIXEL, y * PIXEL) for x, y in ((-2, -8), (2, -8), (2, 8), (-2, 8)))
OUTLINES = (HULL, LEG, LEG)  # anticlockwise
LEG_AWAY = 20 * PIXEL  # each leg pivots about the hull's origin, which is this far inward of the leg's centre
LEG_DOWN = 18 * PIXEL  # and this far above it

ACTIONS = ("do nothing", "left thruster", "main thruster", "right thruster")
OBSERVATIONS = ("x", "y", "x velocity", "y velocity", "angle", "spin", "right leg contact", "left leg contact")


@dataclass(frozen=True)
class Nozzle:
    """Where a thruster's flame is drawn, in the hull's frame."""

    name: str
    action: int
    position: tuple[float, float]
    direction: tuple[float, float]  # of the exhaust


# The names are Gymnasium's: the "left" thruster pushes the lander left, so its nozzle is on the right.
NOZZLES = (
    Nozzle("left", 1, (14.5 * PIXEL, 14 * PIXEL), (1, 0)),
    Nozzle("main", 2, (0, -10 * PIXEL), (0, -1)),
    Nozzle("right", 3, (-14.5 * PIXEL, 14 * PIXEL), (-1, 0)),
)


def place(points: ArrayLike, pose: ArrayLike) -> NDArray[np.float64]:
    """Where points (n, 2) of a body lie in the world when it has this pose."""
    x, y, angle = np.asarray(pose, float)
    return np.asarray(points) @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) + (x, y)
