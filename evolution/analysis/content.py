"""What the Results page and a report both show."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from math import floor, isnan, log10
from typing import Any

from evolution.studies.style import Style
from sim.workers import Workers

Cell = str | int | float
FIGURES = 3  # significant, in what people read. CSV files have them all.


class Verdict(StrEnum):
    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Options:
    reference: bool = False  # also score the champions on the task's reference engine
    smooth: bool = False  # filter curves over time
    paired: bool = False  # compare treatments replicate by replicate
    style: Style | None = None  # None: the study's own


@dataclass(frozen=True)
class Table:
    key: str  # names its file
    title: str  # empty if it only holds a figure's data, and is not for reading
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Content:
    caption: str
    tables: Sequence[Table] = ()
    draw: Callable[[Any], None] | None = None  # on a `Canvas`
    height: float = 3.2  # inches, which the figure needs at two columns' width
    style: Style = field(default_factory=Style)
    colours: Mapping[int, str] = field(default_factory=dict)  # that the style gives, by treatment's number


@dataclass(frozen=True)
class Exhibit:
    """A figure or some tables, which cost nothing until they are made."""

    key: str  # names its files
    title: str
    make: Callable[[Workers], Content]


def readable(value: Cell) -> str:
    if isinstance(value, str):
        return str(value)
    if isnan(value):
        return "–"
    if isinstance(value, int):
        return f"{value:,}"
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value + 0.0:.2g}".replace("-", "−", int(value < 0))
    return f"{value:,.{max(0, FIGURES - 1 - floor(log10(abs(value))))}f}".replace("-", "−")


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name
