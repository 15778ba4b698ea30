"""The control for one knob, made from its declaration."""

from collections.abc import Callable
from math import floor, log10

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QSlider, QWidget

from app.kit.numbers import NumberBox
from app.kit.widgets import Line, button, column, icon_button, label, plain, row
from app.replay.inspection import Inspection
from sim.cases import Knob
from sim.terrain.task import SHAPING_KNOBS

WIDEST_NAME = 150  # px, beside a slider
NOTCHES = 100  # the fewest positions of a slider


class WheelGuard(QObject):
    """Lets the wheel scroll the panel that some editors are on, unless the one under it has been clicked."""

    def __init__(self, *editors: QWidget) -> None:
        super().__init__(editors[0])
        for editor in editors:
            editor.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            editor.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        return False


class KnobControl(QWidget):
    """It shows and sets the knob's value at one step, which `acts_from` gives unless the knob itself settles it."""

    def __init__(self, knob: Knob, inspection: Inspection, acts_from: Callable[[], int] = int) -> None:
        super().__init__(toolTip=plain(knob.help))
        self.knob, self.inspection, self._acts_from = knob, inspection, acts_from
        self.reset = icon_button("reset", f"Reset {knob.label}", self._reset)
        policy = self.reset.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.reset.setSizePolicy(policy)

    @property
    def step(self) -> int:
        if self.knob.start_only:
            return 0
        return self.inspection.clock.step if self.knob.momentary else self._acts_from()

    def refresh(self) -> None:
        self.reset.setVisible(any(change.knob == self.knob.name for change in self.inspection.changes))

    def _adopt(self, *editors: QWidget) -> None:
        WheelGuard(*editors)
        for editor in editors:
            editor.setAccessibleName(self.knob.label)

    def _set(self, value: float) -> None:
        self.inspection.set_knobs({self.knob.name: value}, self.step)

    def _reset(self) -> None:
        self.inspection.remove(*(change for change in self.inspection.changes if change.knob == self.knob.name))


class SliderControl(KnobControl):
    """The slider spans the usual values, and the box beside it takes any that is allowed."""

    def __init__(
        self, knob: Knob, inspection: Inspection, acts_from: Callable[[], int] = int, one_line: bool = False
    ) -> None:
        super().__init__(knob, inspection, acts_from)
        low, high = knob.usual or (knob.low, knob.high)
        decimals = max(0, -floor(log10((high - low) / NOTCHES)))
        self._scale = 10**decimals
        self._dragged_at = 0  # a whole drag makes one change, even while the playhead moves
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(round(low * self._scale), round(high * self._scale))
        self.slider.setPageStep(round((high - low) * self._scale / 10))
        self.box = NumberBox(knob.low, knob.high, max(1, decimals), suffix=f" {knob.unit}".rstrip())
        self.box.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.box.setStyleSheet(":!focus:!hover { border-color: transparent; background: transparent } * { padding: 0 }")
        self._adopt(self.slider, self.box)
        self.name = name = Line()
        self._name(knob.label)
        if one_line:
            name.setMaximumWidth(WIDEST_NAME)
            self.setLayout(row((name, 2), (self.slider, 3), self.reset, self.box, gap=4))
        else:
            self.setLayout(column(row((name, 1), self.reset, self.box, gap=0), self.slider, gap=0))
        self.slider.sliderPressed.connect(self._begin_drag)
        self.slider.valueChanged.connect(lambda notch: self._set(notch / self._scale))
        self.box.valueChanged.connect(self._set)

    @property
    def step(self) -> int:
        return self._dragged_at if self.slider.isSliderDown() else super().step

    def refresh(self) -> None:
        super().refresh()
        if self.knob.name in SHAPING_KNOBS:
            shown = self.inspection.knobs.get(self.knob.name)
            self.setHidden(shown is None)
            self._name((shown or self.knob).label)
        value = self.inspection.value(self.knob.name, self.step)
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            self.slider.setValue(round(value * self._scale))
            if round(value, self.box.decimals()) != self.box.value():  # or it would wipe what is being typed
                self.box.setValue(value)

    def _name(self, label: str) -> None:
        self.name.setText(label)
        self.name.setToolTip(plain(f"{label}: {self.knob.help}"))
        for editor in (self.slider, self.box):
            editor.setAccessibleName(label)

    def _begin_drag(self) -> None:
        self._dragged_at = super().step

    def _set(self, value: float) -> None:
        super()._set(min(max(value, self.knob.low), self.knob.high))  # the box rounds its limits


class ChoiceControl(KnobControl):
    def __init__(self, knob: Knob, inspection: Inspection, acts_from: Callable[[], int] = int) -> None:
        super().__init__(knob, inspection, acts_from)
        self.box = QComboBox(minimumContentsLength=8)
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.box.addItems(knob.choices)
        self._adopt(self.box)
        self.setLayout(row(label(knob.label), self.reset, (self.box, 1), gap=2))
        self.box.activated.connect(lambda index: self._set(knob.low + index))

    def refresh(self) -> None:
        super().refresh()
        if not self.box.view().isVisible():
            self.box.setCurrentIndex(round(self.inspection.value(self.knob.name, self.step) - self.knob.low))


class ButtonControl(KnobControl):
    """For something that happens once, at the playhead."""

    def __init__(self, knob: Knob, inspection: Inspection, acts_from: Callable[[], int] = int) -> None:
        super().__init__(knob, inspection, acts_from)
        self.button = button(f"{knob.label} now", lambda: self._set(knob.high))
        self.setLayout(row((self.button, 1), self.reset, gap=2))


def control_for(knob: Knob, inspection: Inspection, acts_from: Callable[[], int]) -> KnobControl:
    once = knob.momentary and len(knob.choices) == 2
    kind = ButtonControl if once else ChoiceControl if knob.choices else SliderControl
    return kind(knob, inspection, acts_from)
