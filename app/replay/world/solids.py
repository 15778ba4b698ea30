"""The shapes that robots are drawn with."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtGui import QColor

# As in instance.glsl. A round solid is an ellipsoid whose halves are drawn apart along z: so is a sphere, a capsule
# and, with flat enough ends, a cylinder.
SOLID = np.dtype(
    [
        ("centre", "3f4"),
        ("lit", "f4"),  # 0 for a flat marking
        ("turn", "4f4"),  # a quaternion, w first
        ("reach", "3f4"),  # half its size along each of its own axes
        ("bevel", "f4"),  # the radius of a box's edges, or the depth of a round solid's ends
        ("colour", "4f4"),
        ("shape", "i4"),
    ]
)
BOX, ROUND, MESH = range(3)  # shapes. The nth mesh is MESH + n, and casts the shadow of the box around it.
UPRIGHT = (1.0, 0.0, 0.0, 0.0)
BEVEL = 0.16  # of a robot's box's least reach

Solids = NDArray[np.void]
Colour = tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class Mesh:
    corners: NDArray[np.float32]  # three rows for each face: a place, and the face's normal

    @classmethod
    def of(cls, triangles: NDArray[np.floating]) -> Self:
        """From (faces, 3, 3), anticlockwise from outside."""
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30
        return cls(np.hstack((triangles.reshape(-1, 3), normals.repeat(3, axis=0)), dtype="f4"))


def rgba(colour: str) -> Colour:
    """From "#rrggbb" or "#aarrggbb"."""
    known = QColor(colour)
    return known.redF(), known.greenF(), known.blueF(), known.alphaF()


def rotate(turn: NDArray[np.floating], vectors: ArrayLike) -> NDArray[np.float64]:
    """Turn vectors (..., 3) by quaternions (..., 4), w first."""
    axis, vectors = turn[..., 1:], np.asarray(vectors, float)
    return vectors + 2 * np.cross(axis, np.cross(axis, vectors) + turn[..., :1] * vectors)


def compose(outer: NDArray[np.floating], inner: NDArray[np.floating]) -> NDArray[np.float64]:
    """The quaternions (n, 4) that turn as `inner` and then `outer` do."""
    (w1, v1), (w2, v2) = np.hsplit(outer, [1]), np.hsplit(inner, [1])
    return np.hstack((w1 * w2 - (v1 * v2).sum(axis=1, keepdims=True), w1 * v2 + w2 * v1 + np.cross(v1, v2)))


def boxes(centres: ArrayLike, sizes: ArrayLike, colours: ArrayLike, bevel: float, turns: ArrayLike = UPRIGHT) -> Solids:
    made = np.zeros(len(np.asarray(centres)), SOLID)
    made["centre"], made["turn"], made["colour"], made["bevel"], made["lit"] = centres, turns, colours, bevel, 1
    made["reach"] = np.divide(sizes, 2)
    return made


def turns_along(moves: NDArray[np.float64]) -> NDArray[np.float64]:
    """The quaternions that point x along each of (n, 3) vectors, and keep y level."""
    x, y, z = moves.T
    heading, dive = np.arctan2(y, x) / 2, -np.arctan2(z, np.hypot(x, y)) / 2
    ahead, aside, level, down = np.cos(heading), np.sin(heading), np.cos(dive), np.sin(dive)
    return np.column_stack((ahead * level, -aside * down, ahead * down, aside * level))
