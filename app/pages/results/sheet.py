"""One exhibit: its caption, its figure and its tables, in a column that scrolls."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from app.kit.theme import theme
from app.kit.widgets import column, label, panel
from app.pages.results.figure import Drawn, FigureView, Format
from app.pages.results.table import TableView
from evolution.analysis.colours import Look
from evolution.analysis.content import Content

DOTS_PER_TYPE = 8.6  # a figure's dots to the inch for each pixel of the window's type, so that their type matches
STRETCH = 1.25  # how much taller than it needs a figure may be
NARROWEST = 6.0  # inches


class Sheet(QScrollArea):
    resized = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # so that a figure's width is settled
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.content: Content | None = None
        self.caption = label(role="muted", wrap=True)
        self.caption.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.figure = FigureView()
        self.tables: list[QWidget] = []
        self._tables = column()
        self.setWidget(panel(column(self.caption, self.figure, self._tables, None)))

    def format_for(self, content: Content) -> Format:
        colours, width = theme.colours, self.viewport().width()
        dpi = min(DOTS_PER_TYPE * self.fontInfo().pixelSize(), width / NARROWEST)
        look = Look(colours.surface, colours.text, colours.muted, colours.raised, colours.series)
        height = content.height * dpi
        height = max(height, min(STRETCH * height, 0.8 * self.viewport().height()))
        return Format(QSize(width, round(height)), dpi, self.devicePixelRatioF(), look)

    def show_content(self, content: Content, drawn: Drawn | None) -> None:
        self.figure.show_figure(drawn)
        self.caption.setText(content.caption + " Click to replay." * bool(drawn and drawn.canvas.linked))
        self.figure.setAccessibleName(content.caption)
        if content is self.content:
            return
        self.content = content
        for old in self.tables:
            old.hide()
            old.deleteLater()
        shown = [table for table in content.tables if table.title]
        self.tables = [panel(column(label(table.title, "heading"), TableView(table), gap=4)) for table in shown]
        for new in self.tables:
            self._tables.addWidget(new)

    def say(self, text: str) -> None:
        self.show_content(Content(text), None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()
