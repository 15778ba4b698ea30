"""The arena seen from the side, painted without OpenGL."""

from itertools import product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from app.replay.scene import polygon
from app.replay.world.arena import Arena
from app.replay.world.camera import Lens
from app.replay.world.solids import BOX, MESH, ROUND, Mesh, rotate

CORNERS = np.array(list(product((-1, 1), repeat=3)))
FACES = np.array(((0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)))
NORMALS = CORNERS[FACES].mean(axis=1)
LIGHT_FROM = (-0.2, -0.85, 0.5)
RIM = np.array([(np.cos(angle), 0, np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 36, endpoint=False)])


def paint_side(painter: QPainter, arena: Arena, lens: Lens) -> None:
    _paint_ground(painter, arena, lens)
    solids = np.concatenate((arena.robot, arena.props[arena.props["lit"] > 0]))
    for group in (arena.ghost, solids):
        for solid in group[np.argsort(-group["centre"][:, 1], kind="stable")]:  # far to near
            if solid["shape"] == BOX:
                _paint_box(painter, lens, solid)
            else:
                _paint_outline(painter, lens, solid, arena.meshes)


def _paint_box(painter: QPainter, lens: Lens, box: np.void) -> None:
    points, normals = np.split(rotate(box["turn"], np.vstack((CORNERS * box["reach"], NORMALS))), [len(CORNERS)])
    points = lens.project(box["centre"] + points)
    for face, normal in zip(FACES, normals, strict=True):
        if normal[1] < -0.01:
            _fill(painter, points[face], box["colour"], 0.72 + 0.27 * normal @ LIGHT_FROM)


def _paint_outline(painter: QPainter, lens: Lens, solid: np.void, meshes: tuple[Mesh, ...]) -> None:
    """It is made of the solid's furthest point in each direction."""
    axes, radii = rotate(solid["turn"], np.eye(3)), np.array((*solid["reach"][:2], solid["bevel"]))
    if solid["shape"] == ROUND:
        stretched = RIM @ axes.T * radii
        points = stretched / np.linalg.norm(stretched, axis=1, keepdims=True) * radii
        points[:, 2] += np.sign(stretched[:, 2]) * (solid["reach"][2] - radii[2])
    else:
        corners = meshes[solid["shape"] - MESH].corners[:, :3]
        points = corners[np.argmax((RIM @ axes.T).astype("f4") @ corners.T, axis=1)]
    _fill(painter, lens.project(solid["centre"] + points @ axes), solid["colour"], 0.95)


def _fill(painter: QPainter, points: np.ndarray, colour: np.ndarray, light: float) -> None:
    red, green, blue = colour[:3] * light
    fill = QColor.fromRgbF(red, green, blue, colour[3])
    painter.setPen(fill.darker(125))
    painter.setBrush(fill)
    painter.drawPolygon(polygon(points))


def _paint_ground(painter: QPainter, arena: Arena, lens: Lens) -> None:
    look, rect, ground = arena.look, lens.rect, arena.ground
    sky, earth, lines, wall = (QColor.fromRgbF(*colour) for colour in (look.sky, look.ground, look.grid, look.wall))

    def at(x: float, z: float) -> QPointF:
        return QPointF(*lens.project((x, lens.eye[1] + lens.distance, z)))

    def outline(start: float, end: float, first: float, last: float, base: float) -> QPainterPath:
        path = QPainterPath()
        path.addPolygon([at(start, base), at(start, first), at(end, last), at(end, base), at(start, base)])
        return path

    left, right = lens.eye[0] + np.array((-0.55, 0.55)) * rect.width() / lens.scale
    deep = min(ground.floor, lens.eye[2]) - rect.height() / lens.scale
    land, obstacle = outline(left, right, ground.floor, ground.floor, deep), QPainterPath()
    for span in ground.spans:
        if max(span.start_level, span.end_level) > 0:
            obstacle |= outline(*span, 0)
        else:
            land |= outline(*span, deep)
    painter.fillRect(rect, sky)
    if ground.floor:
        hole = QColor(wall)
        hole.setAlphaF(0.3)
        painter.fillRect(QRectF(at(ground.near, 0), at(ground.far, ground.floor)), hole)
    for path, fill, edge in ((land, earth, lines), (obstacle, wall, wall.darker(125))):
        painter.setPen(edge)
        painter.setBrush(fill)
        painter.drawPath(path)
    painter.setPen(lines)
    for tick in range(int(left / arena.grid), int(right / arena.grid) + 1):
        top = at(x := tick * arena.grid, min(ground.height_at(x), 0))
        painter.drawLine(QLineF(top, top + QPointF(0, 5 if tick % 5 else 12)))
    if arena.target:
        x, y, radius = arena.target
        painter.setPen(QPen(QColor.fromRgbF(*look.goal), 5, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(QLineF(*(at(x + side, ground.height_at(x, y)) for side in (-radius, radius))))
