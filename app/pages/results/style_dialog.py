"""The dialog that renames, reorders, recolours and hides treatments, and sizes saved figures."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QColorDialog, QListWidget, QListWidgetItem, QWidget

from app.kit import dialogs
from app.kit.forms.draft import Draft
from app.kit.forms.row import ShortRow
from app.kit.theme import swatch, theme
from app.kit.widgets import button, column, configured, label, plain, row
from evolution.studies.study import Study
from evolution.studies.style import Shown, Style
from sim.errors import UserError
from sim.parsing import parse

NAME, COLOUR = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
ADVICE = "Untick a treatment to leave it out, and drag it to move it. The runs themselves do not change."


class StyleDialog(dialogs.Question):
    """`keep` is given the style, and may refuse it with UserError."""

    def __init__(self, parent: QWidget, study: Study, style: Style, keep: Callable[[Style], object]) -> None:
        self._study, self._draft = study, Draft(style.replace(treatments=()))
        self.rows = {f.path: ShortRow(self._draft, f, 7) for f in self._draft.fields() if f.path != "treatments"}
        self.list = configured(QListWidget(), accessibleName="Treatments")
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.rename = button("Rename", lambda: self.list.editItem(self.list.currentItem()))
        self.colour = button("Colour…", self._ask_for_colour)
        self.up, self.down = button("Up", lambda: self._move(-1), "up"), button("Down", lambda: self._move(1), "down")
        self.reset = button("Reset all", lambda: self._fill(Style()), "reset")
        tools = column(self.rename, self.colour, self.up, self.down, None, self.reset)
        body = column(label(ADVICE, "muted", wrap=True), (row((self.list, 1), tools), 1), *self.rows.values())
        super().__init__(parent, "Style", "Apply", lambda: keep(self.chosen()), (body, 1))
        self.resize(42 * self.fontMetrics().height(), 32 * self.fontMetrics().height())
        for line in self.rows.values():
            line.edited.connect(self._show_fields)
        self._fill(style)
        self._show_fields()

    def chosen(self) -> Style:
        if errors := list(self._draft.errors.values()):
            raise UserError(errors[0])
        shown = [
            {
                "name": item.data(NAME),
                "label": "" if item.text() == item.data(NAME) else item.text(),
                "colour": item.data(COLOUR),
                "hidden": item.checkState() != Qt.CheckState.Checked,
            }
            for item in map(self.list.item, range(self.list.count()))
        ]
        style = parse(Style, dict(self._draft.settings) | {"treatments": shown})
        return style.replace(treatments=()) if style.of_each(self._study) == Style().of_each(self._study) else style

    def _show_fields(self) -> None:
        for field in self._draft.fields():
            if field.path in self.rows:
                self.rows[field.path].show_field(field)

    def _fill(self, style: Style) -> None:
        self.list.clear()
        numbers = {name: number for number, name in enumerate(self._study.treatment_names())}
        for shown in style.of_each(self._study):
            self.list.addItem(_item(shown, theme.series(numbers[shown.name])))
        self.list.setCurrentRow(0)

    def _move(self, by: int) -> None:
        if 0 <= (place := self.list.currentRow() + by) < self.list.count():
            self.list.insertItem(place, self.list.takeItem(place - by))
            self.list.setCurrentRow(place)

    def _ask_for_colour(self) -> None:
        item = self.list.currentItem()
        dialog = QColorDialog(QColor(item.data(COLOUR) or theme.colours.accent), self)
        dialog.colorSelected.connect(lambda colour: _paint(item, colour.name()))
        dialogs.run(dialog)


def _item(shown: Shown, usual: str) -> QListWidgetItem:
    item = QListWidgetItem(swatch(shown.colour or usual), shown.label or shown.name)
    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
    item.setCheckState(Qt.CheckState.Unchecked if shown.hidden else Qt.CheckState.Checked)
    item.setToolTip(plain(shown.name))
    item.setData(NAME, shown.name)
    item.setData(COLOUR, shown.colour)
    return item


def _paint(item: QListWidgetItem, colour: str) -> None:
    item.setData(COLOUR, colour)
    item.setIcon(swatch(colour))
