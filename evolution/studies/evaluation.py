"""Scores saved controllers on chosen cases."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import numpy as np

import resources
from evolution.studies.store.database import is_database
from evolution.studies.study import Study
from sim.cases import Case, Change
from sim.controllers.controller import Controller
from sim.controllers.files import read_controllers
from sim.errors import UserError
from sim.parsing import parse
from sim.results import Scores
from sim.settings import nearest
from sim.task import Task
from sim.tasks.lander.heuristic import heuristic
from sim.workers import Workers

CHAMPIONS = resources.FOLDER / "champions"
MAX_CASES = 100_000
BATCH = 20_000  # episodes, or one controller's
DEFAULT_SEEDS = range(100)
JITTER_SEEDS = (3 * 2**32, 2**34)  # apart from those of training, validation and test starts


def champion_names() -> list[str]:
    return sorted(["heuristic", *(path.stem for path in CHAMPIONS.glob("*.json"))])


def load_controllers(source: str | Path) -> list[Controller]:
    """A shipped champion by name, `heuristic`, a controller file, a study's champions, or an authors' population."""
    if isinstance(source, str) and (name := source.lower()) in champion_names():
        return [heuristic()] if name == "heuristic" else read_controllers(CHAMPIONS / f"{name}.json")
    if not (path := Path(source)).exists():
        hint = "" if path.suffix else f' The nearest champion is "{nearest(path.name, champion_names())}".'
        raise UserError(f"{source} is neither a shipped champion nor a file.{hint}")
    if path.suffix != ".study" and not is_database(path):
        return read_controllers(path)
    if not (champions := Study(path).champions()):
        raise UserError(f"{path} has no champion yet, as no run has finished a generation.")
    return champions


@dataclass(frozen=True)
class Trial:
    """What to score on. With nothing chosen, a walker meets the paper's 100 walls and a pilot seeds 0 to 99."""

    engine: str | None = None  # None, here and for the body: the controller's own
    body: str | None = None
    walls: Sequence[float] | None = None  # m
    jitter: int = 0  # starts for each case; 0 is the exact start
    seed: int = 0  # draws those starts
    seeds: Sequence[int] | None = None  # of the task's stock episodes
    cases: Literal["validation", "test"] | None = None  # the fixed cases of the controller's own task
    knobs: dict[str, float] = field(default_factory=dict)  # set from the start of every case
    perturbation: Case | None = None  # the one case; or, if others are chosen, changes to each of them

    def plan(self, task: Task) -> tuple[Task, list[Case]]:
        task, cases = self._starts(task)
        task = self._configured(task)
        cases = self._jittered(cases) if self.jitter else cases
        knobs = [parse(Change, {"knob": knob, "value": value}, knob) for knob, value in self.knobs.items()]
        if knobs or self.perturbation:
            saved = self.perturbation or Case()
            cases = [saved.replace(seed=case.seed).changed(*case.changes, *knobs) for case in cases]
        for case in {case.changes: case for case in cases}.values():
            task.check(case)
        return task, cases

    def _starts(self, task: Task) -> tuple[Task, list[Case]]:
        chosen = [name for name in ("walls", "seeds", "cases") if getattr(self, name) is not None]
        if len(chosen) > 1:
            raise UserError(f"Choose {' or '.join(chosen)}, not both.")
        if self.cases:
            return task, task.test_cases() if self.cases == "test" else task.validation_cases()
        if self.walls is not None:
            _require(task, "walls", "wall_height" in task.knobs)
            changes = [[{"knob": "wall_height", "value": wall}] for wall in _counted(self.walls, "walls")]
            return task, [parse(Case, {"changes": change}, "walls") for change in changes]
        if self.perturbation and not chosen:
            return task, [self.perturbation]
        if stock := getattr(task, "stock", None):
            seeds = _counted(DEFAULT_SEEDS if self.seeds is None else self.seeds, "seeds")
            return stock(), [parse(Case, {"seed": seed}, "seeds") for seed in seeds]
        _require(task, "seeds", not chosen)
        return task, Task.model_validate(task.kind).graded_cases()

    def _configured(self, task: Task) -> Task:
        table: dict[str, Any] = task.model_dump() | ({"engine": self.engine} if self.engine else {})
        if self.body:
            _require(task, "body", "body" in table)
            table["body"]["variant"] = self.body
        if self.jitter:
            _require(task, "jitter", "jitter_distance" in table)
            del table["jitter_distance"], table["jitter_angle"]  # so that it means the same for every controller
        return parse(Task, table, f"The {task.kind} task")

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


class Evaluation:
    """Making one checks everything. Its rows come by controller and then by case, as they are scored."""

    def __init__(self, controllers: Sequence[Controller], trial: Trial) -> None:
        self.controllers = controllers
        self._plans = {task: trial.plan(task) for task in dict.fromkeys(each.task for each in controllers)}
        self.tasks = [task for task, _ in self._plans.values()]
        for task in self.tasks:
            task.require_engine()
        cases = (case for _, cases in self._plans.values() for case in cases)
        self._knobs = list(dict.fromkeys(knob for case in cases for knob in case.at_start()))
        self._extras = list(dict.fromkeys(name for task in self.tasks for name in task.extras))
        self.header = ["controller", "case", "fitness", "outcome", "steps", *self._extras, "seed", *self._knobs]
        self.episodes = sum(len(self._plans[each.task][1]) for each in controllers)

    def rows(self, cores: int | None = None, watch: Callable[[float], None] | None = None) -> Iterator[list[Any]]:
        """`watch` is given the share that is done."""
        done = size = 0
        with Workers(cores, watch and (lambda share: watch((done + share * size) / self.episodes))) as workers:
            for task in self.tasks:
                task.prepare(workers)
            for (own, network), alike in groupby(self.controllers, lambda each: (each.task, each.network)):
                (task, cases), group = self._plans[own], list(alike)
                for first in range(0, len(group), step := max(1, BATCH // len(cases))):
                    batch = group[first : first + step]
                    done, size = done + size, len(batch) * len(cases)
                    scores = task.evaluate(network, [each.genome for each in batch], cases, workers)
                    yield from self._rows(task, batch, cases, scores)

    def _rows(self, task: Task, batch: list[Controller], cases: list[Case], scores: Scores) -> Iterator[list[Any]]:
        absent = np.full(scores.fitness.shape, np.nan)
        arrays = (scores.fitness, scores.outcome, scores.steps, *(scores.extras.get(n, absent) for n in self._extras))
        labels = [describe_case(case) for case in cases]
        starts = [[case.seed, *(case.at_start().get(knob, np.nan) for knob in self._knobs)] for case in cases]
        for index, controller in enumerate(batch):
            results = zip(*(array[index].tolist() for array in arrays), strict=True)
            for label, start, (fitness, outcome, *rest) in zip(labels, starts, results, strict=True):
                yield [controller.name, label, fitness, task.outcomes[outcome].name, *rest, *start]
