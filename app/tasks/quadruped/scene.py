"""The quadruped's picture: the camera, the choice between 3D and the side view, contact points and shoves."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from app.kit.theme import theme
from app.replay.scene import Scene, Shot, faded, frame_at, paint_arrow
from app.tasks.quadruped.arena import build
from app.tasks.quadruped.camera import Lens, Orbit
from app.tasks.quadruped.side import paint_side
from sim.tasks.quadruped.body import TARGET_DISTANCE
from sim.tasks.quadruped.task import WallTask

if TYPE_CHECKING:
    from app.tasks.quadruped.renderer import Renderer

STEADYING = 30  # steps before and after the playhead over which the following camera averages
EYE_LEVEL = 0.15  # m: the height that the camera looks at
LOOK_AHEAD = 0.16  # the share of the way to the target that it looks ahead of the robot
OVERVIEW = 1.6  # times further away when it does not follow
SHOVE_KNOBS = ("shove_x", "shove_y", "shove_z")
SHOVE_PER_METRE = 6.0  # N s for each metre dragged
STRONGEST_SHOVE = 10.0  # N s
SHOVE_SHOWN = 40  # steps


@cache
def renderer() -> "Renderer | str":
    """The one renderer, or the reason why there is none."""
    try:
        from app.tasks.quadruped.renderer import Renderer

        return Renderer()
    except (ImportError, AttributeError):  # PyOpenGL raises either when the system's library is missing
        return "the system has no OpenGL library"
    except RuntimeError as error:
        return str(error.args[0]).splitlines()[0]


class QuadrupedScene(Scene):
    following = True

    def __init__(self) -> None:
        self.orbit = Orbit()
        self._renderer = renderer()
        self._flat = isinstance(self._renderer, str)
        self.notice = f"Side view: {self._renderer}." if self._flat else ""
        self.hint = f"Drag to {'move' if self._flat else 'orbit'} · Scroll to zoom · Drag the robot to shove it"

    def paint(self, painter: QPainter, rect: QRectF, shot: Shot, step: int, draft: bool) -> None:
        arena, lens = build(shot, step), self._lens(rect, self._focus(shot, step))
        if isinstance(self._renderer, str):
            paint_side(painter, arena, lens)
        else:
            size = painter.deviceTransform().mapRect(rect).size().toSize()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(rect, self._renderer.draw(arena, lens, size, draft))
        _paint_contacts(painter, lens, shot, step)
        _paint_shoves(painter, lens, shot, step)

    def drag(self, rect: QRectF, by: QPointF, sideways: bool) -> None:
        moved = sideways or self._flat
        self.orbit = self.orbit.shifted(-self._in_world(rect, by)) if moved else self.orbit.turned(by)

    def zoom(self, factor: float) -> None:
        self.orbit = self.orbit.zoomed(factor)

    def reset_camera(self) -> None:
        self.orbit = Orbit()

    def handle(self, rect: QRectF, shot: Shot, step: int) -> QRectF:
        assert isinstance(shot.task, WallTask)
        lens = self._lens(rect, self._focus(shot, step))
        x, y = lens.project(frame_at(shot.replay, step)["bodies"]["position"][0])
        radius = max(0.8 * shot.task.body.head_size * lens.scale, 16)
        return QRectF(x - radius, y - radius, 2 * radius, 2 * radius)

    def shove(self, rect: QRectF, by: QPointF) -> dict[str, float]:
        impulse = self._in_world(rect, by) * SHOVE_PER_METRE
        impulse *= STRONGEST_SHOVE / max(STRONGEST_SHOVE, float(np.linalg.norm(impulse)))
        return {knob: value for knob, value in zip(SHOVE_KNOBS, impulse.round(2).tolist(), strict=True) if value}

    def _in_world(self, rect: QRectF, by: QPointF) -> NDArray[np.float64]:
        """A drag as metres along the ground or, in the side view, forward and up."""
        lens = self._lens(rect, np.zeros(3))
        right, up, _ = lens.axes
        if not self._flat:
            up = np.array((-right[1], right[0], 0)) / max(np.sin(self.orbit.pitch), 0.3)
        return (by.x() * right - by.y() * up) / lens.scale

    def _lens(self, rect: QRectF, focus: NDArray[np.float64]) -> Lens:
        orbit = self.orbit if self.following else replace(self.orbit, distance=self.orbit.distance * OVERVIEW)
        return orbit.lens(focus, rect, self._flat)

    def _focus(self, shot: Shot, step: int) -> NDArray[np.float64]:
        """It depends on nothing but the step, so scrubbing and videos see what playing sees."""
        bearing = frame_at(shot.replay, step)["knobs"]["bearing"]
        target = TARGET_DISTANCE * np.array((np.cos(bearing), np.sin(bearing)))
        if not self.following:
            return np.array((*target / 2, EYE_LEVEL))
        around = np.arange(step - STEADYING, step + STEADYING + 1).clip(0, shot.replay.steps)
        x, y, z = shot.replay.frames["bodies"]["position"][around, 0].mean(axis=0)
        ahead = LOOK_AHEAD * np.clip(target - (x, y), -TARGET_DISTANCE, TARGET_DISTANCE)
        return np.array((x + ahead[0], y + ahead[1], max(EYE_LEVEL, z - EYE_LEVEL)))


def _paint_contacts(painter: QPainter, lens: Lens, shot: Shot, step: int) -> None:
    from sim.tasks.quadruped.footfalls import contact_points

    assert isinstance(shot.task, WallTask)
    step = min(step, shot.replay.steps)
    points, bodies = contact_points(shot.task, shot.replay.frames[step : step + 1])
    painter.setPen(QPen(QColor("white"), 1))
    painter.setBrush(QColor(theme.colours.bad))
    radius = min(max(0.006 * lens.scale, 2), 5)
    for x, y in lens.project(points[bodies >= 0]):
        painter.drawEllipse(QPointF(x, y), radius, radius)


def _paint_shoves(painter: QPainter, lens: Lens, shot: Shot, step: int) -> None:
    head = frame_at(shot.replay, step)["bodies"]["position"][0]
    recent = {c.step for c in shot.replay.case.changes if c.knob in SHOVE_KNOBS and 0 <= step - c.step < SHOVE_SHOWN}
    for made in recent:
        impulse = np.array([frame_at(shot.replay, made)["knobs"][knob] for knob in SHOVE_KNOBS])
        if impulse.any():
            arrow = QLineF(*lens.project((head, head + impulse / SHOVE_PER_METRE)).ravel())
            paint_arrow(painter, arrow, faded(theme.colours.warning, 1 - (step - made) / SHOVE_SHOWN))
