"""The whole obstacle from the side, on a scale of metres from the start, for laying out a course."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from app.kit.theme import theme
from app.kit.widgets import configured
from sim.terrain.ground import Ground

LINES = 4  # of text: its height
TICKS = 4
MARGIN = 0.08  # of the way, at each end


class GroundProfile(QWidget):
    """Heights are drawn to fill it, and not to scale."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, accessibleName="The ground from the side", visible=False)
        self._ground: Ground | None = None
        self._way = 0.0

    def show_ground(self, ground: Ground | None, way: float = 0) -> None:
        """`way` is the distance to the target, m."""
        self._ground, self._way = ground, way
        self.setFixedHeight(LINES * self.fontMetrics().height())
        self.setVisible(bool(ground and ground.spans))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (ground := self._ground):
            return
        first, last = min(0, ground.near), max(self._way, ground.far)
        margin, line = MARGIN * (last - first), self.fontMetrics().height()
        places = np.linspace(first - margin, last + margin, 2 * self.width())
        heights = np.array([ground.height_at(x) for x in places.tolist()])
        base = self.height() - line
        tops = np.interp(heights, (heights.min(), max(heights.max(), heights.min() + 1e-9)), (base - 5, 3))
        outline = [QPointF(0, base), *(QPointF(i / 2, y) for i, y in enumerate(tops)), QPointF(self.width(), base)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.colours.border))
            painter.drawPolygon(outline)
            painter.setPen(QPen(QColor(theme.colours.muted), 1.2))
            painter.drawPolyline(outline[1:-1])
            for metres in np.linspace(0, self._way, TICKS + 1):
                x = np.interp(metres, places[[0, -1]], (0, self.width()))
                text = "start" if not metres else f"{metres:.3g}" + " m" * bool(metres == self._way)
                painter.drawText(QRectF(x - 2 * line, base, 4 * line, line), Qt.AlignmentFlag.AlignCenter, text)
