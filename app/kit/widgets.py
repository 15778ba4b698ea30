"""Small building blocks in the theme's style. Text given to them is always shown as typed, never as markup."""

from collections.abc import Callable
from html import escape
from typing import TypeVar

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QLabel, QLayout, QPushButton, QSizePolicy, QToolButton, QWidget

from app.kit.theme import theme

GAP = 8  # px
Object = TypeVar("Object", bound=QObject)
Widget = TypeVar("Widget", bound=QWidget)


def plain(text: str) -> str:
    """Markup that shows `text` as it is, for whatever may read markup: tooltips, plot titles, axes and legends."""
    return f'<span style="white-space: pre-wrap">{escape(text)}</span>' if text else ""


def menu_text(text: str) -> str:
    """For menus, buttons and tabs, where & would mark a shortcut key."""
    return text.replace("&", "&&")


def configured(target: Object, **properties: object) -> Object:
    """Set Qt properties by name. Constructors take them too, but PySide's type stubs leave out inherited ones."""
    for name, value in properties.items():
        getattr(target, f"set{name[0].upper()}{name[1:]}")(value)
    return target


def set_role(widget: QWidget, role: str) -> None:
    """Pick one of the looks in theme.qss: title, heading, muted, hint, good, warning, error, badge, card, primary."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)


def named(widget: Widget, name: str, tip: str = "") -> Widget:
    """Give a control the name that screen readers say, and a tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(plain(tip))
    return widget


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def button(text: str, act: Callable[[], object], icon: str = "", tip: str = "", role: str = "") -> QPushButton:
    made = configured(QPushButton(text), toolTip=plain(tip))
    made.setProperty("role", role)
    made.clicked.connect(lambda: act())
    if icon:
        theme.set_icon(made, icon)
    return made


def icon_button(icon: str, tip: str, act: Callable[[], object]) -> QToolButton:
    made = configured(QToolButton(), toolTip=plain(tip), accessibleName=tip)
    made.clicked.connect(lambda: act())
    theme.set_icon(made, icon)
    return made


Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def row(*items: Item, margin: int = 0, gap: int = GAP) -> QBoxLayout:
    """Items from left to right. None is a space that stretches, and (item, n) gives an item n shares of the room."""
    return _box(QBoxLayout.Direction.LeftToRight, items, margin, gap)


def column(*items: Item, margin: int = 0, gap: int = GAP) -> QBoxLayout:
    """Items from top to bottom, as in `row`."""
    return _box(QBoxLayout.Direction.TopToBottom, items, margin, gap)


def _box(direction: QBoxLayout.Direction, items: tuple[Item, ...], margin: int, gap: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(gap)
    for entry in items:
        item, stretch = entry if isinstance(entry, tuple) else (entry, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box


def panel(layout: QLayout, role: str = "") -> QFrame:
    """A widget around a layout. The role "card" gives it a surface and a border."""
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def empty_state(title: str, advice: str, *buttons: QWidget) -> QFrame:
    """What a page shows before it has anything to show."""
    lines = label(title, "title"), label(advice, "muted", wrap=True)
    for line in lines:
        line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return panel(column(None, *lines, row(None, *buttons, None), None, margin=24, gap=12))


def counted(count: int, noun: str) -> str:
    """As in "1 run" or "1,200 runs"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Line(QLabel):
    """One line of text that never widens the window: it ends in an ellipsis, and its tooltip has the whole."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(plain(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), self.alignment(), text)
