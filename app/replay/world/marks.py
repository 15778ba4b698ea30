"""What is painted over either view: contacts, ground sensors and distances."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from app.kit.theme import theme
from app.replay.scene import faded, polygon
from app.replay.world.arena import Arena
from app.replay.world.camera import Lens
from app.replay.world.solids import rotate

Points = NDArray[np.floating]  # (n, 3), m
RING = np.array([(np.cos(angle), np.sin(angle), 0) for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False)])
MILESTONES = 6  # to each side of the robot


def paint_contacts(painter: QPainter, lens: Lens, points: Points, size: float) -> None:
    painter.setPen(QPen(QColor("white"), 1))
    painter.setBrush(QColor(theme.colours.bad))
    radius = min(max(0.006 * size * lens.scale, 2), 5)
    for x, y in lens.project(points[lens.sees(points)]):
        painter.drawEllipse(QPointF(x, y), radius, radius)


def paint_sightings(painter: QPainter, lens: Lens, arena: Arena, places: Points) -> None:
    """A ring where each ground sensor looks, with a stalk as tall as the ground there is above or below the robot's."""
    ground, ink = arena.ground, theme.colours.accent
    below = ground.height_at(*arena.robot[0]["centre"][:2].tolist())
    for x, y in places[:, :2].tolist():
        if lens.sees(spot := (x, y, ground.height_at(x, y))):
            painter.setPen(QPen(QColor(ink), 1.5, Qt.PenStyle.DotLine))
            painter.drawLine(QLineF(*lens.project((spot, (x, y, below))).ravel()))
            painter.setPen(QPen(QColor(ink), 2))
            painter.setBrush(faded(ink, 0.25))
            painter.drawPolygon(polygon(lens.project(spot + RING * 0.016 * arena.size)))


def paint_milestones(painter: QPainter, lens: Lens, arena: Arena, flat: bool) -> None:
    """The distance from the start, at bold lines of the grid. It shows how fast a runner goes."""
    spacing, (x, y, _) = 5 * arena.grid, arena.robot[0]["centre"].tolist()
    spacing *= 1 if spacing * lens.scale > 60 else 5
    side = y if flat else y + np.sign(lens.eye[1] - y) * 0.35 * arena.size
    for mark in (round(x / spacing) + np.arange(-MILESTONES, MILESTONES + 1)) * spacing:
        if lens.sees(spot := (mark, side, min(arena.ground.height_at(mark, side), 0))):
            painter.setPen(faded(theme.colours.muted, 1 - abs(mark - x) / spacing / (MILESTONES + 1)))
            at = QPointF(*lens.project(spot)) + QPointF(4, painter.fontMetrics().height())
            painter.drawText(at, f"{mark:z,g} m".replace("-", "−"))


def ahead_of(centre: Points, turn: NDArray[np.floating], distances: Sequence[float]) -> Points:
    """Places along the way that a body faces."""
    if not distances:
        return np.zeros((0, 3))
    facing = rotate(turn, (1, 0, 0)) * (1, 1, 0)
    return centre + np.outer(distances, facing / max(float(np.linalg.norm(facing)), 1e-6))
