"""The pool's scores on the cases, in the order in which an event meets them."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont

from app.kit.plotting import faded
from app.kit.theme import theme
from app.pages.watch.explain.story import Generation, figure, last_stage, member_name
from evolution.runs.latest import SelectionEvent

Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
TINT = 0.2


class PoolTable(QAbstractTableModel):
    """Shows only what the event has looked at by `stage`. A score that it never needs appears, faintly, at the end."""

    def __init__(self, generation: Generation, selection: SelectionEvent, stage: int) -> None:
        super().__init__()
        self.generation, self.selection, self.stage = generation, selection, stage
        self._out = {member for step in selection.steps[:stage] for member in step.dropped}
        self._over = stage == last_stage(selection)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.selection.pool)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.selection.order)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self.generation.case_name(self.selection.order[section]).replace(" ", "\n", 1)
        member = self.selection.pool[section]
        parent = self._over and member == self.selection.winner
        return f"{member_name(member)}  {'parent' if parent else 'out' if member in self._out else ''}".strip()

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        member, steps, colours = self.selection.pool[index.row()], self.selection.steps[: self.stage], theme.colours
        step = steps[index.column()] if index.column() < len(steps) else None
        judged = step is not None and member in step.scores
        dropped = step is not None and member in step.dropped
        if role == Role.DisplayRole and (judged or self._over):
            score = figure(self.generation.population.fitness[member, self.selection.order[index.column()]])
            return f"{score}\n{'✗' if dropped else '✓'}" if judged else score
        if role == Role.BackgroundRole and judged:
            return faded(colours.bad if dropped else colours.good, TINT)
        if role == Role.ForegroundRole and not judged:
            return QColor(colours.muted)
        if role == Role.FontRole and index.column() == self.stage - 1 and judged:
            font = QFont()
            font.setBold(True)
            return font
        return Qt.AlignmentFlag.AlignCenter if role == Role.TextAlignmentRole else None
