"""Draws a network: sensors on the left, outputs on the right."""

from functools import cached_property
from math import ceil

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from app.kit.theme import theme
from app.replay.plots import SMALLEST_TYPE, signed_colours
from evolution.analysis.wiring import Wiring

MOST_LINKS = 260  # the strongest so many are drawn; more would be a solid block
MOST_LIVE_LINKS = 70
LARGEST_NODE = 9  # px, radius
REACH = 12  # px: how near the pointer must be to a node
LEFT, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


class Diagram(QWidget):
    clicked = Signal(int)  # a node

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, accessibleName="Network diagram")
        self.wiring: Wiring | None = None
        self.scale = np.ones(0)  # the size of each node's value that gets the strongest colour
        self.values = np.zeros(0)
        self.dead: set[int] = set()
        self.pointed: int | None = None
        self.places = np.zeros((0, 2))
        self._weights = np.zeros(0, np.float32)
        self._live = False
        self._radii = np.zeros(0)
        self._font = QFont()

    def show_wiring(self, wiring: Wiring | None, gate: int = 0, live: bool = False) -> None:
        self.wiring, self._live, self.pointed = wiring, live, None
        if wiring:
            self._weights = wiring.weights[:, gate]
            self.values, self.scale = np.zeros(len(wiring.columns)), np.ones(len(wiring.columns))
        self._lay_out()

    def show_values(self, values: np.ndarray, dead: set[int]) -> None:
        self.values, self.dead = values.astype(float), dead
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._node_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (node := self._node_at(event.position())) is not None:
            self.clicked.emit(node)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (wiring := self.wiring):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawPixmap(0, 0, self._names)
            strengths = self._weights * self.values[wiring.sources] if self._live else self._weights
            if self.pointed is not None:
                own = (wiring.sources == self.pointed) | (wiring.targets == self.pointed)
                self._draw_links(painter, strengths * own, MOST_LINKS)
            elif self._live:
                self._draw_links(painter, strengths * self._overview, MOST_LIVE_LINKS)
            else:
                painter.drawPixmap(0, 0, self._links)
            self._draw_nodes(painter)
            if self.pointed is not None:
                self._draw_reading(painter, wiring.name(self.pointed), self.pointed)

    def draw_figure(self, painter: QPainter) -> None:
        assert self.wiring
        strengths = self._weights * self.values[self.wiring.sources] if self._live else self._weights
        self._draw_names(painter)
        self._draw_links(painter, strengths * self._overview, MOST_LIVE_LINKS if self._live else MOST_LINKS)
        self._draw_nodes(painter)

    def _lay_out(self) -> None:
        for cached in ("_names", "_links", "_overview"):
            vars(self).pop(cached, None)
        self.update()
        if not (wiring := self.wiring):
            return
        counts, height = np.bincount(wiring.columns), self.height() - 4
        pitch = np.minimum(height / counts, 5 * LARGEST_NODE)
        self._font = QFont(self.font())
        self._font.setPixelSize(int(max(SMALLEST_TYPE, min(self.fontInfo().pixelSize(), 0.92 * pitch[[0, -1]].min()))))
        shrink = self._font.pixelSize() / self.fontInfo().pixelSize()
        left, right = (
            shrink * max(map(self.fontMetrics().horizontalAdvance, names)) + 3 * LARGEST_NODE
            for names in (wiring.sensors, wiring.outputs)
        )
        rank = np.empty(len(wiring.columns))
        rank[np.argsort(wiring.columns, kind="stable")] = np.concatenate([np.arange(n) - (n - 1) / 2 for n in counts])
        x = np.linspace(left, self.width() - right, len(counts))[wiring.columns]
        self.places = np.column_stack((x, self.height() / 2 + rank * pitch[wiring.columns]))
        self._radii = np.clip(0.44 * pitch, 1.5, LARGEST_NODE)[wiring.columns]

    @cached_property
    def _overview(self) -> np.ndarray:
        """The links that are drawn unasked. A layer's links to itself would hide its nodes, unless they are few."""
        assert self.wiring
        onward = self.wiring.columns[self.wiring.sources] != self.wiring.columns[self.wiring.targets]
        return onward | ((~onward).sum() <= MOST_LIVE_LINKS)

    @cached_property
    def _links(self) -> QPixmap:
        pixmap = self._blank()
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_links(painter, self._weights * self._overview, MOST_LINKS)
        return pixmap

    @cached_property
    def _names(self) -> QPixmap:
        pixmap = self._blank()
        with QPainter(pixmap) as painter:
            self._draw_names(painter)
        return pixmap

    def _draw_names(self, painter: QPainter) -> None:
        """Where there is no room for them all, every so many. Pointing at a node names it."""
        assert self.wiring
        hidden = self.wiring.hidden
        painter.setFont(self._font)
        painter.setPen(QColor(theme.colours.muted))
        for nodes, is_sensor in ((range(hidden.start), True), (range(hidden.stop, len(self.places)), False)):
            for node in nodes[:: ceil(0.9 * self._font.pixelSize() * len(nodes) / max(self.height() - 4, 1))]:
                (x, y), gap = self.places[node], self._radii[node] + 5
                box = QRectF(x - gap - self.width() if is_sensor else x + gap, y - 20, self.width(), 40)
                align = (RIGHT if is_sensor else LEFT) | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(box, align, self.wiring.name(node))

    def _blank(self) -> QPixmap:
        pixmap = QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(Qt.GlobalColor.transparent)
        return pixmap

    def _draw_links(self, painter: QPainter, strengths: np.ndarray, most: int) -> None:
        """The strongest, on top of the weaker. A link that does not lead rightward is an arc."""
        assert self.wiring
        sizes = np.abs(strengths)
        chosen = np.flatnonzero(sizes)
        chosen = chosen[np.argsort(sizes[chosen])[-most:]]
        shares = sizes[chosen] / sizes.max(initial=0)
        ends = np.hstack([self.places[nodes[chosen]] for nodes in (self.wiring.sources, self.wiring.targets)])
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for (x0, y0, x1, y1), share, link in zip(ends.tolist(), shares.tolist(), chosen, strict=True):
            colour = QColor(theme.series(int(strengths[link] > 0)))
            colour.setAlphaF(0.12 + 0.7 * share**2 if len(chosen) > MOST_LIVE_LINKS else 0.25 + 0.7 * share)
            painter.setPen(QPen(colour, 1 if self._live else 0.6 + 1.2 * share**2))
            if x1 > x0:
                painter.drawLine(QLineF(x0, y0, x1, y1))
                continue
            bulge = (24 + abs(y1 - y0) / 3) * (1 if y1 >= y0 else -1)
            lift = 20 * (y0 == y1)  # opens a node's link to itself into a loop
            path = QPainterPath(QPointF(x0, y0))
            path.cubicTo(x0 + bulge + lift, y0 - lift, x1 + bulge + lift, y1 + lift, x1, y1)
            painter.drawPath(path)

    def _draw_nodes(self, painter: QPainter) -> None:
        fills = signed_colours(self.values / self.scale).tolist()
        painter.setPen(QPen(QColor(theme.colours.muted), 1))
        for (x, y), radius, fill in zip(self.places.tolist(), self._radii.tolist(), fills, strict=True):
            painter.setBrush(QColor(*fill))
            painter.drawEllipse(QPointF(x, y), radius, radius)
        painter.setPen(QPen(QColor(theme.colours.text), 2.2))
        for node in self.dead:
            (x, y), arm = self.places[node], self._radii[node] + 1
            painter.drawLines([QLineF(x - arm, y - arm, x + arm, y + arm), QLineF(x - arm, y + arm, x + arm, y - arm)])

    def _draw_reading(self, painter: QPainter, name: str, node: int) -> None:
        text = f"{name}: {'dead' if node in self.dead else format(self.values[node], '.3g')}"
        box = QRectF(self.fontMetrics().boundingRect(text)).adjusted(-6, -3, 6, 3)
        x, y = self.places[node]
        box.moveCenter(QPointF(x, y + (22 if y < self.height() / 2 else -22)))
        box.moveLeft(max(1, min(box.left(), self.width() - box.width() - 1)))
        painter.setPen(QColor(theme.colours.border))
        painter.setBrush(QColor(theme.colours.surface))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(QColor(theme.colours.text))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _node_at(self, point: QPointF) -> int | None:
        if not self.wiring:
            return None
        distances = np.hypot(*(self.places - (point.x(), point.y())).T)
        return int(distances.argmin()) if distances.min() <= REACH else None

    def _point_at(self, node: int | None) -> None:
        if node != self.pointed:
            self.pointed = node
            can_die = self.wiring and node is not None and node < self.wiring.hidden.stop
            self.setCursor(Qt.CursorShape.PointingHandCursor if can_die else Qt.CursorShape.ArrowCursor)
            self.update()
