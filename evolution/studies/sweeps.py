"""A sweep turns one treatment into several, which differ in one setting."""

import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from sim.settings import Settings, nearest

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


def plain(value: Any) -> Any:
    """A setting's value as TOML can hold it: tables with their kind first, lists, and no None."""
    if isinstance(value, Settings):
        value = value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {
            key: plain(value[key]) for key in sorted(value, key=lambda key: key != "kind") if value[key] is not None
        }
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def value_at(settings: Any, path: str) -> Any:
    """The value that a dotted path names."""
    for key in path.split("."):
        _check_key(settings, key, path)
        settings = getattr(settings, key)
    return settings


def has_setting(settings: Settings, path: str) -> bool:
    try:
        value_at(settings, path)
    except ValueError:
        return False
    return True


def assigned(settings: Any, changes: Mapping[str, Any], parent: str = "") -> dict[str, Any]:
    """The fields of `settings` with dotted paths changed, to be validated all at once."""
    fields = dict(settings)
    inner: dict[str, dict[str, Any]] = {}
    for path, value in changes.items():
        key, _, rest = path.partition(".")
        _check_key(settings, key, parent + path)
        if rest:
            inner.setdefault(key, {})[rest] = value
        else:
            fields[key] = value
    for key, below in inner.items():
        if key in changes or "kind" in below:  # another kind of part starts from its own defaults
            start = changes.get(key, {})
            fields[key] = _nested(plain(start) if isinstance(start, Mapping | Settings) else {"kind": start}, below)
        else:
            _check_key(fields[key], next(iter(below)).partition(".")[0], f"{parent}{key}.{next(iter(below))}")
            kind = {"kind": fields[key].kind} if hasattr(fields[key], "kind") else {}
            fields[key] = kind | assigned(fields[key], below, f"{parent}{key}.")
    return fields


def _nested(table: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    for path, value in changes.items():
        key, _, rest = path.partition(".")
        start = table.get(key, {})
        table[key] = _nested(start if isinstance(start, dict) else {"kind": start}, {rest: value}) if rest else value
    return table


def _check_key(settings: Any, key: str, path: str) -> None:
    keys = list(type(settings).model_fields) if isinstance(settings, Settings) else []
    if key not in keys and not (key == "kind" and hasattr(settings, "kind")):
        hint = f' Did you mean "{nearest(key, keys)}" for "{key}"?' if keys else ""
        raise ValueError(f'there is no setting "{path}".{hint}')


def describe(changes: Mapping[str, Any]) -> str:
    """As in "fuzz 1.1, count 5"."""
    short = [path.removesuffix(".kind").rpartition(".")[2] for path in changes]
    labels = short if len(set(short)) == len(short) else list(changes)
    return ", ".join(f"{label} {_in_words(value)}" for label, value in zip(labels, changes.values(), strict=True))


def _in_words(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(_in_words(item) if key == "kind" else f"{key} {_in_words(item)}" for key, item in value.items())
    if isinstance(value, list):
        return "x".join(map(_in_words, value))
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
