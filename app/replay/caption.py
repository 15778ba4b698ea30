"""The words on a picture."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from app.kit.theme import theme
from app.replay.scene import Scene, Shot, faded
from sim.results import Replay

MARGIN = 8  # px
SMALL = 0.85  # times the usual type size

Line = Sequence[tuple[str, str]]  # pieces of text, each with its colour


def result_lines(scene: Scene, shot: Shot) -> list[Line]:
    """The outcome and score of the episode, and of its ghost."""
    colours = theme.colours

    def result(replay: Replay, before: str, ink: str) -> Line:
        outcome = shot.task.outcomes[replay.outcome]
        return [
            (before, ink),
            (
                outcome.name if before else outcome.name.capitalize(),
                colours.good if outcome.success else colours.warning,
            ),
            (f" · {scene.score(shot.task, replay)}", ink),
        ]

    lines = [result(shot.replay, "", colours.text)]
    return [*lines, result(shot.ghost, "Ghost: ", colours.muted)] if shot.ghost else lines


def paint_card(
    painter: QPainter, rect: QRectF, corner: Qt.AlignmentFlag, lines: Sequence[Line], size: float = 1
) -> None:
    """Lines of text on a plate. What does not fit is cut short."""
    painter.save()
    font = QFont(painter.font())
    font.setPointSizeF(font.pointSizeF() * size)
    painter.setFont(font)
    metrics = painter.fontMetrics()
    room = rect.adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
    widest = max(sum(metrics.horizontalAdvance(text) for text, _ in line) for line in lines)
    plate = QRectF(0, 0, min(widest + 2 * MARGIN + 2, room.width()), len(lines) * (metrics.height() + 2) + MARGIN)
    plate.moveCenter(room.center())
    edges = Qt.AlignmentFlag
    for edge, move, to in (
        (edges.AlignLeft, plate.moveLeft, room.left()),
        (edges.AlignRight, plate.moveRight, room.right()),
        (edges.AlignTop, plate.moveTop, room.top()),
        (edges.AlignBottom, plate.moveBottom, room.bottom()),
    ):
        if corner & edge:
            move(to)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(faded(theme.colours.surface, 0.85))
    painter.drawRoundedRect(plate, 6, 6)
    for index, line in enumerate(lines):
        at = plate.topLeft() + QPointF(MARGIN, MARGIN / 2 + 1 + metrics.ascent() + index * (metrics.height() + 2))
        for text, colour in line:
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(plate.right() - MARGIN - at.x()) + 1)
            painter.setPen(QColor(colour))
            painter.drawText(at, text)
            at += QPointF(metrics.horizontalAdvance(text), 0)
    painter.restore()


def paint_legend(painter: QPainter, rect: QRectF, colours: dict[str, str]) -> None:
    lines = [(("● ", ink), (name, theme.colours.muted)) for name, ink in colours.items()]
    paint_card(painter, rect, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight, lines, SMALL)
