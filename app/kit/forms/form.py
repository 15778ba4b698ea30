"""A treatment's settings as a scrolling list of cards, one for each of its main parts."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QScrollArea, QToolButton, QWidget

from app.kit.forms.draft import TreatmentDraft
from app.kit.forms.fields import Field
from app.kit.forms.row import FieldRow
from app.kit.theme import theme
from app.kit.widgets import column, configured, panel, row

ROOMY = 60  # line heights of width, from which help fits beside each field


class TreatmentForm(QScrollArea):
    """Advanced fields are folded away, unless they are changed, swept or wrong."""

    edited = Signal()

    def __init__(self, omit: tuple[str, ...] = ()) -> None:
        super().__init__()
        configured(self, widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self._omit = omit
        self._draft: TreatmentDraft | None = None
        self._unfolded: set[str] = set()  # cards
        self._surfaced: set[str] = set()  # advanced fields that stay in view
        self._shape: object = None
        self._narrow = False
        self.rows: dict[str, FieldRow] = {}
        self.folds: dict[str, QToolButton] = {}
        theme.changed.connect(self._rebuild)

    def show_draft(self, draft: TreatmentDraft) -> None:
        if draft is not self._draft:
            self._draft = draft
            self._surfaced.clear()
            self._rebuild()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def showEvent(self, event: QShowEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        if self._narrow != self._is_narrow():
            QTimer.singleShot(0, self, self._rebuild)  # not while Qt is laying out the rows that this replaces

    def _is_narrow(self) -> bool:
        return self.isVisible() and self.width() < ROOMY * self.fontMetrics().height()

    def _rebuild(self) -> None:
        self._shape, self._narrow = None, self._is_narrow()
        self.refresh()

    def refresh(self) -> None:
        if (draft := self._draft) is None:
            return
        fields = [field for field in draft.fields() if field.path.partition(".")[0] not in self._omit]
        marked = {*draft.sweeps, *draft.errors}
        self._surfaced |= {field.path for field in fields if field.value != field.default or field.path in marked}
        # A choice such as the obstacle "course" calls for the setting of that name.
        self._surfaced |= {f"{field.path.rpartition('.')[0]}.{field.value}" for field in fields if field.choices}
        main = [field.path for field in fields if field.is_part and not field.advanced and "." not in field.path]
        cards: dict[str, list[Field]] = {"": [], **{name: [] for name in main}}
        for field in fields:
            cards.get(field.path.partition(".")[0], cards[""]).append(field)
        shape = [
            (field.path, id(field.declared), self._is_shown(field, name)) for name in cards for field in cards[name]
        ]
        if shape != self._shape:
            self._shape = shape
            self._build(cards)
        for field in fields:
            if field.path in self.rows:
                self.rows[field.path].show_field(field)

    def _is_shown(self, field: Field, card: str) -> bool:
        return not field.advanced or field.path in self._surfaced or card in self._unfolded

    def _build(self, cards: dict[str, list[Field]]) -> None:
        focused = next((path for path, line in self.rows.items() if line.isAncestorOf(self.focusWidget())), None)
        fold = next((card for card, fold in self.folds.items() if fold.hasFocus()), None)
        position = self.verticalScrollBar().value()
        self.rows, self.folds = {}, {}
        if old := self.takeWidget():
            old.hide()
            old.setParent(self)
            old.deleteLater()  # not at once: one of its editors may be what called this
        self.setWidget(panel(column(*(self._card(name, fields) for name, fields in cards.items()), None)))
        self.verticalScrollBar().setValue(position)
        if focused in self.rows:
            self.rows[focused].editor.setFocus()
        elif fold in self.folds:
            self.folds[fold].setFocus()

    def _card(self, name: str, fields: list[Field]) -> QWidget:
        assert self._draft
        lines = column(margin=10, gap=4)
        shown = [field for field in fields if self._is_shown(field, name)]
        for field in shown:
            self.rows[field.path] = line = FieldRow(self._draft, field, self._narrow)
            line.edited.connect(self._edited)
            lines.addWidget(line)
        if (unfolded := name in self._unfolded) or len(shown) < len(fields):
            self.folds[name] = fold = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            fold.setText("Hide advanced" if unfolded else f"{len(fields) - len(shown)} advanced")
            fold.setProperty("role", "hint")
            theme.set_icon(fold, "up" if unfolded else "down")
            fold.clicked.connect(lambda: self._fold(name))
            lines.addLayout(row(fold, None))
        return panel(lines, "card")

    def _fold(self, card: str) -> None:
        self._unfolded ^= {card}
        self._rebuild()

    def _edited(self) -> None:
        self.refresh()
        self.edited.emit()
