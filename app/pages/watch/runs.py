"""The table of a study's runs."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from app.kit.theme import swatch, theme
from app.kit.widgets import configured, plain
from evolution.studies.hosts.progress import in_words
from evolution.studies.store.rows import RunInfo, Status

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROLES = {Role.DisplayRole, Role.DecorationRole, Role.ToolTipRole, Role.ForegroundRole}
WIDEST = "", "Replicate", "Cancelled", "Progress so far", "00,000 of 00,000", "Time left"  # sets each column's width
TREATMENT, REPLICATE, STATUS, PROGRESS, GENERATION, TIME_LEFT = range(6)
HEADINGS = "Treatment", "Replicate", "Status", "Progress", "Generation", "Time left"
STATUS_COLOURS = {Status.RUNNING: "accent", Status.PAUSED: "warning", Status.FAILED: "bad", Status.DONE: "good"}


def status_colour(run: RunInfo) -> QColor:
    return QColor(getattr(theme.colours, STATUS_COLOURS.get(run.status, "muted")))


class RunModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.runs: Sequence[RunInfo] = ()
        self.colours: dict[str, int] = {}  # each treatment's place in the study

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.runs)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return HEADINGS[section] if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in ROLES:
            return None
        run, column = self.runs[index.row()], index.column()
        if role == Role.DisplayRole:
            left = run.seconds_left if run.status in (Status.RUNNING, Status.WAITING, Status.PAUSED) else None
            done = f"{run.generations:,} of {run.target:,}"
            return (run.treatment, run.replicate, run.status.capitalize(), "", done, left and in_words(left))[column]
        if role == Role.ToolTipRole:
            return plain(run.error or run.name + (f"\nBranched from {run.origin}" if run.origin else ""))
        if role == Role.DecorationRole:
            return swatch(theme.series(self.colours.get(run.treatment, 0))) if column == TREATMENT else None
        return status_colour(run) if column == STATUS else None


class Bar(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        run: RunInfo = index.model().runs[index.row()]  # type: ignore[attr-defined]
        cell = QRectF(option.rect)  # type: ignore[attr-defined]
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, share in ((QColor(theme.colours.border), 1), (status_colour(run), run.generations / run.target)):
            painter.setBrush(colour)
            painter.drawRoundedRect(QRectF(cell.x() + 6, cell.center().y() - 3, (cell.width() - 16) * share, 6), 3, 3)
        painter.restore()


class RunTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        configured(self, accessibleName="Runs", showGrid=False, wordWrap=False, tabKeyNavigation=False)
        self.setProperty("role", "flat")
        self._model = RunModel(self)
        self.setModel(self._model)
        self.setItemDelegateForColumn(PROGRESS, Bar(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(TREATMENT, QHeaderView.ResizeMode.Stretch)
        self._fit_type()
        theme.changed.connect(self._fit_type)

    @property
    def runs(self) -> Sequence[RunInfo]:
        return self._model.runs

    @property
    def selected(self) -> list[RunInfo]:
        spans = self.selectionModel().selection()
        return [self.runs[row] for span in spans for row in range(span.top(), span.bottom() + 1)]  # type: ignore[attr-defined]

    def show_runs(self, runs: Sequence[RunInfo], treatments: list[str]) -> None:
        model = self._model
        model.colours = {name: index for index, name in enumerate(treatments)}
        runs = sorted(runs, key=lambda run: (model.colours.get(run.treatment, len(treatments)), run.replicate))
        if [run.id for run in runs] != [run.id for run in model.runs]:
            model.beginResetModel()
            model.runs = runs
            model.endResetModel()
            self.setColumnHidden(TIME_LEFT, len(runs) == 1)  # the page's heading has it
            return
        before, model.runs = model.runs, runs
        for row, (old, new) in enumerate(zip(before, runs, strict=True)):
            if old is not new and old != new:
                for column in range(STATUS, len(HEADINGS)):  # cell by cell, or Qt would repaint the whole table
                    model.dataChanged.emit(model.index(row, column), model.index(row, column))

    def _fit_type(self) -> None:
        metrics = self.fontMetrics()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 10)
        for column in range(REPLICATE, len(HEADINGS)):
            self.setColumnWidth(column, metrics.horizontalAdvance(WIDEST[column]) + 18)
