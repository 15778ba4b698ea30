"""Shows a figure that was drawn in the background, and finds what the pointer is on."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from app.kit.widgets import plain
from evolution.analysis.colours import Look
from evolution.analysis.content import Content

if TYPE_CHECKING:
    from evolution.analysis.canvas import Canvas, Target


@dataclass(frozen=True)
class Format:
    """How a figure is to appear on the screen."""

    size: QSize
    dpi: float  # in Qt's pixels
    sharpness: float  # the screen's pixels in each of Qt's
    look: Look


@dataclass(frozen=True)
class Drawn:
    canvas: "Canvas"
    image: QImage
    format: Format


def draw(content: Content, form: Format) -> Drawn:
    """Any thread may call this."""
    from evolution.analysis.canvas import Canvas

    inches = form.size.width() / form.dpi, form.size.height() / form.dpi
    canvas = Canvas(content, form.look, inches, form.dpi * form.sharpness)
    pixels = canvas.pixels()
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888).copy()
    return Drawn(canvas, image, form)


class FigureView(QWidget):
    chosen = Signal(object, object)  # a Controller and a Case

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, visible=False)
        self.drawn: Drawn | None = None

    def show_figure(self, drawn: Drawn | None) -> None:
        self.drawn = drawn
        self.setVisible(drawn is not None)
        if drawn:
            self.setFixedHeight(drawn.format.size.height())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.drawn:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(self.rect(), self.drawn.image)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        target = self._target(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if target else Qt.CursorShape.ArrowCursor)
        QToolTip.showText(event.globalPosition().toPoint(), plain(target.text if target else ""), self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (target := self._target(event.position())):
            self.chosen.emit(target.controller, target.case)

    def _target(self, at: QPointF) -> "Target | None":
        return self.drawn.canvas.find(at.x() / self.width(), at.y() / self.height()) if self.drawn else None
