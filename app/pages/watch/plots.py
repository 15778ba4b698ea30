"""The grid of live plots, with its legend and its options."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import ceil

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QListView, QListWidget, QListWidgetItem, QWidget

from app.kit.forms.editors import Choice
from app.kit.theme import swatch, theme
from app.kit.widgets import column, configured, label, panel, plain, row
from app.pages.watch.chart import AXES, LiveChart
from app.pages.watch.curves import MAX_CHARTS, Chart
from app.pages.watch.feed import Reading, View
from sim.task import Task

GROUPINGS = {False: "Mean and 95% band", True: "Single runs"}
TURN = 60  # ms
LONGEST_NAME = 44  # characters in the legend
ITEM_MARGIN = 64  # px, for a name's tick and dot
LEGEND_TIP = "Untick to hide it. Double-click to show it alone, or all again."


class Plots(QWidget):
    view_changed = Signal()
    clicked = Signal(int, float)  # a run, and a place along the axis

    def __init__(self) -> None:
        super().__init__()
        self.view = View()
        self.axis = Choice(lambda axis: self._change(axis=axis), AXES, "Horizontal axis")
        self.grouping = Choice(lambda singly: self._change(singly=singly), GROUPINGS, "Replicates")
        self.options = panel(row(self.grouping, label("against", "muted"), self.axis, margin=2, gap=6))
        self.legend = configured(QListWidget(), accessibleName="Treatments shown", flow=QListView.Flow.LeftToRight)
        self.legend.setWrapping(True)
        self.legend.setIconSize(QSize(14, 14))
        self.legend.setResizeMode(QListView.ResizeMode.Adjust)
        self.legend.setProperty("role", "flat")
        self.legend.itemChanged.connect(self._tick)
        self.legend.itemDoubleClicked.connect(self._isolate)
        self.charts = [LiveChart() for _ in range(MAX_CHARTS)]
        self._grid = configured(QGridLayout(), spacing=4)
        self.setLayout(column(self.legend, (self._grid, 1), gap=2))
        for place, chart in enumerate(self.charts):
            chart.setParent(self)
            chart.hide()
            chart.chosen.connect(partial(self._choose, place))
            chart.clicked.connect(self.clicked)
        self._legend_look: object = None
        self._count = 0
        self._due: list[Callable[[], None]] = []
        self._turns = QTimer(self, singleShot=True, interval=TURN)
        self._turns.timeout.connect(self._draw_next)

    def forget_study(self) -> None:
        self.view = replace(self.view, hidden=frozenset(), chosen={})
        self._legend_look, self._count, self._due = None, 0, []
        for widget in (self.legend, *self.charts):
            widget.hide()

    def show_reading(self, reading: Reading, task: Task | None, in_turn: bool) -> None:
        """While the cores are busy, draw the plots `in_turn`, so that the window never waits for all of them."""
        if self._count != len(reading.charts):
            self._count = len(reading.charts)
            for place, chart in enumerate(self.charts):
                self._grid.removeWidget(chart)
                if place < self._count:
                    self._grid.addWidget(chart, *divmod(place, ceil(self._count / 2)))
                chart.setVisible(place < self._count)
        pairs = zip(self.charts, reading.charts, strict=False)
        self._due = [partial(chart.show_chart, metrics, reading, task) for chart, metrics in pairs]
        for _ in range(1 if in_turn else self._count):
            self._draw_next()
        self.grouping.setVisible(len(reading.runs) > len(reading.treatments))
        if (look := (reading.treatments, theme.dark, theme.large)) != self._legend_look:
            self._legend_look = look
            self._fill_legend(reading.treatments)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_legend()

    def _draw_next(self) -> None:
        if self._due:
            self._due.pop(0)()
            self._turns.start()

    def _fill_legend(self, treatments: list[str]) -> None:
        self.legend.clear()
        metrics = self.fontMetrics()
        for index, name in enumerate(treatments):
            item = QListWidgetItem(name)
            item.setToolTip(plain(f"{name}\n{LEGEND_TIP}"))
            item.setIcon(swatch(theme.series(index)))
            item.setSizeHint(QSize(metrics.horizontalAdvance(name[:LONGEST_NAME]) + ITEM_MARGIN, metrics.height() + 10))
            item.setCheckState(Qt.CheckState.Unchecked if name in self.view.hidden else Qt.CheckState.Checked)
            self.legend.addItem(item)
        self.legend.setVisible(len(treatments) > 1)
        self._fit_legend()

    def _fit_legend(self) -> None:
        """One line if that is enough, or else two that scroll."""
        lines = 1 if sum(item.sizeHint().width() for item in self._items()) < self.width() - 16 else 2
        self.legend.setFixedHeight(lines * self.legend.sizeHintForRow(0) + 4)

    def _items(self) -> list[QListWidgetItem]:
        return [self.legend.item(index) for index in range(self.legend.count())]

    def _tick(self) -> None:
        self._change(hidden=frozenset(i.text() for i in self._items() if i.checkState() != Qt.CheckState.Checked))

    def _isolate(self, item: QListWidgetItem) -> None:
        others = frozenset(other.text() for other in self._items() if other is not item)
        self._legend_look = None
        self._change(hidden=frozenset() if self.view.hidden == others else others)

    def _choose(self, place: int, chart: Chart) -> None:
        self._change(chosen=self.view.chosen | {place: tuple(chart)})

    def _change(self, **changes: object) -> None:
        self.view = replace(self.view, **changes)  # type: ignore[arg-type]
        self.view_changed.emit()
