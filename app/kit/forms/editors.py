"""The widget that edits each type of field. None takes the mouse wheel, which scrolls the form."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QCompleter, QLineEdit, QWidget

from app.kit.forms.fields import Field
from app.kit.forms.typed import to_text
from app.kit.theme import theme
from app.kit.widgets import column, configured, menu_text

Edited = Callable[[Any], object]


class Choice(QComboBox):
    """A drop-down list. Only the user's own choices reach `chosen`."""

    def __init__(self, chosen: Edited, choices: dict[Any, str] | None = None, name: str = "") -> None:
        super().__init__()
        configured(self, focusPolicy=Qt.FocusPolicy.StrongFocus, accessibleName=name, maxVisibleItems=20)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(max(map(len, choices.values())) - 2 if choices else 10)
        self._choices: dict[Any, str] = {}
        self.offer(choices or {})
        self.activated.connect(lambda _: chosen(self.value))

    @property
    def value(self) -> Any:
        return list(self._choices)[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, choices: dict[Any, str], value: Any = None) -> None:
        """Show `value`, or keep the present one if it is still among the choices."""
        value = self.value if value is None else value
        if choices != self._choices:
            self._choices = choices
            self.clear()
            self.addItems(list(choices.values()))
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        if value in choices:
            self.setCurrentIndex(list(choices).index(value))

    def show_field(self, field: Field) -> None:
        self.offer(field.choices, field.value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Text(QLineEdit):
    """Numbers are typed too: a spin box would round them."""

    def __init__(self, edited: Edited, suggestions: Sequence[str] = ()) -> None:
        super().__init__()
        self.textEdited.connect(edited)
        if suggestions:
            self.setCompleter(completer := QCompleter(list(suggestions), self))
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.activated.connect(edited)
            listing = self.addAction(theme.icon("down", theme.colours.muted), QLineEdit.ActionPosition.TrailingPosition)
            listing.setText("List the choices")
            listing.triggered.connect(lambda: completer.setCompletionPrefix(""))
            listing.triggered.connect(lambda: completer.complete())

    def show_field(self, field: Field) -> None:
        self.show_text(to_text(field.value))

    def show_text(self, text: str) -> None:
        if text != self.text():
            self.setText(text)
            self.setCursorPosition(0)


class Tick(QCheckBox):
    def __init__(self, edited: Edited) -> None:
        super().__init__()
        self.clicked.connect(lambda: edited(self.isChecked()))

    def show_field(self, field: Field) -> None:
        self.setChecked(field.value)


class Ticks(QWidget):
    """Any number of several choices."""

    def __init__(self, edited: Edited, choices: dict[Any, str]) -> None:
        super().__init__()
        self.boxes = {value: QCheckBox(menu_text(title)) for value, title in choices.items()}
        for box in self.boxes.values():
            box.clicked.connect(lambda: edited([value for value, box in self.boxes.items() if box.isChecked()]))
        self.setLayout(column(*self.boxes.values(), gap=2))

    def show_field(self, field: Field) -> None:
        for value, box in self.boxes.items():
            box.setChecked(value in field.value)
