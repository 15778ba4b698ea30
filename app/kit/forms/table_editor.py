"""Edits a list of like items, such as conditions or the pieces of a course, with a line for each."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from app.kit.forms.editors import Choice, Edited, Text
from app.kit.forms.fields import Field, fields_of
from app.kit.forms.typed import from_text
from app.kit.theme import theme
from app.kit.widgets import column, configured, icon_button, label, plain, row, set_role
from evolution.studies.design.setting_paths import plain as as_table
from sim.conditions import Condition, knob_choices, usual_condition
from sim.errors import UserError
from sim.task import Task
from sim.terrain.pieces import Piece, next_piece

Item = dict[str, Any]


class TableEditor(QWidget):
    def __init__(self, edited: Edited, field: Field) -> None:
        super().__init__()
        self._edited, self._kind = edited, get_args(field.type)[0]
        self._columns = list(fields_of(self._kind.model_construct()))
        self._most = next(limit.max_length for limit in field.declared.metadata if hasattr(limit, "max_length"))
        self._task: Task | None = None
        self.items: list[Item] = []  # a cell that cannot be read holds its text
        self.cells: list[dict[str, Choice | Text]] = []
        self.removers: list[QToolButton] = []
        self._grid = configured(QGridLayout(), spacing=4)
        self.add = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.add.setText(f"Add a {self._kind.__name__.lower()}")
        self.add.clicked.connect(lambda: self._change([*self.items, self._new_item()]))
        theme.set_icon(self.add, "add")
        self.setLayout(column(self._grid, row(self.add, None), gap=2))

    def show_field(self, field: Field) -> None:
        if (field.value, field.task) != (self.items, self._task):
            same_shape = len(field.value) == len(self.items) and field.task == self._task
            self.items, self._task = [dict(item) for item in field.value], field.task
            self._fill() if same_shape else self._build()

    def _new_item(self) -> Item:
        if self._kind is Piece:
            return as_table(next_piece([item["position"] for item in self.items], getattr(self._task, "scale", 1)))
        assert self._task
        taken, choices = [item["knob"] for item in self.items], knob_choices(self._task)
        fresh = (name for name in ("friction", "gravity", *choices) if name in choices and name not in taken)
        return as_table(usual_condition(self._task, next(fresh, next(iter(choices)))))

    def _change(self, items: list[Item]) -> None:
        self.items = items
        self._build()
        self._edited([dict(item) for item in items])

    def _build(self) -> None:
        while entry := self._grid.takeAt(0):
            if widget := entry.widget():
                widget.hide()
                widget.deleteLater()
        self.cells, self.removers = [], []
        for place, each in enumerate(self._columns if self.items else ()):
            heading = label(f"{each.label} ({each.about.unit})" if each.about.unit else each.label, "hint")
            self._grid.addWidget(configured(heading, toolTip=plain(each.help)), 0, place)
            self._grid.setColumnStretch(place, 1 if place else 3)
        for index in range(len(self.items)):
            self.cells.append({each.path: self._cell(index, each) for each in self._columns})
            self.removers.append(icon_button("remove", f"Remove line {index + 1}", partial(self._remove, index)))
            for place, widget in enumerate((*self.cells[-1].values(), self.removers[-1])):
                self._grid.addWidget(widget, index + 1, place)
        self.add.setEnabled(len(self.items) < self._most)
        self._fill()

    def _cell(self, index: int, column: Field) -> Choice | Text:
        listed = column.choices or column.path == "knob"
        cell = Choice(partial(self._choose, index, column)) if listed else Text(partial(self._type, index, column))
        cell.setMinimumWidth(2 * self.fontMetrics().height())
        return configured(cell, accessibleName=f"{column.label} {index + 1}", toolTip=plain(column.help))

    def _fill(self) -> None:
        knobs = knob_choices(self._task) if self._task and self._kind is Condition else {}
        for item, cells in zip(self.items, self.cells, strict=True):
            for each in self._columns:
                value: Any = item[each.path]
                choices = knobs | {value: knobs.get(value, str(value))} if each.path == "knob" else each.choices
                cells[each.path].show_field(replace(each, value=value, choices=choices))

    def _remove(self, index: int) -> None:
        self._change(self.items[:index] + self.items[index + 1 :])

    def _choose(self, index: int, column: Field, value: Any) -> None:
        if value != self.items[index][column.path]:
            self.items[index][column.path] = value
            if column.path == "knob" and self._task:  # the old knob's values mean nothing to the new one
                with suppress(UserError):
                    self.items[index] = as_table(usual_condition(self._task, value))
            self._fill()
            self._edited([dict(item) for item in self.items])

    def _type(self, index: int, column: Field, text: str) -> None:
        try:
            value, role = from_text(column, text), ""
        except UserError:
            value, role = text, "invalid"
        set_role(self.cells[index][column.path], role)
        self.items[index][column.path] = value
        self._edited([dict(item) for item in self.items])
