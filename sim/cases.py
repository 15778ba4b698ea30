"""A case is plain data: one episode's start, and whatever is done to the world from some step on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from pydantic import Field

from sim.settings import Settings

MAX_CHANGES = 10_000


@dataclass(frozen=True)
class Knob:
    """Something about a task's world or controller that a case can set."""

    name: str
    label: str
    help: str
    neutral: float  # its value when no case sets it
    low: float
    high: float
    unit: str = ""
    group: str = "World"  # forms gather knobs under this heading
    usual: tuple[float, float] | None = None  # what sliders and curves span, where narrower than low to high
    choices: tuple[str, ...] = ()  # names of the whole values from `low` on, if it is not continuous
    momentary: bool = False  # acts on one step, then returns to neutral
    start_only: bool = False  # shapes the start, so it cannot change later


class Change(Settings):
    """Sets a knob. The state at `step` is the last that the change leaves untouched."""

    knob: str
    value: float
    step: int = Field(0, ge=0, le=1_000_000)


class Case(Settings):
    """`seed` draws the start. None means the task's exact start, where it has one."""

    seed: int | None = Field(None, ge=0, lt=2**63)
    changes: tuple[Change, ...] = Field((), max_length=MAX_CHANGES)

    @classmethod
    def of(cls, seed: int | None = None, **knobs: float) -> Self:
        """A case whose knobs are set from the start, as in `Case.of(gravity=2)`."""
        return cls(seed=seed, changes=tuple(Change(knob=knob, value=value) for knob, value in knobs.items()))

    def changed(self, *changes: Change) -> Self:
        """This case with more changes. One to the same knob at the same step replaces the earlier one."""
        merged = {(change.knob, change.step): change for change in (*self.changes, *changes)}
        return self.replace(changes=tuple(merged.values()))

    def at_start(self) -> dict[str, float]:
        return {change.knob: change.value for change in self.changes if change.step == 0}


class PreparedCases(tuple[Case, ...]):
    """Cases that keep their starts once a task has laid them out. Use it for cases that are run more than once."""

    @cached_property
    def layouts(self) -> dict[Any, Any]:
        """By task."""
        return {}
