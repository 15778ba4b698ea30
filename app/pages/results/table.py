"""One of an exhibit's tables."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from app.kit.theme import theme
from evolution.analysis.content import Table, Verdict, readable

Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
MOST_ROWS = 18  # before it scrolls by itself


class TableView(QTableView):
    def __init__(self, table: Table) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(table.title)
        self.setModel(_Model(table, self))
        self.setStyleSheet("QTableView::item { padding: 0 4px; }")
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(pitch := self.fontMetrics().lineSpacing() + 8)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setHighlightSections(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.ensurePolished()
        trim = self.horizontalHeader().sizeHint().height() + self.horizontalScrollBar().sizeHint().height() + 4
        self.setFixedHeight(min(len(table.rows), MOST_ROWS) * pitch + trim)


class _Model(QAbstractTableModel):
    def __init__(self, table: Table, parent: QTableView) -> None:
        super().__init__(parent)
        self._table = table

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._table.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        return self._table.header[section] if role == Role.DisplayRole else self.data(self.index(0, section), role)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        value = self._table.rows[index.row()][index.column()]
        if role == Role.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignLeft if isinstance(value, str) else Qt.AlignmentFlag.AlignRight
            return side | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ForegroundRole and isinstance(value, Verdict):
            colours = {Verdict.SUPPORTED: theme.colours.good, Verdict.CONTRADICTED: theme.colours.bad}
            return QColor(colours.get(value, theme.colours.muted))
        return readable(value) if role == Role.DisplayRole else None
