"""One line of a form: a setting's name, value, unit, source and help, with its sweep tick and its reset button."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QStackedLayout, QWidget

from app.forms.draft import TreatmentDraft
from app.forms.editors import Text, editor_for
from app.forms.fields import Field
from app.forms.typed import sweep_to_text, to_text
from app.widgets import icon_button, label, panel, plain, row, set_role
from sim.settings import Source

SOURCES = {
    Source.PAPER: "as the paper gives it",
    Source.AUTHORS: "as in the authors' code",
    Source.ASSUMED: "assumed, because the paper does not say",
    Source.EVOYARD: "Evoyard's own choice",
}
NAME, EDITOR, UNIT, BADGE = 10.5, 11.5, 5.2, 6.4  # column widths, in line heights
SWEEP_TIP = "Sweep this setting: run the treatment once for each of several values."


class FieldRow(QWidget):
    edited = Signal()

    def __init__(self, draft: TreatmentDraft, field: Field, sweeps: bool) -> None:
        super().__init__()
        self._draft, self.field = draft, field
        self.editor = editor_for(field, self._choose, self._type)
        self.values = Text(self._type)
        self.values.setPlaceholderText("1, 2, 5 or 1 to 2 step 0.25")
        self.sweep = QCheckBox("Sweep", toolTip=SWEEP_TIP, accessibleName=f"Sweep {field.label}")
        self.sweep.clicked.connect(self._tick)
        self.reset = icon_button("reset", f"Reset {field.label}", self._reset)
        self.help = label(role="hint", wrap=True)
        self.badge = label(role="badge")
        self._stack = QStackedLayout()
        for editor in (self.editor, self.values):
            editor.setAccessibleName(field.label)
            self._stack.addWidget(editor)

        line = self.fontMetrics().height()
        name = label(field.label, "heading" if field.is_part and "." not in field.path else "", wrap=True)
        name.setIndent(line * max(0, field.depth - 1))
        name.setBuddy(self.editor)
        editors = panel(self._stack)
        editors.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        columns = name, editors, label(field.about.unit, "hint", wrap=True), panel(row(self.badge, None))
        for widget, width in zip(columns, (NAME, EDITOR, UNIT, BADGE), strict=True):
            widget.setFixedWidth(round(width * line))
        self.badge.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.help.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(row(*columns, (self.help, 1), self.sweep, self.reset))
        self.sweep.setVisible(sweeps and draft.can_sweep(field))

    def show_field(self, field: Field) -> None:
        self.field = field
        typed, error = self._draft.typed.get(field.path), self._draft.errors.get(field.path)
        sweep = self._draft.sweeps.get(field.path)
        self.sweep.setChecked(bool(sweep))
        self._stack.setCurrentIndex(bool(sweep))
        shown = self.values if sweep else self.editor
        if typed is not None and isinstance(shown, Text):
            shown.show_text(typed)
        elif sweep:
            self.values.show_text(sweep_to_text(sweep))
        else:
            self.editor.show_field(field)
        set_role(shown, "invalid" if error else "")
        shown.setToolTip(plain(f"{field.about.help} It must be {field.valid_range}." if field.valid_range else field.help))

        points = f"{len(sweep.points):,} values. List them, or type a range such as 1 to 2 step 0.25." if sweep else ""
        self.help.setText(error or points.replace("1 values", "1 value", points.startswith("1 ")) or field.help)
        set_role(self.help, "error" if error else "hint")
        changed = field.value != field.default
        self.badge.setText("swept" if sweep else "changed" if changed else field.about.source.value)
        default = field.choices.get(field.default) if field.is_part else to_text(field.default)
        self.badge.setToolTip(plain(f"The default is {default or 'none'}: {SOURCES[field.about.source]}."))
        set_role(self.badge, "mark" if sweep or changed else "badge")
        self.reset.setEnabled(bool(changed or sweep or error))

    def _choose(self, value: object) -> None:
        self._draft.choose(self.field, value)
        self.edited.emit()

    def _type(self, text: str) -> None:
        self._draft.type(self.field, text)
        self.edited.emit()

    def _tick(self) -> None:
        self._draft.set_swept(self.field, self.sweep.isChecked())
        self.edited.emit()
        if self.sweep.isChecked():
            self.values.setFocus()
            self.values.end(False)

    def _reset(self) -> None:
        self._draft.set_swept(self.field, False)
        self._draft.reset(self.field)
        self.edited.emit()
