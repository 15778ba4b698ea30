"""A study's runs on one task, and their champions' scores on the test cases."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from evolution.analysis.scoring import score
from evolution.objectives import OWN, objective_of
from evolution.studies.common_test import training_worlds
from evolution.studies.design.named_tests import NamedTest
from evolution.studies.design.setting_paths import describe
from evolution.studies.divergence import divergence_notes
from evolution.studies.finalists import finalist
from evolution.studies.store.rows import RunInfo, Status
from evolution.studies.study import Study
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.networks.graph import Graph
from sim.results import Scores
from sim.task import Task
from sim.workers import Workers, in_turn

T = TypeVar("T")
Memory = dict[Hashable, tuple[Hashable, Any]]  # outlives a cohort, so that a growing study is never scored twice


@dataclass(frozen=True, eq=False)
class Entrant:
    run: RunInfo
    champion: Controller  # its task is the one that it is tested in

    @property
    def finished(self) -> bool:
        return self.run.status is Status.DONE


@dataclass(frozen=True)
class Family:
    """Treatments that differ only in one swept setting."""

    title: str
    setting: str  # empty for those that no sweep made
    members: dict[str, Any]  # each one's value, by its name


class Cohort:
    """Only runs that have a champion count. Each champion keeps its own robot, and all meet one test."""

    def __init__(self, study: Study, runs: Sequence[RunInfo], memory: Memory, test: NamedTest | None = None) -> None:
        """`test` takes the place of the usual one."""
        self.study, self._memory, self.test = study, memory, test
        stored = {name: index for index, name in enumerate(study.stored_names())}
        self.numbers = {
            name: stored[study.stored_name(name)] for name in study.treatment_names()
        }  # they choose colours
        own = {name: study.task(name) for name in dict.fromkeys(run.treatment for run in runs)}
        self.tasks: dict[str, Task] = {name: study.test_task(name) for name in own}
        self.trained_otherwise = [name for name in own if own[name].test_settings != self.tasks[name].test_settings]
        if test:
            worlds = {task: test.world(task) for task in set(self.tasks.values())}
            self.tasks = {name: worlds[task] for name, task in self.tasks.items()}
        self.task = next(iter(self.tasks.values()))
        self.objectives = {name: study.treatment(name).objective for name in own}
        formulas = {"".join(text.lower().split()).rstrip(";") for text in self.objectives.values()}
        shared = len(formulas) == 1 and formulas != {OWN}
        self.objective = next(iter(self.objectives.values())) if shared else OWN  # what a test score is
        self.objectives_differ = len(formulas) > 1
        self.runs = {name: [run for run in runs if run.treatment == name] for name in own}
        self.names = list(own)

    @cached_property
    def cases(self) -> list[Case]:
        return self.test.cases(self.task) if self.test else self.task.test_cases()

    @property
    def showcase(self) -> Case:
        """The episode that stands for the test."""
        return self.cases[len(self.cases) // 2] if self.test else self.task.showcase()

    @cached_property
    def tests(self) -> list[NamedTest]:
        """The study's further tests that suit it. If it names none, each world that its treatments trained in."""
        tests = self.study.tests() or training_worlds([self.study.treatment(name) for name in self.names])
        return [test for test in tests if all(map(test.suits, set(self.tasks.values())))]

    def under(self, test: NamedTest) -> "Cohort":
        return Cohort(self.study, [run for runs in self.runs.values() for run in runs], self._memory, test)

    @cached_property
    def entrants(self) -> dict[str, list[Entrant]]:
        return {name: [Entrant(run, self.champion(run)) for run in runs] for name, runs in self.runs.items()}

    @property
    def unfinished(self) -> int:
        return sum(run.status is not Status.DONE for runs in self.runs.values() for run in runs)

    def champion(self, run: RunInfo, generation: int | None = None) -> Controller:
        champion = self.study.champion(run, generation)
        assert champion
        return replace(champion, task=self.tasks[run.treatment])

    def measure(
        self,
        what: Hashable,
        work: Callable[[Entrant, Workers], T],
        workers: Workers,
        names: Iterable[str] | None = None,
    ) -> dict[str, list[T]]:
        """`work` on each entrant, by treatment. It is done again only when a run's champion changes."""
        found: dict[str, list[T]] = {name: [] for name in names or self.names}
        for entrant, portion in in_turn([e for name in found for e in self.entrants[name]], workers):
            champion = entrant.champion
            genes = champion.genome if isinstance(champion.genome, Graph) else champion.genome.tobytes()
            version = champion.task, champion.network, hash(genes)
            found[entrant.run.treatment].append(self.recall((what, entrant.run.id), version, work, entrant, portion))
        return found

    def recall(self, what: Hashable, version: Hashable, work: Callable[..., T], *arguments: Any) -> T:
        """The result of `work`, which is done only if `what` is not yet known for this version."""
        known = self._memory.get(what)
        if known is None or known[0] != version:
            known = self._memory[what] = version, work(*arguments)
        return known[1]

    def scores(
        self,
        workers: Workers,
        cases: Sequence[Case] | None = None,
        engine: str | None = None,
        names: Iterable[str] | None = None,
    ) -> dict[str, Scores]:
        """Each treatment's (replicates, cases) scores, on the test cases unless others are given."""
        chosen = tuple(cases or self.cases)

        def work(entrant: Entrant, portion: Workers) -> Scores:
            champion = entrant.champion
            return score([champion.on_engine(engine) if engine else champion], chosen, portion)

        found = self.measure((hash(chosen), hash(self.task), engine), work, workers, names)
        return {name: _stacked(rows) for name, rows in found.items()}

    def means(self, workers: Workers, names: Iterable[str] | None = None) -> dict[str, np.ndarray]:
        """Each champion's test score."""
        return self.means_of(self.scores(workers, names=names))

    def means_of(self, scores: Mapping[str, Scores]) -> dict[str, np.ndarray]:
        """By the objective if every treatment has the same one, and otherwise by the task's own fitness."""
        marked = {name: objective_of(self.objective, self.tasks[name]).applied(each) for name, each in scores.items()}
        return {name: each.fitness.mean(axis=1) for name, each in marked.items()}

    def finalist_scores(self, workers: Workers, names: Iterable[str] | None = None) -> dict[str, Scores]:
        """Each run's finalist on the graded cases."""

        def work(run: RunInfo, portion: Workers) -> Scores:
            task = self.tasks[run.treatment]
            return score([replace(finalist(self.study, run, portion), task=task)], task.graded_cases(), portion)

        found: dict[str, list[Scores]] = {name: [] for name in names or self.names}
        for run, portion in in_turn([run for name in found for run in self.runs[name]], workers):
            version = run, self.tasks[run.treatment]
            found[run.treatment].append(self.recall(("finalist", run.id), version, work, run, portion))
        return {name: _stacked(rows) for name, rows in found.items()}

    @cached_property
    def warnings(self) -> list[str]:
        return list(divergence_notes(self.study, (run for runs in self.runs.values() for run in runs)).values())

    def last(self, name: str, metric: str) -> np.ndarray:
        """Each replicate's value in its latest generation."""
        return np.array([self.study.history(run, [metric], run.generations - 1)[metric][0] for run in self.runs[name]])

    def typical(self, name: str, workers: Workers) -> Entrant:
        """The replicate with the median test score."""
        means = self.means(workers, [name])[name]
        return self.entrants[name][np.argsort(means, kind="stable")[len(means) // 2]]

    @cached_property
    def families(self) -> list[Family]:
        families: dict[tuple[str, str], dict[str, Any]] = {}
        for name in self.names:
            swept = self.study.swept(name)
            *fixed, (setting, value) = swept.items() or [("", None)]
            stem = self.study.stored_name(name).removesuffix(f", {describe(swept)}") if swept else ""
            title = f"{stem}, {describe(dict(fixed))}" if fixed else stem
            families.setdefault((title, setting), {})[name] = value
        return [Family(title, setting, members) for (title, setting), members in families.items()]


def _stacked(rows: list[Scores]) -> Scores:
    fields = (np.vstack([getattr(row, field) for row in rows]) for field in ("fitness", "outcome", "steps"))
    fitness, outcome, steps = fields
    return Scores(
        fitness, outcome, steps, {key: np.vstack([row.extras[key] for row in rows]) for key in rows[0].extras}
    )
