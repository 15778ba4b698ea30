"""Conditions set knobs at random in a list of cases, for training or for a test."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from math import ceil, floor
from typing import Any, Self

import numpy as np
from pydantic import ModelWrapValidatorHandler, model_validator

from sim.cases import Case, Change, Knob
from sim.errors import UserError
from sim.settings import EVOYARD, Settings, setting
from sim.task import VALIDATION_SEEDS, Task

MAX_CONDITIONS = 32


class Condition(Settings):
    """One knob, drawn evenly from a range, in some or all of the cases. `value` stands for equal ends."""

    knob: str = setting(
        "gravity",
        max_length=200,
        source=EVOYARD,
        help="Its name. With a *, as in motor_*, each case gets one that fits.",
    )
    low: float = setting(0.0, source=EVOYARD, label="From", help="The least value.")
    high: float = setting(0.0, source=EVOYARD, label="To", help="The greatest value.")
    share: float = setting(1.0, gt=0, le=1, source=EVOYARD, help="The share of cases that it applies to.")
    step: int = setting(0, ge=0, le=1_000_000, source=EVOYARD, help="When it sets in. 0 is the start.")

    @classmethod
    def _from_mapping(cls, data: dict[str, Any], handler: ModelWrapValidatorHandler[Self]) -> Self:
        if "value" in data and not data.keys() & {"low", "high"}:
            data["low"] = data["high"] = data.pop("value")
        if "value" in data or not data.keys() >= {"knob", "low", "high"}:
            raise ValueError("a condition needs a knob, and either a value or both low and high.")
        return super()._from_mapping(data, handler)

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.low > self.high:
            raise ValueError(f"{self.knob} is drawn from {self.low:g} to {self.high:g}. Put the lower value first.")
        return self

    def knobs(self, task: Task) -> list[Knob]:
        wanted = self.knob.strip().lower()
        return [knob for name, knob in task.knobs.items() if fnmatchcase(name.lower(), wanted)] or [task.knob(wanted)]

    def check(self, task: Task) -> None:
        """Raises UserError."""
        for knob in self.knobs(task):
            task.check(
                *(Case(changes=(Change(knob=knob.name, value=v, step=self.step),)) for v in (self.low, self.high))
            )
        if self.step >= task.max_steps:
            raise UserError(f"{self.knob} sets in at step {self.step:,}, but an episode has {task.max_steps:,} steps.")

    def describe(self) -> str:
        values = f"{self.low:g}" + (f" to {self.high:g}" if self.high > self.low else "")
        share = f" in {self.share:.0%} of cases" if self.share < 1 else ""
        return f"{self.knob} {values}{share}" + (f" from step {self.step:,}" if self.step else "")

    def draw(self, task: Task, rng: np.random.Generator, count: int) -> list[tuple[int, Change]]:
        """The changes to `count` cases, each with its case's place."""
        knobs, places = self.knobs(task), np.flatnonzero(evenly_spread(rng, count) < self.share).tolist()
        changes = []
        for place, which, along in zip(places, *(evenly_spread(rng, len(places)) for _ in range(2)), strict=True):
            knob = knobs[int(which * len(knobs))]
            value = self.low + (
                int(along * (self.high - self.low + 1)) if knob.choices else along * (self.high - self.low)
            )
            changes.append((place, Change.model_construct(knob=knob.name, value=float(value), step=self.step)))
        return changes


def knob_choices(task: Task) -> dict[str, str]:
    """What a form offers, with titles: each knob, and a pattern for each group that its knobs are named after."""
    choices: dict[str, str] = {}
    for knob in task.knobs.values():
        stem, title = knob.name.partition("_")[0], knob.label
        if knob.group.lower().removesuffix("s") == stem:
            choices[f"{stem}_*"] = f"One {stem} at random"
            title = title if stem in title.lower() else f"{stem.capitalize()}: {title.lower()}"
        choices[knob.name] = f"{title} ({knob.unit})" if knob.unit else title
    return choices


def usual_condition(task: Task, name: str) -> Condition:
    """Where a form starts: a knob's usual range or, for one of a group that scales, a failure in a fifth of cases."""
    knob = (condition := Condition(knob=name, low=0, high=0)).knobs(task)[0]
    if "*" in name and knob.neutral == 1:
        return condition.replace(share=0.2)
    low, high = knob.usual or (knob.low, knob.high)
    return condition.replace(
        low=ceil(1000 * low) / 1000, high=floor(1000 * high) / 1000, step=task.max_steps // 4 * knob.momentary
    )


def under(conditions: Sequence[Condition], cases: Sequence[Case], task: Task, rng: np.random.Generator) -> list[Case]:
    """The cases with the conditions drawn. A later condition on a knob replaces what was there."""
    changes = [{(change.knob, change.step): change for change in case.changes} for case in cases]
    for condition in conditions:
        for place, change in condition.draw(task, rng, len(cases)):
            changes[place][change.knob, change.step] = change
    return [
        Case.model_construct(seed=case.seed, changes=(*own.values(),)) for case, own in zip(cases, changes, strict=True)
    ]


def validation_cases(task: Task, conditions: Sequence[Condition]) -> list[Case]:
    """The same in every run."""
    cases = task.validation_cases()
    return under(conditions, cases, task, np.random.default_rng(VALIDATION_SEEDS)) if conditions else cases


def evenly_spread(rng: np.random.Generator, count: int) -> np.ndarray:
    """Uniform draws on 0 to 1, in random order, of which any interval gets its fair share to within one."""
    return (rng.permutation(count) + rng.random()) / count
