"""The picture of a task that draws itself. One that does not gets bars for its sensors and outputs."""

import numpy as np
from PySide6.QtCore import QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from app.kit.theme import theme
from app.replay.scene import Scene, Shot, frame_at, number

MARGINS = QMarginsF(16, 64, 16, 16)  # px, which leave room for the caption
MOST_ROW = 30  # px


class PictureScene(Scene):
    wants_pictures = True

    def paint(self, painter: QPainter, rect: QRectF, shot: Shot, step: int, draft: bool) -> None:
        super().paint(painter, rect, shot, step, draft)
        if not (pictures := shot.replay.pictures):
            _paint_values(painter, rect - MARGINS, shot, step)
            return
        image = QImage.fromData(pictures[max((at for at in pictures if at <= step), default=min(pictures))])
        place = QRectF(rect.topLeft(), image.size().toSizeF().scaled(rect.size(), Qt.AspectRatioMode.KeepAspectRatio))
        place.moveCenter(rect.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(place, image)


def _paint_values(painter: QPainter, rect: QRectF, shot: Shot, step: int) -> None:
    """Sensors on the left and outputs on the right, each scaled to its largest value in the episode."""
    line, width = painter.fontMetrics().height(), rect.width() / 2
    for side, (field, names) in enumerate((("sensors", shot.task.sensors), ("outputs", shot.task.actuators))):
        values, scales = frame_at(shot.replay, step)[field], np.abs(shot.replay.frames[field]).max(axis=0)
        height = min(max(rect.height() / len(names), line), MOST_ROW)
        for index, name in enumerate(names[: int(rect.height() // height)]):
            row = QRectF(rect.left() + side * width, rect.top() + index * height, width - 16, height)
            track = QRectF(row.left() + 0.42 * row.width(), row.center().y() - 4, 0.36 * row.width(), 8)
            share = float(values[index] / (scales[index] or 1))
            painter.fillRect(track, QColor(theme.colours.border))
            bar = QRectF(track.center().x(), track.top(), share * track.width() / 2, track.height())
            painter.fillRect(bar.normalized(), QColor(theme.series(int(share > 0))))
            painter.setPen(QColor(theme.colours.text))
            label = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(0.4 * row.width()))
            painter.drawText(row, Qt.AlignmentFlag.AlignVCenter, label)
            painter.drawText(row, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, number(values[index]))
