"""The list of what has been done to the episode."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from app.kit.theme import theme
from app.kit.widgets import column, icon_button, label, named, plain, row
from app.replay.describing import describe
from app.replay.inspection import Inspection
from sim.cases import Change

MOST_ROWS = 4  # before the list scrolls; a knob with more changes than this gets one row for all of them


class ChangeList(QWidget):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self.inspection = inspection
        self._rows: list[tuple[str, list[Change]]] = []
        self.title = label(role="muted")
        self.list = named(QListWidget(), "Changes")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setIconSize(QSize(12, 12))
        self.reset = icon_button("reset", "Undo every change", inspection.reset)
        self.heading = row((self.title, 1), self.reset, gap=0)
        self.setLayout(column(self.heading, self.list, gap=2))
        self.list.itemClicked.connect(self._undo)
        QShortcut(QKeySequence.StandardKey.Delete, self.list, self._undo, context=Qt.ShortcutContext.WidgetShortcut)
        inspection.case_changed.connect(self._show)
        theme.changed.connect(self._show)

    def _show(self) -> None:
        if not self.inspection.controller:
            return
        task, by_knob = self.inspection.controller.task, dict[str, list[Change]]()
        for change in sorted(self.inspection.changes, key=lambda change: change.step):
            by_knob.setdefault(change.knob, []).append(change)
        self._rows = []
        for knob, changes in by_knob.items():
            if len(changes) > MOST_ROWS:
                self._rows.append((f"{task.knobs[knob].label}: {len(changes):,} changes", changes))
            else:
                self._rows += [(describe(task, self.inspection.case, change), [change]) for change in changes]
        self.list.clear()
        cross = theme.icon("close", theme.colours.muted)
        for text, _ in self._rows:
            QListWidgetItem(cross, text, self.list).setToolTip(plain(f"{text}\nClick to undo it."))
        self.list.setFixedHeight(min(len(self._rows), MOST_ROWS) * max(self.list.sizeHintForRow(0), 0) + 4)
        self.list.setVisible(bool(self._rows))
        self.reset.setEnabled(bool(self._rows))
        self.title.setText("Changes" if self._rows else "No changes")

    def _undo(self) -> None:
        if (index := self.list.currentRow()) >= 0:
            self.inspection.remove(*self._rows[index][1])
