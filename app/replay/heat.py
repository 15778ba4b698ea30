"""Plots whose values are colours: any table of them, and a map of behaviour."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from app.kit.plotting import pen
from app.kit.theme import theme
from app.kit.widgets import plain
from app.replay.plots import SmallPlot
from evolution.studies.maps import BehaviourMap

FAINTEST = 2  # percent of values share the darkest colour, so that a few disasters do not wash out the rest


class HeatPlot(SmallPlot):
    def __init__(self, colours: str = "viridis") -> None:
        super().__init__()
        self.showGrid(x=False, y=False)
        self.plotItem.layout.setContentsMargins(2, 10, 4, 4)
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("−0.00") + self.fontMetrics().height() + 6)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.addItem(self.image)
        self.bar = pg.ColorBarItem(colorMap=colours, interactive=False, width=12, colorMapMenu=False)
        self.bar.setImageItem(self.image, insert_in=self.plotItem)

    def show_values(self, values: np.ndarray, extent: tuple[float, float, float, float], name: str = "") -> None:
        """`values` are (up, across), with NaN where there is none. `extent` is left, right, bottom and top."""
        left, right, bottom, top = extent
        known = values[~np.isnan(values)]
        low, high = np.percentile(known, (FAINTEST, 100)) if len(known) else (0, 1)
        # pyqtgraph draws no image of one row.
        self.image.setImage(values.repeat(1 + (len(values) == 1), axis=0), autoLevels=False)
        self.image.setRect(QRectF(left, bottom, right - left, top - bottom))
        self.bar.setLevels((low, high if high > low else low + 1))
        self.bar.axis.setTextPen(theme.colours.muted)
        self.bar.axis.setTickFont(self.font())
        self.bar.axis.setStyle(maxTickLevel=1, maxTextLevel=1)
        self.bar.getAxis("left").setLabel(plain(name), color=theme.colours.muted)
        self.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)


class MapPlot(HeatPlot):
    def __init__(self) -> None:
        super().__init__()
        self._rules, self._marks = pg.PlotCurveItem(connect="pairs"), pg.ScatterPlotItem()
        for item in (self._rules, self._marks):
            self.addItem(item, ignoreBounds=True)

    def show_map(self, found: BehaviourMap, title: str = "", values: np.ndarray | None = None, name: str = "") -> None:
        """`values`, one for each elite, take the place of the scores."""
        grid = found.grid
        left, right, bottom, top = grid.extent
        self.set_names(title, *grid.axis_names)
        self.showAxis("left", len(grid.names) > 1)
        self.show_values(found.picture(values), grid.extent, name)
        across, up = grid.block_edges()
        x, y = np.r_[across.repeat(2), [left, right] * len(up)], np.r_[[bottom, top] * len(across), up.repeat(2)]
        self._rules.setData(x, y, pen=pen(theme.colours.muted), connect="pairs")

    def mark(self, places: list[tuple[float, float]]) -> None:
        """Rings that show on any colour. The last is the boldest."""
        sizes = [9] * (len(places) - 1) + [15] * bool(places)
        rings = [
            {"pos": place, "size": size, "brush": None, "pen": pen(colour, width)}
            for place, size in zip(places, sizes, strict=True)
            for colour, width in (("black", 3.5), ("white", 1.8))
        ]
        self._marks.setData(rings)
