"""The small plots that panels are made of."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from math import inf

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF, Qt, Signal, SignalInstance
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QTextDocument
from PySide6.QtWidgets import QGraphicsItem, QLabel, QSizePolicy

from app.kit.plotting import Plot, pen
from app.kit.theme import theme
from app.replay.clock import Clock

LINE = 1.5  # px
MARKER = 10  # the z value of whatever marks the present moment
SMALLEST_TYPE = 8  # px


class SmallPlot(Plot):
    """It shows all of its data, and takes whatever room there is."""

    clicked = Signal(float, float)  # in the axes' units
    pointed = Signal(float, float)

    def __init__(self, title: str = "", x: str = "", y: str = "") -> None:
        super().__init__(title, x, y)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self._rows: Sequence[str] = ()
        self.getViewBox().sigResized.connect(self._fit_rows)
        self.plotItem.layout.setContentsMargins(2, 2, 10, 4)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str | QColor,
        width: float = LINE,
        dashed: bool = False,
        name: str = "",
    ) -> None:
        """`name` labels its rows when the plot is saved as data."""
        x, y = np.asarray(x, float), np.asarray(y, float)
        curve = pg.PlotCurveItem(x, y, connect="finite", antialias=True, name=name)
        curve.setPen(pen(colour, width, dashed))
        curve.setSegmentedLineMode("off" if dashed else "on")  # Qt is slow to join wide lines
        self.add_still(curve)

    def add_still(self, item: QGraphicsItem) -> None:
        """Add something that need not be drawn again whenever a playhead passes over it."""
        item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.addItem(item)

    def points(self) -> Iterator[tuple[str, str, float, float | str]]:
        """Of its named curves and rows of bars, each with the plot's name and its own."""
        for curve in self.plotItem.items:
            if isinstance(curve, pg.PlotCurveItem) and curve.name():
                x, y = curve.getData()
                yield from (
                    (self.accessibleName(), curve.name(), *point) for point in zip(x.tolist(), y.tolist(), strict=True)
                )
            elif isinstance(curve, pg.BarGraphItem) and curve.name():
                bars = zip(curve.opts["width"].tolist(), self._rows, strict=True)
                yield from ((self.accessibleName(), curve.name(), *bar) for bar in bars)

    def draw_figure(self, painter: QPainter) -> None:
        """With nothing cached as pixels, and no playhead."""
        items = {item: item.cacheMode() for item in self.plotItem.items}
        markers = [item for item in items if item.zValue() == MARKER and item.isVisible()]
        for exporting in (True, False):
            for item, mode in items.items():
                item.setCacheMode(QGraphicsItem.CacheMode.NoCache if exporting else mode)
                if hasattr(item, "setExportMode"):
                    item.setExportMode(exporting, {"painter": painter})
            for marker in markers:
                marker.setVisible(not exporting)
            if exporting:
                self.render(painter, QRectF(self.rect()), self.rect())

    def name_rows(self, names: Sequence[str]) -> None:
        """Label y = 0, 1, 2 and so on, from the top down."""
        self._rows = names
        self.invertY(True)
        self.showGrid(x=False, y=False)
        self.getAxis("left").setTicks([list(enumerate(names))])
        self.getAxis("left").setStyle(tickLength=0)
        self.getAxis("left").setWidth(max(map(self.fontMetrics().horizontalAdvance, names)) + 12)
        self.setYRange(-0.5, len(names) - 0.5, padding=0)
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Their names shrink, where they would overlap."""
        if self._rows:
            font, pitch = QFont(self.font()), self.getViewBox().height() / len(self._rows)
            font.setPixelSize(int(max(SMALLEST_TYPE, min(self.fontInfo().pixelSize(), pitch))))
            self.getAxis("left").setTickFont(font)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._click(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._tell(self.pointed, event)

    def _click(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._tell(self.clicked, event)

    def _tell(self, signal: SignalInstance, event: QMouseEvent) -> None:
        box, at = self.getViewBox(), self.mapToScene(event.position().toPoint())
        if box.sceneBoundingRect().contains(at):
            point = box.mapSceneToView(at)
            signal.emit(point.x(), point.y())


class TimePlot(SmallPlot):
    """Has the clock's playhead. Click or drag to move it, and turn the wheel to zoom."""

    def __init__(self, clock: Clock, title: str = "", span: float = inf) -> None:
        """It opens on `span` seconds at most."""
        super().__init__(title, "Time (s)")
        self._span = span
        self._clock = clock
        self._time_step = clock.time_step
        self._length = 0.0
        self.setMouseEnabled(True, False)
        self.playhead = pg.InfiniteLine()
        self.playhead.setZValue(MARKER)
        self.clicked.connect(self._seek)

    def begin(self, frames: int, time_step: float) -> np.ndarray:
        """Prepare for an episode, and give each frame's time."""
        seconds, self._time_step = np.arange(frames) * time_step, time_step
        self.playhead.setPen(pen(theme.colours.text))
        self.addItem(self.playhead, ignoreBounds=True)
        low, high = self.viewRange()[0]
        zoomed, self._length = high - low < 0.999 * self._length, max(seconds[-1], time_step)
        self.setLimits(xMin=0, xMax=self._length, minXRange=min(self._length, 10 * time_step))
        if not zoomed:
            self.setXRange(0, min(self._length, self._span), padding=0)
        return seconds

    def image(self, pixels: np.ndarray, first_row: int = 0, gaps: bool = False) -> None:
        """Show (frames, rows, 4) colours."""
        strip = np.array((0, 1, 1, 1, 1, 0) if gaps else (1, 1), np.uint8)  # pyqtgraph draws no image of one row
        tall = pixels.astype(np.uint8)[:, :, None] * strip[:, None]
        item = pg.ImageItem(tall.reshape(len(pixels), -1, 4), axisOrder="col-major", levels=(0, 255))
        item.setRect(QRectF(0, first_row - 0.5, len(pixels) * self._time_step, pixels.shape[1]))
        self.add_still(item)

    def show_step(self, step: int) -> None:
        seconds, (low, high) = step * self._time_step, self.viewRange()[0]
        self.playhead.setValue(seconds)
        if not low - 1e-9 <= seconds <= high + 1e-9:  # zoomed in: turn the page
            self.setXRange(seconds, seconds + high - low, padding=0)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._click(event)

    def _seek(self, seconds: float) -> None:
        self._clock.seek(round(seconds / self._time_step))


class Key(QLabel):
    """A legend on one line, which leaves a small plot free for its data."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText)
        self.setProperty("role", "hint")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)

    def show_colours(self, entries: Iterable[tuple[str, str | QColor]]) -> None:
        swatch = '<span style="color: {}">■</span>&nbsp;{}'
        self.setText("&nbsp;&nbsp; ".join(swatch.format(QColor(c).name(), escape(name)) for name, c in entries))
        self.setToolTip(self.text())

    def draw_figure(self, painter: QPainter) -> None:
        page = QTextDocument(documentMargin=0)
        page.setDefaultFont(self.font())
        page.setHtml(f'<span style="color: {theme.colours.muted}">{self.text()}</span>')
        painter.translate(max(self.width() - page.idealWidth(), 0) / 2, (self.height() - page.size().height()) / 2)
        page.drawContents(painter)


def signed_colours(values: np.ndarray) -> np.ndarray:
    """RGBA for -1 to 1: from blue, through the surface's colour at 0, to orange."""
    stops = np.array([QColor(c).getRgb() for c in (theme.series(0), theme.colours.surface, theme.series(1))])
    return np.stack([np.interp(values, (-1, 0, 1), channel) for channel in stops.T], axis=-1).round().astype(np.uint8)
