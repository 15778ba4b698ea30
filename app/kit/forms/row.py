"""One setting in a form: its name, value, unit, source and help, with its sweep tick and its reset button."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from app.kit.forms.draft import Draft, TreatmentDraft
from app.kit.forms.editors import Choice, Edited, Text, Tick, Ticks
from app.kit.forms.fields import Field
from app.kit.forms.formula_editor import FormulaEditor
from app.kit.forms.table_editor import TableEditor
from app.kit.forms.typed import sweep_to_text, to_text
from app.kit.widgets import column, configured, counted, icon_button, label, panel, plain, row, set_role
from sim.settings import Source

SOURCES = {
    Source.PAPER: "as the paper gives it",
    Source.AUTHORS: "as in the authors' code",
    Source.ASSUMED: "assumed, because the paper does not say",
    Source.EVOYARD: "Evoyard's own choice",
}
NAME, EDITOR, UNIT, BADGE = 9.5, 13.5, 4.8, 6.8  # column widths, in line heights
RANGES = {int: ", or type a range such as 5 to 20 step 5", float: ", or type a range such as 1 to 2 step 0.25"}
SWEEP_TIP = "Run the treatment once for each of several values of this setting."


def editor_for(field: Field, chosen: Edited, typed: Edited) -> Choice | Text | Tick | Ticks | TableEditor:
    if field.is_table:
        return TableEditor(chosen, field)
    if field.choices:
        return Ticks(chosen, field.choices) if field.is_list else Choice(chosen)
    if field.path == "objective":
        return FormulaEditor(typed)
    suggest = field.about.suggestions
    return Tick(chosen) if field.type is bool else Text(typed, suggest() if suggest else ())


class ShortRow(QWidget):
    """For narrow places: the help is a tooltip, and only an error is written out."""

    edited = Signal()

    def __init__(self, draft: Draft[Any], field: Field, name_width: int = 5) -> None:
        """`name_width` is in line heights."""
        super().__init__()
        self.draft, self.field, self._name_width = draft, field, name_width
        self.name = label(field.label, wrap=True)
        self.editor = editor_for(field, self._choose, self._type)
        self.editor.setAccessibleName(field.label)
        self.reset = icon_button("reset", f"Reset {field.label.lower()}", self._reset)
        self.note = label(role="error", wrap=True)
        self._arrange(self.fontMetrics().height())

    def _arrange(self, line: int) -> None:
        self.name.setFixedWidth(self._name_width * line)
        unit = [label(self.field.about.unit, "hint")] if self.field.about.unit else []
        self.setLayout(column(row(self.name, (self.editor, 1), *unit, self.reset, gap=4), self.note, gap=2))

    def show_field(self, field: Field) -> None:
        self.field = field
        typed, error = self.draft.typed.get(field.path), self.draft.errors.get(field.path, "")
        as_typed = typed is not None and isinstance(self.editor, Text) and field.path not in self.draft.sweeps
        self.editor.show_field(replace(field, value=typed) if as_typed else field)
        set_role(self.editor, "invalid" if error else "")
        self.setToolTip(plain(field.about.help + (f" It must be {field.valid_range}." if field.valid_range else "")))
        self.reset.setEnabled(bool(field.value != field.default or error or field.path in self.draft.sweeps))
        self._annotate(error)

    def _annotate(self, error: str) -> None:
        self.note.setText(error)
        self.note.setVisible(bool(error))

    def _choose(self, value: object) -> None:
        self.draft.choose(self.field, value)
        self.edited.emit()

    def _type(self, text: str) -> None:
        self.draft.type(self.field, text)
        self.edited.emit()

    def _reset(self) -> None:
        self.draft.reset(self.field)
        self.edited.emit()


class FieldRow(ShortRow):
    """Its help goes beside it, or below it in a `narrow` form."""

    draft: TreatmentDraft

    def __init__(self, draft: TreatmentDraft, field: Field, narrow: bool) -> None:
        self._narrow = narrow
        super().__init__(draft, field)

    def _arrange(self, line: int) -> None:
        field = self.field
        self.values = Text(self._type)
        self.values.hide()
        self.values.setAccessibleName(f"Values of {field.label.lower()}")
        self.badge = label(role="badge")
        self.badge.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.sweep = configured(QCheckBox("Sweep"), toolTip=SWEEP_TIP, accessibleName=f"Sweep {field.label.lower()}")
        self.sweep.clicked.connect(self._tick)
        self.name.setIndent(line * max(0, field.depth - 1))
        self.name.setProperty("role", "heading" if field.is_part and not field.depth and not field.advanced else "")
        unit = label(field.about.unit, "hint", wrap=True)
        columns = self.name, panel(column(self.editor, self.values)), unit, panel(row(self.badge, None))
        wide = isinstance(self.editor, TableEditor | FormulaEditor)
        widths = (NAME,) if wide else (NAME, EDITOR) if self._narrow else (NAME, EDITOR, UNIT, BADGE)
        for widget, width in zip(columns, widths, strict=False):
            widget.setFixedWidth(round(width * line))
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.note.setWordWrap(True)
        if wide or self._narrow:
            self.note.setIndent(round(NAME * line) + 6)
            middle = [(columns[1], 1)] if wide else [columns[1], (unit, 1), columns[3]]
            top = row(self.name, *middle, self.sweep, self.reset, gap=6)
            self.setLayout(column(top, self.note, gap=2))
            for unplaced in columns[2:] if wide else ():
                unplaced.setParent(self)
                unplaced.hide()
        else:
            self.setLayout(row(*columns, (self.note, 1), self.sweep, self.reset, gap=6))
        self.sweep.setVisible(self.draft.can_sweep(field))

    def _annotate(self, error: str) -> None:
        field, sweep = self.field, self.draft.sweeps.get(self.field.path)
        self.sweep.setChecked(bool(sweep))
        self.editor.setVisible(not sweep)
        self.values.setVisible(bool(sweep))
        help = field.help
        if sweep:
            self.values.show_text(self.draft.typed.get(field.path, sweep_to_text(sweep)))
            set_role(self.values, "invalid" if error else "")
            ranges = RANGES.get(field.type, "")
            help = f"{counted(len(sweep.points), 'value')}. List them with commas{ranges}."
        self.note.setText(error or help)
        set_role(self.note, "error" if error else "hint")
        changed = field.value != field.default and field.path != "name"
        default = field.choices.get(field.default) if field.is_part else to_text(field.default)
        self.badge.setText("swept" if sweep else "changed" if changed else field.about.source.value)
        self.badge.setToolTip(plain(f"The default is {default or 'none'}: {SOURCES[field.about.source]}."))
        set_role(self.badge, "mark" if sweep or changed else "badge")

    def _tick(self) -> None:
        self.draft.set_swept(self.field, self.sweep.isChecked())
        self.edited.emit()
        if self.sweep.isChecked():
            self.values.setFocus()
            self.values.end(False)
