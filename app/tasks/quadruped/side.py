"""The arena seen from the side, painted without OpenGL."""

from itertools import product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from app.replay.scene import polygon
from app.tasks.quadruped.arena import Arena, rotate
from app.tasks.quadruped.camera import Lens

CORNERS = np.array(list(product((-1, 1), repeat=3)))
FACES = np.array(((0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)))
NORMALS = CORNERS[FACES].mean(axis=1)
LIGHT_FROM = (-0.2, -0.85, 0.5)
TICK = 0.1  # m between marks on the ground


def paint_side(painter: QPainter, arena: Arena, lens: Lens) -> None:
    _paint_ground(painter, arena, lens)
    boxes = arena.boxes[arena.boxes["lit"] > 0]
    boxes = boxes[np.lexsort((-boxes["centre"][:, 1], boxes["colour"][:, 3] == 1))]  # glass first, then far to near
    turns = boxes["turn"][:, None]
    corners = lens.project(boxes["centre"][:, None] + rotate(turns, CORNERS * boxes["reach"][:, None]))
    for points, normals, colour in zip(corners, rotate(turns, NORMALS), boxes["colour"], strict=True):
        for face, normal in zip(FACES, normals, strict=True):
            if normal[1] < -0.01:
                red, green, blue = colour[:3] * (0.72 + 0.27 * normal @ LIGHT_FROM)
                fill = QColor.fromRgbF(red, green, blue, colour[3])
                painter.setPen(fill.darker(125))
                painter.setBrush(fill)
                painter.drawPolygon(polygon(points[face]))


def _paint_ground(painter: QPainter, arena: Arena, lens: Lens) -> None:
    look, rect = arena.look, lens.rect
    x, _, radius = arena.target
    start, near, far = lens.project(((0, 0, 0), (x - radius, 0, 0), (x + radius, 0, 0)))
    level = start[1]
    painter.fillRect(rect, QColor.fromRgbF(*look.sky))
    painter.fillRect(QRectF(QPointF(rect.left(), level), rect.bottomRight()), QColor.fromRgbF(*look.ground))
    painter.setPen(QColor.fromRgbF(*look.grid))
    painter.drawLine(QLineF(rect.left(), level, rect.right(), level))
    spacing = TICK * lens.scale
    for tick in range(int((rect.left() - start[0]) / spacing) - 1, int((rect.right() - start[0]) / spacing) + 2):
        at = start[0] + tick * spacing
        painter.drawLine(QLineF(at, level, at, level + (5 if tick % 5 else 12)))
    painter.setPen(QPen(QColor.fromRgbF(*look.goal), 5, c=Qt.PenCapStyle.RoundCap))
    painter.drawLine(QLineF(near[0], level, far[0], level))
