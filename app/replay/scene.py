"""What a task's picture must offer. A scene only paints, so it serves the window, saved pictures and videos alike."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from app.kit.theme import theme
from sim.results import Replay
from sim.task import Task

SERIES = (0, 3)  # the controller's colour, and the rival's


@dataclass(frozen=True)
class Shot:
    """An episode to draw."""

    title: str
    task: Task
    replay: Replay
    ghost: Replay | None
    colour: str


class Scene:
    """This one draws only a background. A scene's state is its camera."""

    hint = ""  # how to use the mouse
    caption_edge = Qt.AlignmentFlag.AlignTop  # whichever is further from the action; hints take the other
    wants_pictures = False  # whether replays are to hold the task's own
    notice = ""  # why the picture is not the usual one
    following: bool | None = None  # whether the camera follows the robot; None if it cannot
    side_on: bool | None = None  # whether it is seen flat, from the side; None if there is no choice

    @property
    def free_edge(self) -> Qt.AlignmentFlag:
        return (Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignBottom) ^ self.caption_edge

    def paint(self, painter: QPainter, rect: QRectF, shot: Shot, step: int, draft: bool) -> None:
        """A draft will soon be painted over, so it may trade sharpness for speed."""
        painter.fillRect(rect, QColor(theme.colours.surface))

    def score(self, task: Task, replay: Replay) -> str:
        return f"fitness {number(replay.fitness)} {task.fitness_unit}".strip()

    def describe_world(self, task: Task, frame: np.void) -> str:
        """A few words on its obstacle, if it has one."""
        return ""

    def drag(self, rect: QRectF, shot: Shot, by: QPointF, sideways: bool) -> None:
        """Turn the camera, or move it sideways."""

    def zoom(self, factor: float) -> None:
        """Above 1 is nearer."""

    def reset_camera(self) -> None:
        """Undo every drag and zoom."""

    def handle(self, rect: QRectF, shot: Shot, step: int) -> QRectF:
        """Where the robot can be taken hold of, to shove it. Empty if it cannot."""
        return QRectF()

    def shove(self, rect: QRectF, shot: Shot, by: QPointF) -> dict[str, float]:
        """The knobs that a drag from the handle sets."""
        return {}


def frame_at(replay: Replay, step: int) -> np.void:
    """An episode that has ended stays as it ended."""
    return replay.frames[min(step, replay.steps)]


def drawable(replay: Replay) -> Replay:
    """An episode that diverged is shown up to its last finite frame."""
    numbers = np.ascontiguousarray(replay.frames).view(np.float32).reshape(len(replay.frames), -1)
    broken = np.flatnonzero(~np.isfinite(numbers).all(axis=1))
    if not len(broken):
        return replay
    last = max(int(broken[0]) - 1, 0)
    return replace(replay, steps=last, frames=np.nan_to_num(numbers[: last + 1]).view(replay.frames.dtype)[:, 0])


def number(value: float) -> str:
    return f"{value:z,.{3 if abs(value) < 10 else 1}f}".replace("-", "−")


def polygon(points: ArrayLike) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in np.asarray(points).tolist()])


def faded(colour: str | QColor, alpha: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(alpha)
    return made


def paint_arrow(painter: QPainter, line: QLineF, colour: QColor) -> None:
    painter.setPen(QPen(colour, 4, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    painter.drawLine(line)
    left, right = (QLineF.fromPolar(13, line.angle() + turn).p2() + line.p2() for turn in (150, -150))
    painter.drawPolyline([left, line.p2(), right])
