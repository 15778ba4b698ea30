"""A built robot's settings, as sliders."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QAbstractSpinBox, QGridLayout, QScrollArea, QSlider, QWidget

from app.kit.forms.editors import Choice, Tick
from app.kit.forms.fields import Field, fields_of
from app.kit.numbers import NumberBox
from app.kit.widgets import column, configured, label, panel, plain, row
from app.replay.knobs import WheelGuard
from sim.settings import bounds
from sim.tasks.robot.builder.body import LONGEST, MAX_SEGMENTS, SHORTEST, Body

CARDS = {"trunk": "Trunk", "legs": "Legs", "swing_travel": "Joints", "motors": "Motors"}  # by their first settings
SEGMENTS = ("Thigh", "Shin", "Shin 2", "Shin 3")
NOTCHES = 400
POWERS = {"": 1, "rad": 1, "m": 3}  # by unit, and otherwise 4: most of a slider's travel goes to the small values
NAME_WIDTH, BOX_WIDTH = 15, 14  # characters


class Dial(QWidget):
    """A slider, and a box that takes any allowed number."""

    def __init__(
        self, name: str, low: float, high: float, unit: str, edited: Callable[[float], object], stride: int = 0
    ) -> None:
        """With a `stride`, it holds whole numbers that far apart."""
        super().__init__()
        self._low, self._span, self._power = low, high - low, POWERS.get(unit, 4)
        self._notches, self._whole = round(self._span / stride) if stride else NOTCHES, bool(stride)
        self.slider = configured(QSlider(Qt.Orientation.Horizontal), maximum=self._notches, accessibleName=name)
        self.slider.setPageStep(max(1, self._notches // 20))
        self.box = configured(NumberBox(low, high, 0 if stride else 2, suffix=f" {unit}".rstrip()), accessibleName=name)
        self.box.setSingleStep(stride or 0.01)
        self.box.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.box.setFixedWidth(BOX_WIDTH * self.fontMetrics().horizontalAdvance("0"))
        WheelGuard(self.slider, self.box)
        self.setLayout(row((self.slider, 1), self.box, gap=6))
        self.slider.valueChanged.connect(lambda notch: edited(self._value_at(notch)))
        self.box.valueChanged.connect(lambda value: edited(round(value) if stride else min(max(value, low), high)))

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            if self._value_at(self.slider.value()) != value:  # or neighbours that round alike would trap the keys
                self.slider.setValue(
                    round(self._notches * (max(value - self._low, 0) / self._span) ** (1 / self._power))
                )
            if self.box.value() != value:
                self.box.setValue(value)

    def _value_at(self, notch: int) -> float:
        value = self._low + self._span * (notch / self._notches) ** self._power
        rounded = round(value) if self._whole else round(float(f"{value:.2g}"), 3)
        return min(max(rounded, self._low), self._low + self._span)


class BodyForm(QScrollArea):
    """It holds whatever is set, even while that makes no robot."""

    edited = Signal(str)  # the setting

    def __init__(self) -> None:
        super().__init__()
        configured(self, widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.values: dict[str, Any] = dict(Body())
        self.editors: dict[str, Any] = {}  # by setting; a segment's length is "segments.0"
        self._names: dict[str, QWidget] = {}
        cards = []
        for field in fields_of(Body()):
            if field.path in CARDS:
                grid = configured(QGridLayout(), spacing=4)
                grid.setColumnStretch(1, 1)
                grid.setColumnMinimumWidth(0, NAME_WIDTH * self.fontMetrics().horizontalAdvance("0"))
                cards.append(panel(column(label(CARDS[field.path], "heading"), grid, margin=10, gap=4), "card"))
            for path, name, editor in self._editors_of(field):
                self.editors[path], self._names[path] = editor, label(name)
                for across, widget in enumerate((self._names[path], editor)):
                    grid.addWidget(configured(widget, toolTip=plain(field.help)), len(self.editors), across)
                editor.setAccessibleName(name)
        self.setWidget(panel(column(*cards, None)))

    def show_values(self, values: dict[str, Any]) -> None:
        self.values = values
        segments = values["segments"]
        shown: dict[str, Any] = (
            values | {"segments": len(segments)} | {f"segments.{i}": size for i, size in enumerate(segments)}
        )
        idle = _idle(values)
        for path, editor in self.editors.items():
            for widget in (self._names[path], editor):
                widget.setHidden(path in idle or path not in shown)
            if isinstance(editor, Choice):
                editor.setCurrentText(shown[path])
            elif isinstance(editor, Tick):
                editor.setChecked(shown[path])
            elif path in shown:
                editor.show_value(shown[path])

    def _editors_of(self, field: Field) -> list[tuple[str, str, QWidget]]:
        path, limits = field.path, bounds(field.declared)
        if path == "segments":
            lengths = [
                (
                    f"{path}.{index}",
                    f"{name} length",
                    Dial(name, SHORTEST, LONGEST, "m", partial(self._set_length, index)),
                )
                for index, name in enumerate(SEGMENTS)
            ]
            return [(path, field.label, Dial(field.label, 1, MAX_SEGMENTS, "", self._set_count, 1)), *lengths]
        edit = partial(self._set, path)
        editor: QWidget
        if field.choices:
            editor = Choice(edit, field.choices)
        elif field.type is bool:
            editor = Tick(edit)
        else:
            editor = Dial(field.label, limits["ge"], limits["le"], field.about.unit, edit, 2 * field.is_whole)
        return [(path, field.label, editor)]

    def _set(self, path: str, value: object) -> None:
        if value != self.values[path]:
            self.show_values(self.values | {path: value})
            self.edited.emit(path)

    def _set_count(self, count: float) -> None:
        sizes = self.values["segments"]
        self._set("segments", (*sizes, *sizes[-1:] * MAX_SEGMENTS)[: int(count)])

    def _set_length(self, index: int, length: float) -> None:
        self._set("segments", tuple(length if i == index else size for i, size in enumerate(self.values["segments"])))


def _idle(values: dict[str, Any]) -> set[str]:
    """The settings that make no difference, as the others stand."""
    sphere, footless = values["trunk"] == "sphere", not values["foot_length"]
    idle = {
        "trunk_width": sphere,
        "trunk_height": sphere,
        "splay": values["stance"] == "upright" or values["legs"] == 2,
        "foot_width": footless,
        "ankle_travel": footless,
        "knee_travel": len(values["segments"]) == 1,
        "knee_strength": len(values["segments"]) == 1 and footless,
    }
    return {path for path, is_idle in idle.items() if is_idle}
