"""A claim, and the treatments that it is about. They are known by their settings, whatever a study calls them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from evolution.analysis.bands import Floats
from evolution.analysis.claims.findings import Finding
from evolution.analysis.cohort import Cohort
from evolution.runs.treatment import Treatment
from sim.workers import Workers

T = TypeVar("T")


@dataclass(frozen=True)
class Evidence:
    """A claim's treatments, by their roles in the paper."""

    cohort: Cohort
    names: dict[str, str]  # what the study calls each role
    workers: Workers

    def by_role(self, measure: Callable[..., Mapping[str, T]]) -> dict[str, T]:
        """`measure` takes workers and `names`, as the cohort's methods do."""
        found = measure(self.workers, names=list(self.names.values()))
        return {role: found[name] for role, name in self.names.items()}

    def over_time(self, metric: str, start: float, end: float) -> dict[str, Floats]:
        """Each replicate's mean from one share of its run to another."""

        def mean(values: Floats) -> float:
            first = int(start * len(values))
            return float(values[first : max(first + 1, int(end * len(values)))].mean())

        study, runs = self.cohort.study, self.cohort.runs
        return {
            role: np.array([mean(study.history(run, [metric])[metric]) for run in runs[name]])
            for role, name in self.names.items()
        }


@dataclass(frozen=True)
class Claim:
    number: str
    text: str
    roles: Sequence[str]
    test: Callable[[Evidence], Iterable[Finding]]
    least_generations: int = 0  # shorter runs cannot test it
    optional: Sequence[str] = ()  # roles without which the rest can still be tested; the claim cannot then be supported


@dataclass(frozen=True)
class Paper:
    citation: str
    scale: str  # of its own experiments
    role_of: Callable[[Treatment], str]  # empty if it has no such treatment
    claims: Sequence[Claim]

    def cast(self, cohort: Cohort) -> dict[str, str]:
        """The first of the study's treatments that fits each role. None does that asks a question of its own."""
        treatments = map(cohort.study.treatment, reversed(cohort.names))
        return {self.role_of(each): each.name for each in treatments if each.scoring().is_own and not each.conditions}
