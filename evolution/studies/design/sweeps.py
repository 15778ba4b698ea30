"""A sweep turns one treatment into several, which differ in one setting."""

from decimal import Decimal
from typing import Any, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from evolution.studies.design.setting_paths import plain
from sim.settings import Settings

MAX_VALUES = 1_000


class Range(Settings):
    """Evenly spaced numbers. `last` is included if a step lands on it."""

    first: int | float
    last: int | float
    step: int | float = 1

    @model_validator(mode="after")
    def _is_short(self) -> Self:
        if self.step <= 0 or self.last < self.first:
            raise ValueError("step must be above 0, and last must be at least first.")
        if self._steps() >= MAX_VALUES:
            raise ValueError(f"it has more than {MAX_VALUES:,} values, which is the limit.")
        return self

    def _steps(self) -> Decimal:
        return (Decimal(str(self.last)) - Decimal(str(self.first))) / Decimal(str(self.step))

    def values(self) -> tuple[int | float, ...]:
        first, step = Decimal(str(self.first)), Decimal(str(self.step))  # decimal, so that 1 + 0.1 + 0.1 is 1.2
        number = type(self.first + self.step)
        return tuple(number(first + step * i) for i in range(int(self._steps()) + 1))


class Sweep(Settings):
    """Gives a setting each of several values. Sweeps of one treatment multiply."""

    setting: str  # a dotted path, as in "task.max_wall"
    values: tuple[JsonValue, ...] = Field((), max_length=MAX_VALUES)
    range: Range | None = None
    treatment: str = ""  # its name; empty for all of them

    @field_validator("values", mode="before")
    @classmethod
    def _as_plain_data(cls, values: Any) -> Any:
        return [plain(value) for value in values] if isinstance(values, list | tuple) else values

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.values) == bool(self.range):
            raise ValueError(f"the sweep of {self.setting} needs either values or a range, and not both.")
        if self.setting == "name":
            raise ValueError("a treatment's name cannot be swept.")
        return self

    @property
    def points(self) -> tuple[JsonValue, ...]:
        return self.range.values() if self.range else self.values
