"""The box for an objective. It completes the names of measures, and underlines a mistake as it is typed."""

import re

from PySide6.QtCore import QPointF, QStringListModel, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCompleter, QLineEdit

from app.kit.forms.editors import Edited, Text
from app.kit.forms.fields import Field
from app.kit.theme import theme
from evolution.formulas import FormulaError
from evolution.objectives import objective_of

WORD_SO_FAR = re.compile(r"(?<![\w.])[^\W\d]\w*$")
WAVE = 2.0  # px


class FormulaEditor(Text):
    def __init__(self, edited: Edited) -> None:
        super().__init__(edited)
        self.mistake: tuple[int, int] | None = None  # the characters at fault
        self._names = QStringListModel(self)
        self.names = QCompleter(self._names, self)
        self.names.setWidget(self)
        self.names.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.names.setFilterMode(Qt.MatchFlag.MatchContains)
        self.names.setMaxVisibleItems(20)
        self.names.activated.connect(self.put_name)
        self.textEdited.connect(self._suggest)
        listing = self.addAction(theme.icon("down", theme.colours.muted), QLineEdit.ActionPosition.TrailingPosition)
        listing.setText("List the measures")
        listing.triggered.connect(lambda: self._offer(""))

    def show_field(self, field: Field) -> None:
        assert field.task
        super().show_field(field)
        if (names := list(field.task.measures)) != self._names.stringList():
            self._names.setStringList(names)
        try:
            self.mistake = None
            objective_of(self.text(), field.task)
        except FormulaError as error:
            self.mistake = error.span
        self.update()

    def put_name(self, name: str) -> None:
        """In place of the word that is being typed, or else after a plus sign if one is needed."""
        before, word = self.text()[: self.cursorPosition()], self._word()
        if word and word not in self._names.stringList():
            self.setSelection(len(before) - len(word), len(word))
        elif not self.hasSelectedText() and re.search(r"[\w).]\s*$", before):
            name = f"{'' if before.endswith(' ') else ' '}+ {name}"
        self.insert(name)

    def _word(self) -> str:
        return found[0] if (found := WORD_SO_FAR.search(self.text()[: self.cursorPosition()])) else ""

    def _suggest(self) -> None:
        if (word := self._word()) and word not in self._names.stringList() and self.hasFocus():
            self._offer(word)
        elif popup := self.names.popup():
            popup.hide()

    def _offer(self, word: str) -> None:
        self.names.setCompletionPrefix(word)
        self.names.complete()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.mistake:
            return
        text, metrics, cursor = self.text() + " ", self.fontMetrics(), self.cursorRect()
        origin = cursor.center().x() + 1 - metrics.horizontalAdvance(text[: self.cursorPosition()])
        first, last = (origin + metrics.horizontalAdvance(text[:place]) for place in self.mistake)
        steps = range(max(4, round((last - first) / WAVE) + 1))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.colours.bad), 1.4))
            painter.drawPolyline([QPointF(first + WAVE * i, cursor.bottom() + WAVE * (i % 2) - 1) for i in steps])
