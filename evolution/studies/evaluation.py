"""Scores saved controllers on chosen cases."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

import numpy as np

import resources
from evolution.formulas import FormulaError
from evolution.objectives import objective_of
from evolution.studies.design.named_tests import with_settings
from evolution.studies.design.setting_paths import describe
from evolution.studies.store.database import is_study
from evolution.studies.study import Study
from sim.cases import Case, Change
from sim.conditions import Condition, validation_cases
from sim.controllers.controller import Controller
from sim.controllers.files import read_controllers
from sim.errors import UserError
from sim.parsing import parse
from sim.pluggable import blaming_plugins, require_plugins
from sim.results import Scores
from sim.settings import nearest
from sim.task import Task
from sim.workers import Workers

CHAMPIONS = resources.FOLDER / "champions"
MAX_CASES = 100_000
BATCH = 20_000  # episodes, or one controller's
DEFAULT_SEEDS = range(100)
JITTER_SEEDS = (3 * 2**32, 2**34)  # apart from those of training, validation and test starts


def champion_names() -> list[str]:
    return sorted([*_built_controllers(), *(path.stem for path in CHAMPIONS.glob("*.json"))])


def _built_controllers() -> dict[str, str]:
    return {name: maker for task in Task.members().values() for name, maker in task.named_controllers.items()}


def load_controllers(source: str | Path, task: Any = None) -> list[Controller]:
    """A shipped controller by name, a controller file, a study's champions, or another program's file.

    `task`, as in a treatment, is for neat-python's JSON, which names none.
    """
    if isinstance(source, str) and (name := source.lower()) in champion_names():
        maker = _built_controllers().get(name)
        return [resolve_name(maker)()] if maker else read_controllers(CHAMPIONS / f"{name}.json")
    if not (path := Path(source)).exists():
        hint = "" if path.suffix else f' The nearest champion is "{nearest(path.name, champion_names())}".'
        raise UserError(f"{source} is neither a shipped champion nor a file.{hint}")
    if not is_study(path):
        return read_controllers(path, None if task is None else parse(Task, task, "task"))
    if not (champions := Study(path).champions()):
        raise UserError(f"{path} has no champion yet, as no run has finished a generation.")
    return champions


@dataclass(frozen=True)
class Trial:
    """What to score on. With nothing chosen: a task's stock episodes 0 to 99, or else its default graded cases."""

    engine: str | None = None  # None: the controller's own
    settings: Mapping[str, Any] = field(default_factory=dict)  # of the task, by dotted path
    along: tuple[str, Sequence[float]] | None = None  # a case for each of these values of a knob
    jitter: int = 0  # starts for each case; 0 is the exact start
    seed: int = 0  # draws those starts
    seeds: Sequence[int] | None = None  # of the task's stock episodes
    cases: Literal["validation", "test"] | None = None  # those that chose the champion, or those of its test score
    knobs: dict[str, float] = field(default_factory=dict)  # set from the start of every case
    perturbation: Case | None = None  # the one case; or, if others are chosen, changes to each of them
    objective: str | None = None  # formulas, each of which gets a column
    spelling: Mapping[str, str] = field(default_factory=dict)  # the options that a knob or a setting was given as

    def task_of(self, controller: Controller) -> Task:
        return controller.test if self.cases == "test" and controller.test else controller.task

    def plan(self, task: Task, conditions: Sequence[Condition] = ()) -> tuple[Task, list[Case]]:
        require_plugins(task)
        task, cases = self._starts(task)
        task = self._configured(task)
        if self.cases:
            cases = task.test_cases() if self.cases == "test" else validation_cases(task, conditions)
        cases = self._jittered(cases) if self.jitter else cases
        knobs = [parse(Change, {"knob": knob, "value": value}, knob) for knob, value in self.knobs.items()]
        if knobs or self.perturbation:
            saved = self.perturbation or Case()
            cases = [saved.replace(seed=case.seed).changed(*case.changes, *knobs) for case in cases]
        for case in {case.changes: case for case in cases}.values():
            task.check(case)
        return task, cases

    def _starts(self, task: Task) -> tuple[Task, list[Case]]:
        knob, values = self.along or ("", None)
        option = self.spelling.get(knob, knob)
        given = {option: values, "seeds": self.seeds, "cases": self.cases}
        if len(chosen := [name for name, value in given.items() if value is not None]) > 1:
            raise UserError(f"Choose {' or '.join(chosen)}, not both.")
        if self.cases:
            if self.cases not in ("validation", "test"):
                raise UserError(f'cases is "{self.cases}", but must be "validation" or "test".')
            return task, []
        if values is not None:
            _require(task, option, knob in task.knobs)
            changes = [[{"knob": knob, "value": value}] for value in _counted(values, option)]
            return task, [parse(Case, {"changes": change}, option) for change in changes]
        if self.perturbation and not chosen:
            return task, [self.perturbation]
        if stock := task.stock():
            seeds = _counted(DEFAULT_SEEDS if self.seeds is None else self.seeds, "seeds")
            return stock, [parse(Case, {"seed": seed}, "seeds") for seed in seeds]
        _require(task, "seeds", not chosen)
        return task, Task.model_validate(task.kind).graded_cases()

    def _configured(self, task: Task) -> Task:
        own: dict[str, Any] = {"engine": self.engine} if self.engine else {}
        if self.jitter:
            _require(task, "jitter", bool(task.jitter_settings))
            usual = type(task).model_fields  # so that it means the same for every controller
            own |= {name: usual[name].default for name in task.jitter_settings}
        return with_settings(task, {**own, **self.settings}, self.spelling)

    def _jittered(self, cases: list[Case]) -> list[Case]:
        if not 0 <= self.jitter <= (most := MAX_CASES // len(cases)):
            raise UserError(f"jitter is {self.jitter:,}, but with {len(cases):,} cases must be from 0 to {most:,}.")
        if self.seed < 0:
            raise UserError(f"seed is {self.seed}, but must be at least 0.")
        seeds = np.random.default_rng(self.seed).integers(*JITTER_SEEDS, (len(cases), self.jitter)).tolist()
        return [case.replace(seed=seed) for case, row in zip(cases, seeds, strict=True) for seed in row]


def _require(task: Task, option: str, applies: bool) -> None:
    if not applies:
        raise UserError(f'"{option}" does not apply to a controller of the {task.kind} task.')


def _counted(values: Sequence[Any], name: str) -> Sequence[Any]:
    if not 1 <= len(values[: MAX_CASES + 1]) <= MAX_CASES:
        raise UserError(f"{name} must give from 1 to {MAX_CASES:,} cases.")
    return values


def describe_case(case: Case) -> str:
    """As in "seed=3 thruster_left=0.35@40"."""
    changes = [f"{c.knob}={c.value:.9g}" + (f"@{c.step}" if c.step else "") for c in case.changes[:8]]
    more = [f"and {len(case.changes) - 8} more"] * (len(case.changes) > 8)
    return " ".join([f"seed={case.seed}"] * (case.seed is not None) + changes + more) or "default"


def _world(controller: Controller) -> tuple[Task, tuple[Condition, ...]]:
    return controller.task, controller.conditions


class Evaluation:
    """Making one checks everything. Its rows come by controller and then by case, as they are scored."""

    def __init__(self, controllers: Sequence[Controller], trial: Trial) -> None:
        self.controllers = controllers = [replace(each, task=trial.task_of(each)) for each in controllers]
        self._trial = trial
        self._plans = {world: trial.plan(*world) for world in dict.fromkeys(map(_world, controllers))}
        self.tasks = [task for task, _ in self._plans.values()]
        for task in self.tasks:
            task.require_engine()
        cases = (case for _, cases in self._plans.values() for case in cases)
        self._knobs = list(dict.fromkeys(knob for case in cases for knob in case.at_start()))
        names = (name for task in self.tasks for name in self._columns(task, Scores.pending(0, task.extras)))
        self._results = list(dict.fromkeys(names))
        self.header = ["controller", "case", *self._results, "seed", *self._knobs]
        self.case_counts = [len(self._plans[_world(each)][1]) for each in controllers]
        self.episodes = sum(self.case_counts)

    def notes(self) -> list[str]:
        """The tasks' notices, and where a controller's own world makes its episodes other than the stock ones."""
        notes = [task.notice for task in self.tasks if task.notice]
        trial = self._trial
        for (own, _), (task, _) in self._plans.items():
            if own.stock() and not (trial.cases or trial.along or (trial.perturbation and trial.seeds is None)):
                fields = type(task).model_fields
                kept = {k: v for k, v in own if k in task.knobs and dict(task)[k] == v != fields[k].default}
                if kept := {name: value for name, value in kept.items() if name not in trial.knobs}:
                    undo = " ".join(f"--set {name}={fields[name].default:g}" for name in kept)
                    notes.append(f"These episodes keep the controller's own {describe(kept)}. For stock ones: {undo}")
        return list(dict.fromkeys(notes))

    def rows(self, cores: int | None = None, watch: Callable[[float], None] | None = None) -> Iterator[list[Any]]:
        """`watch` is given the share that is done."""
        done = size = 0
        report = watch and (lambda share: watch((done + share * size) / self.episodes))
        with Workers(cores, report) as workers, blaming_plugins():
            for task in self.tasks:
                task.prepare(workers)
            for (own, network), alike in groupby(self.controllers, lambda each: (_world(each), each.network)):
                (task, cases), group = self._plans[own], list(alike)
                for first in range(0, len(group), step := max(1, BATCH // len(cases))):
                    batch = group[first : first + step]
                    done, size = done + size, len(batch) * len(cases)
                    scores = task.evaluate(network, [each.genome for each in batch], cases, workers)
                    yield from self._rows(task, batch, cases, scores)

    def _rows(self, task: Task, batch: list[Controller], cases: list[Case], scores: Scores) -> Iterator[list[Any]]:
        columns = self._columns(task, scores)
        arrays = [columns.get(name, np.full(scores.fitness.shape, np.nan)) for name in self._results]
        labels = [describe_case(case) for case in cases]
        starts = [[case.seed, *(case.at_start().get(knob, np.nan) for knob in self._knobs)] for case in cases]
        for index, controller in enumerate(batch):
            results = zip(*(array[index].tolist() for array in arrays), strict=True)
            for label, start, result in zip(labels, starts, results, strict=True):
                yield [controller.name, label, *result, *start]

    def _columns(self, task: Task, scores: Scores) -> dict[str, np.ndarray]:
        verdicts = task.verdicts(scores)
        columns = {"fitness": scores.fitness, "outcome": verdicts["outcome"], "steps": scores.steps, **scores.extras}
        columns |= {"success": task.measured(scores, "success").astype(int), **verdicts}
        if self._trial.objective is not None:
            try:
                columns |= objective_of(self._trial.objective, task).columns(scores)
            except FormulaError as error:
                raise UserError(f"objective: {error}") from None
        return columns
