"""The lander's picture. The painter works in the world's metres, with y up."""

from dataclasses import dataclass
from itertools import pairwise
from math import degrees

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen, QRadialGradient, QTransform

from app.kit.theme import theme
from app.replay.caption import paint_legend
from app.replay.scene import Scene, Shot, faded, frame_at, number, polygon
from sim.results import Replay
from sim.task import Task
from sim.tasks.lander import craft
from sim.tasks.lander.task import STATES
from sim.tasks.lander.terrain import terrain

FLOOR, CEILING = -0.4, 15.4  # m: the heights in view, unless the lander climbs higher
HEADROOM = 1.3  # m kept in view above it
FAR = 500.0  # m: beyond any view
FLAME_LENGTHS = {"left": 0.9, "main": 1.7, "right": 0.9}  # m, at full power
AFTERGLOW = 3  # steps: a thruster that flickers faster than the screen still shows
MOST_PATH_POINTS = 500
STARS = np.random.default_rng(0).random((90, 3))  # across, down, brightness


@dataclass(frozen=True)
class Palette:
    zenith: str
    horizon: str
    hills: str
    ground: str
    depths: str
    crest: str
    metal: str
    states: tuple[str, ...]  # the path's colour in each of STATES


LIGHT = Palette(
    "#d3e2f7",
    "#fbfcfe",
    "#e0e6f0",
    "#c2cad8",
    "#a3aec1",
    "#7c889d",
    "#454f62",
    ("#d55e00", "#e0a400", "#3a9bdc", "#009e73"),
)
DARK = Palette(
    "#090d18",
    "#202b45",
    "#28324b",
    "#4a5468",
    "#2c3341",
    "#929db3",
    "#c3cbda",
    ("#f0692e", "#f0d442", "#56b4e9", "#1fbf92"),
)


class LanderScene(Scene):
    caption_edge = Qt.AlignmentFlag.AlignBottom
    hint = "Scroll to zoom"

    def __init__(self) -> None:
        self.magnification = 1.0

    def zoom(self, factor: float) -> None:
        self.magnification = min(max(self.magnification * factor, 1), 6)

    def reset_camera(self) -> None:
        self.magnification = 1.0

    def score(self, task: Task, replay: Replay) -> str:
        reward = f"reward {number(replay.extras['reward'])}"
        same = np.isclose(replay.fitness, replay.extras["reward"])
        return reward if same else f"{super().score(task, replay)} · {reward}"

    def paint(self, painter: QPainter, rect: QRectF, shot: Shot, step: int, draft: bool) -> None:
        look = DARK if theme.dark else LIGHT
        _paint_sky(painter, rect, look)
        painter.save()
        painter.setTransform(self.world_to_view(rect, shot.replay, step), True)
        _paint_ground(painter, shot.replay, look)
        if shot.ghost:
            _paint_ghost(painter, shot.ghost, step, look)
        _paint_path(painter, shot.replay, step, look)
        _paint_craft(painter, shot, step, look)
        painter.restore()
        paint_legend(painter, rect, dict(zip(STATES, look.states, strict=True)))

    def world_to_view(self, rect: QRectF, replay: Replay, step: int) -> QTransform:
        """The whole world fits. Zooming closes in on the lander."""
        x, y, _ = frame_at(replay, step)["poses"][0].tolist()
        height = max(CEILING, y + HEADROOM) - FLOOR
        scale = min(rect.width() / (craft.WIDTH + 1), rect.height() / height)
        whole = np.array((craft.WIDTH / 2, FLOOR + rect.height() / scale / 2))
        centre = (x, y) + (whole - (x, y)) / self.magnification**2
        scale *= self.magnification
        return QTransform(
            scale, 0, 0, -scale, rect.center().x() - scale * centre[0], rect.center().y() + scale * centre[1]
        )


def _pen(colour: str | QColor, pixels: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    pen = QPen(QColor(colour), pixels, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.BevelJoin)
    pen.setCosmetic(True)
    return pen


def _gradient(start: QPointF, end: QPointF, *colours: str | QColor) -> QLinearGradient:
    gradient = QLinearGradient(start, end)
    for at, colour in zip(np.linspace(0, 1, len(colours)), colours, strict=True):
        gradient.setColorAt(at, QColor(colour))
    return gradient


def _fill(painter: QPainter, points: object, brush: QColor | QLinearGradient) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(brush)
    painter.drawPolygon(polygon(np.asarray(points)))


def _paint_sky(painter: QPainter, rect: QRectF, look: Palette) -> None:
    painter.fillRect(rect, _gradient(rect.topLeft(), rect.bottomLeft(), look.zenith, look.horizon))
    if theme.dark:
        for across, down, brightness in STARS.tolist():
            star = QRectF(rect.left() + across * rect.width(), rect.top() + 0.7 * down * rect.height(), 1.5, 1.5)
            painter.fillRect(star, faded("white", 0.8 * brightness * (1 - down)))


def _paint_ground(painter: QPainter, replay: Replay, look: Palette) -> None:
    along = np.arange(-60.0, 81, 2.5)
    hills = np.column_stack((along, 5.2 + 0.9 * np.sin(0.45 * along + 1) + 0.55 * np.sin(1.3 * along)))
    _fill(painter, [(-FAR, -FAR), (-FAR, 5), *hills, (FAR, 5), (FAR, -FAR)], QColor(look.hills))
    ground = terrain(replay.case)
    skyline = [(-FAR, ground[0, 1]), *ground, (FAR, ground[-1, 1])]
    rock = _gradient(QPointF(0, 5), QPointF(0, 0), look.ground, look.depths)
    _fill(painter, [(-FAR, -FAR), *skyline, (FAR, -FAR)], rock)
    painter.setPen(_pen(look.crest, 2))
    painter.drawPolyline(polygon(ground))
    painter.setPen(_pen(faded(look.crest, 0.6), 1, Qt.PenStyle.DashLine))
    for x, y in ground[[0, -1]]:  # the bounds
        painter.drawLine(QLineF(x, y, x, 4 * CEILING))
    left, right = craft.PAD_EDGES
    painter.fillRect(QRectF(left, craft.PAD_HEIGHT - 0.16, right - left, 0.16), QColor(look.metal))
    for x in craft.PAD_EDGES:
        top = craft.PAD_HEIGHT + 1.6
        _fill(painter, ((x, top), (x + 0.8, top - 0.25), (x, top - 0.5)), QColor(theme.colours.good))
        painter.setPen(_pen(look.metal, 1.5))
        painter.drawLine(QLineF(x, craft.PAD_HEIGHT, x, top))


def _stride(replay: Replay) -> int:
    return replay.steps // MOST_PATH_POINTS + 1


def _paint_path(painter: QPainter, replay: Replay, step: int, look: Palette) -> None:
    """Bold up to the playhead and faint beyond it, so that a slider's effect shows at once."""
    step = min(step, replay.steps)
    shown = np.union1d(np.arange(0, replay.steps, _stride(replay)), (step, replay.steps))
    points, states = replay.frames["poses"][shown, 0, :2], replay.frames["state"][shown].astype(int)
    playhead = int(np.searchsorted(shown, step))
    breaks = sorted({0, playhead, len(shown) - 1, *(np.flatnonzero(np.diff(states)) + 1).tolist()})
    for start, end in pairwise(breaks):
        colour = look.states[states[start]]
        painter.setPen(_pen(colour, 2.5) if start < playhead else _pen(faded(colour, 0.55), 1))
        painter.drawPolyline(polygon(points[start : end + 1]))


def _paint_ghost(painter: QPainter, ghost: Replay, step: int, look: Palette) -> None:
    painter.setPen(_pen(faded(look.metal, 0.5), 1, Qt.PenStyle.DotLine))
    painter.drawPolyline(polygon(ghost.frames["poses"][:: _stride(ghost), 0, :2]))
    painter.setPen(_pen(faded(look.metal, 0.55), 1))
    painter.setBrush(faded(look.metal, 0.18))
    for outline, pose in zip(craft.OUTLINES, frame_at(ghost, step)["poses"], strict=True):
        painter.drawPolygon(polygon(craft.place(outline, pose)))


def _paint_craft(painter: QPainter, shot: Shot, step: int, look: Palette) -> None:
    replay = shot.replay
    frame = frame_at(replay, step)
    hull, *legs = frame["poses"]
    for pose, touching in zip(legs, frame["observation"][-2:], strict=True):
        corners = craft.place(craft.LEG, pose)
        painter.setPen(QPen(QColor(look.metal), 0.06))
        painter.drawPolyline(polygon((hull[:2], corners[-2:].mean(axis=0))))  # a strut to the joint, which has no body
        _fill(painter, corners, QColor(theme.colours.good if touching else look.metal))
    painter.save()
    painter.translate(hull[0], hull[1])
    painter.rotate(degrees(hull[2]))
    if step < replay.steps:
        recent = replay.frames["power"][max(0, step + 1 - AFTERGLOW) : step + 1][::-1]
        for nozzle, powers in zip(craft.NOZZLES, recent.T, strict=True):
            if powers.any():
                age = int(np.flatnonzero(powers)[0])
                _paint_flame(painter, nozzle, float(powers[age]), 0.5**age)
    elif shot.task.outcomes[replay.outcome].name == "crashed":
        _paint_glow(painter, QPointF(), 1.7, faded("#ff5a2a", 0.85))
    colour = QColor(shot.colour)
    _fill(painter, craft.HULL, _gradient(QPointF(-0.5, 0.6), QPointF(0.5, -0.4), colour.lighter(125), colour))
    painter.fillRect(QRectF(QPointF(*craft.HULL[-1]), QPointF(craft.HULL[0][0], -0.17)), colour.darker(150))
    painter.setPen(QPen(QColor("white"), 0.06))
    painter.setBrush(QColor("#1b2230"))
    painter.drawEllipse(QPointF(0, 0.2), 0.19, 0.19)
    painter.restore()


def _paint_flame(painter: QPainter, nozzle: craft.Nozzle, power: float, strength: float) -> None:
    """Its length is in proportion to the power."""
    base, along = np.array(nozzle.position), np.array(nozzle.direction) * FLAME_LENGTHS[nozzle.name]
    across, along = along[::-1] * 0.14, along * power
    shape = np.array(((0, -0.6), (0.22, -1), (0.55, -0.65), (1, 0), (0.55, 0.65), (0.22, 1), (0, 0.6)))
    heat = (faded(colour, strength) for colour in ("#ffe98a", "#ff9a1f", "#f0481f"))
    _fill(painter, base + shape @ (along, across), _gradient(QPointF(*base), QPointF(*base + along), *heat))


def _paint_glow(painter: QPainter, centre: QPointF, radius: float, colour: QColor) -> None:
    glow = QRadialGradient(centre, radius)
    glow.setColorAt(0, colour)
    glow.setColorAt(1, faded(colour, 0))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(glow)
    painter.drawEllipse(centre, radius, radius)
