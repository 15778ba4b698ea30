"""A pyqtgraph plot in the theme's colours."""

import pyqtgraph as pg
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QApplication

from app.kit.theme import theme
from app.kit.widgets import plain

__all__ = ["Plot", "faded", "pen", "plain"]


def pen(colour: str | QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    """Qt draws lines wider than 1, or translucent ones, many times more slowly: keep those for short curves."""
    sharpness = QApplication.primaryScreen().devicePixelRatio() if width > 1 else 1  # widths are in device pixels
    return pg.mkPen(colour, width=width * sharpness, dash=[4, 4] if dashed else None)


def faded(colour: str, strength: float) -> QColor:
    """An opaque colour that looks like `colour` at that opacity over a plot's background."""
    front, back = QColor(colour), QColor(theme.colours.surface)
    channels = [(c.red(), c.green(), c.blue()) for c in (front, back)]
    return QColor(*(round(strength * f + (1 - strength) * b) for f, b in zip(*channels, strict=True)))


class Plot(pg.PlotWidget):
    """Its background, axes and legend follow the theme; redraw curves on `theme.changed`.

    Titles and axis names are shown as typed. Pass a curve's legend name through `plain`.
    """

    def __init__(self, title: str = "", x: str = "", y: str = "", legend: bool = False) -> None:
        super().__init__(enableMenu=False)
        self._names = title, x, y
        self.plotItem.titleLabel.updateMin = lambda: None  # or a long title pushes the data out of a narrow plot
        self.showGrid(x=False, y=True, alpha=0.12)
        self.plotItem.layout.setContentsMargins(4, 4, 12, 4)
        for side in ("left", "bottom"):
            self.getAxis(side).enableAutoSIPrefix(False)
            self.getAxis(side).setStyle(maxTickLevel=1, maxTextLevel=1)
        self.getAxis("bottom").setStyle(textFillLimits=[(0, 0.4)])  # minor ticks get numbers only if there is room
        if legend:
            self.addLegend(offset=(-8, 8), verSpacing=-4)
        self._restyle()
        theme.changed.connect(self._restyle)

    def set_names(self, title: str = "", x: str = "", y: str = "") -> None:
        if self._names != (title, x, y):
            self._names = title, x, y
            self._restyle()

    def _restyle(self) -> None:
        colours, font = theme.colours, QApplication.font()
        size = f"{font.pointSizeF():.1f}pt"
        title, x, y = self._names
        self.setBackground(colours.surface)
        self.setAccessibleName(title or y)
        self.setTitle(plain(title) or None, color=colours.text, size=size, bold=True)
        for side, name in (("bottom", x), ("left", y)):
            axis = self.getAxis(side)
            axis.setPen(colours.border)
            axis.setTickPen(colours.muted)
            axis.setTextPen(colours.muted)
            axis.setTickFont(font)
            axis.setLabel(plain(name), **{"color": colours.muted, "font-size": size})
            axis.showLabel(bool(name))
        if legend := self.plotItem.legend:
            legend.setBrush(colours.surface)
            legend.setLabelTextColor(colours.text)
            legend.setLabelTextSize(size)
            for _, name in legend.items:
                name.setText(name.text, color=colours.text, size=size)
