"""The one rule by which every box reads a number, whatever the system's locale. Numbers are shown with a point."""

import re
from math import inf, isfinite

from PySide6.QtCore import QLocale
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QDoubleSpinBox

from sim.errors import UserError

GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,.'\s])\d{3}(\1\d{3})*")
FRACTION = re.compile(r"(.*)([,.])(\d*(?:e[-+]?\d+)?)", re.IGNORECASE)
NUMBER_SO_FAR = re.compile(r"[-+−\d,.'\se]*", re.IGNORECASE)
MOST_DECIMALS = 6


def read_number(text: str, whole: bool = False, low: float = -inf, high: float = inf) -> int | float | None:
    """A point or a comma marks the fraction. Where there can be none, they group thousands. None if it is no number.

    "1,500" is refused if both 1.5 and 1500 are from `low` to `high`.
    """
    text = text.strip().replace("−", "-")
    if grouped := GROUPED.fullmatch(text):
        thousands, mark = int(text.replace(grouped[1], "")[:400]), grouped[1]
        if whole or text.count(mark) > 1 or mark not in ",.":
            return thousands
        if mark == "," and low <= thousands <= high:
            if low <= (fraction := float(text.replace(",", "."))) <= high:
                raise UserError(f"{text} could mean {fraction:g} or {thousands}. Type one of those.")
            return thousands
    elif (split := FRACTION.fullmatch(text)) and (grouped := GROUPED.fullmatch(split[1])) and split[2] != grouped[1]:
        text = f"{split[1].replace(grouped[1], '')}.{split[3]}"
    for kind in (int, float):
        try:
            number = kind(text.replace(",", "."))
        except ValueError:
            continue
        return number if kind is int or isfinite(number) else None
    return None


class NumberBox(QDoubleSpinBox):
    """It shows `places` decimals, and more if they are typed. With none, it holds a whole number."""

    def __init__(self, low: float, high: float, places: int = 0, prefix: str = "", suffix: str = "") -> None:
        self._places = places
        super().__init__(prefix=prefix, suffix=suffix, decimals=places and MOST_DECIMALS, singleStep=10.0**-places)
        self.setLocale(QLocale.c())
        self.setRange(low, high)
        self.setKeyboardTracking(False)

    @property
    def whole_value(self) -> int:
        self.interpretText()
        return round(self.value())

    def textFromValue(self, value: float) -> str:
        usual = f"{value:z.{self._places}f}"
        return usual if float(usual) == value else f"{value:z.{MOST_DECIMALS}f}".rstrip("0").rstrip(".")

    def valueFromText(self, text: str) -> float:
        return self.value() if (number := self._read(text)) is None else number

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        """No key of a number is ever dropped, as the rest would then read as another number."""
        state = QValidator.State.Intermediate if NUMBER_SO_FAR.fullmatch(self._bare(text)) else QValidator.State.Invalid
        return QValidator.State.Acceptable if self._read(text) is not None else state, text, position

    def fixup(self, text: str) -> str:
        return text

    def _bare(self, text: str) -> str:
        return text.strip().removeprefix(self.prefix().strip()).removesuffix(self.suffix().strip())

    def _read(self, text: str) -> float | None:
        try:
            number = read_number(self._bare(text), not self._places, self.minimum(), self.maximum())
        except UserError:
            return None
        fits = number is not None and self.minimum() <= number <= self.maximum() and (self._places or not number % 1)
        return float(number) if number is not None and fits else None
