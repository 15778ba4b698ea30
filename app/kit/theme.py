"""The window's colours and type. Whatever paints itself reads `theme.colours`, and repaints on `theme.changed`."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QAbstractButton, QApplication

import resources
from evolution.analysis.colours import SERIES

ICONS = resources.FOLDER / "icons"
LARGE_TYPE = 1.3  # times the desktop's own size


@dataclass(frozen=True)
class Colours:
    """Each is "#rrggbb"."""

    window: str  # behind everything
    surface: str  # cards, plots and fields
    raised: str  # what the pointer is over
    border: str
    text: str
    muted: str
    accent: str
    tint: str  # a faint accent, behind what is selected
    good: str
    warning: str
    bad: str
    series: tuple[str, ...]  # Okabe and Ito's colour-blind-safe set, adjusted for contrast with the surface


LIGHT = Colours(
    *("#f2f4f7", "#ffffff", "#e8ebf0", "#d7dce4", "#1b2230", "#5d6778", "#2563eb", "#dfe9fd"),
    *("#0b7f55", "#a35f00", "#c62f2f"),
    SERIES,
)
DARK = Colours(
    *("#14171d", "#1d2129", "#2a303b", "#343b48", "#e6e9ef", "#9aa4b5", "#3f7ff5", "#22345a"),
    *("#46c596", "#eab04a", "#f47c7c"),
    ("#56b4e9", "#f07f2e", "#1fbf92", "#dd8fbb", "#f0e442", "#3f84d6", "#d5d9e0", "#e69f00"),
)
PALETTE = {
    "window": ("Window",),
    "surface": ("Base", "Button", "ToolTipBase", "Light"),
    "raised": ("AlternateBase", "Midlight"),
    "border": ("Mid", "Dark"),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "muted": ("PlaceholderText",),
    "accent": ("Highlight", "Link", "Accent"),
}


@cache
def _tinted(name: str, colour: str, muted: str) -> QIcon:
    icon, faint = QIcon(), QColor(muted)
    faint.setAlphaF(0.4)
    for mode, tint in ((QIcon.Mode.Normal, QColor(colour)), (QIcon.Mode.Disabled, faint)):
        pixmap = QIcon(str(ICONS / f"{name}.svg")).pixmap(64)
        with QPainter(pixmap) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(pixmap.rect(), tint)
        icon.addPixmap(pixmap, mode)
    return icon


@cache
def swatch(colour: str) -> QIcon:
    """A dot, which keeps its colour when its row is selected."""
    icon, pixmap = QIcon(), QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(6, 6, 36, 36)
    for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
        icon.addPixmap(pixmap, mode)
    return icon


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.dark = False
        self.large = False
        self._desktop_font: QFont | None = None

    @property
    def colours(self) -> Colours:
        return DARK if self.dark else LIGHT

    def series(self, index: int) -> str:
        """The colour of a study's `index`th treatment, or of any other series. Colours repeat after eight."""
        return self.colours.series[index % len(self.colours.series)]

    def apply(self, dark: bool, large: bool = False) -> None:
        self.dark, self.large = dark, large
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        if self._desktop_font is None:
            self._desktop_font = app.font()
            app.setStyle("Fusion")
        font = QFont(self._desktop_font)
        size = font.pointSizeF() * (LARGE_TYPE if large else 1)
        font.setPointSizeF(size)
        app.setStyleSheet("")  # replacing a sheet takes twice as long as removing it and setting another
        app.setFont(font)
        app.setPalette(self._palette())
        sizes = {"small": f"{0.88 * size:.1f}pt", "heading": f"{1.1 * size:.1f}pt", "title": f"{1.5 * size:.1f}pt"}
        sheet = Template(Path(__file__).with_name("theme.qss").read_text(encoding="utf-8"))
        app.setStyleSheet(sheet.substitute(asdict(self.colours), icons=ICONS.as_posix(), **sizes))
        for widget in app.allWidgets():
            if isinstance(widget, QAbstractButton) and (name := widget.property("icon_name")):
                self.set_icon(widget, name)
        self.changed.emit()

    def icon(self, name: str, colour: str = "") -> QIcon:
        """One of resources/icons, in the text's colour unless another is given."""
        return _tinted(name, colour or self.colours.text, self.colours.muted)

    def set_icon(self, button: QAbstractButton, name: str) -> None:
        """Give a button an icon that follows the theme."""
        button.setProperty("icon_name", name)
        button.setIcon(self.icon(name, "#ffffff" if button.property("role") == "primary" else ""))

    def _palette(self) -> QPalette:
        palette = QPalette(QColor(self.colours.surface), QColor(self.colours.window))
        for name, roles in PALETTE.items():
            for role in roles:
                palette.setColor(QPalette.ColorRole[role], QColor(getattr(self.colours, name)))
        for role in PALETTE["text"]:
            palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(self.colours.muted))
        palette.setColor(QPalette.ColorRole.HighlightedText, Qt.GlobalColor.white)
        return palette


theme = Theme()
