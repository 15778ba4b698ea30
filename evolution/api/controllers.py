"""Scoring and replaying controllers, and lending the engines to other libraries."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from warnings import warn

import numpy as np

from evolution.analysis import robustness as curves
from evolution.analysis import traces as recorded
from evolution.api.tables import StudySource, Table, opened, run_columns, table_of
from evolution.papers.shorthands import trial_of
from evolution.runs.treatment import Treatment
from evolution.studies.evaluation import Evaluation, load_controllers
from evolution.studies.store.database import is_study
from evolution.studies.study import Study
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.networks.shapes import Genomes
from sim.parsing import parse
from sim.pluggable import blaming_plugins, require_plugins
from sim.results import Replay, Scores
from sim.workers import Workers

ControllerSource = Controller | str | Path


def evaluate(
    controllers: Controller | Sequence[Controller] | StudySource, *, workers: int | None = None, **trial: Any
) -> Table:
    """A row for each controller on each case. The keywords mirror the options of `evoyard evaluate`."""
    study = None
    if isinstance(controllers, Study) or (isinstance(controllers, str | Path) and is_study(Path(controllers))):
        study = opened(controllers)
        champions = {run: champion for run in study.runs() if (champion := study.champion(run))}
        controllers = list(champions.values()) or load_controllers(study.path)
    elif isinstance(controllers, str | Path):
        controllers = load_controllers(controllers)
    evaluation = Evaluation([controllers] if isinstance(controllers, Controller) else controllers, trial_of(**trial))
    for note in evaluation.notes():
        warn(note, stacklevel=2)
    table = table_of(evaluation.header, evaluation.rows(workers))
    return table | run_columns(study, list(champions), evaluation.case_counts) if study else table


def score_genomes(
    treatment: Treatment | Mapping[str, Any],
    genomes: Genomes,
    cases: Sequence[Case] | None = None,
    *,
    workers: Workers | int | None = None,
) -> Scores:
    """Each row of weights on each case (None: the validation cases), with the treatment's task and network.

    In a loop, give it `Workers` that stay open.
    """
    treatment = treatment if isinstance(treatment, Treatment) else parse(Treatment, treatment, "treatment")
    require_plugins(task := treatment.task)
    with nullcontext(workers) if isinstance(workers, Workers) else Workers(workers) as cores, blaming_plugins():
        return task.evaluate(
            treatment.network, genomes, treatment.validation_cases() if cases is None else cases, cores
        )


def replay(controller: ControllerSource, case: Case | None = None, *, pictures: bool = False) -> Replay:
    """One episode, step by step. With no case, it is the one that the window shows first."""
    one = _one(controller)
    with blaming_plugins():
        return one.task.replay(one.network, one.genome, case or one.task.showcase(), pictures=pictures)


def traces(controller: ControllerSource, case: Case | None = None) -> Table:
    """A row for each step of one episode, as Inspect saves it."""
    return recorded.traces((one := _one(controller)).task, replay(one, case))


def robustness(
    controller: ControllerSource,
    knob: str,
    values: Sequence[float] | None = None,
    *,
    case: Case | None = None,
    step: int = 0,
    starts: int = 3,
    workers: int | None = None,
) -> Table:
    """A row for each of a knob's `values` (None: its usual range) from each start, as Inspect plots it."""
    task = (one := _one(controller)).task
    task.knob(knob)
    sweep = curves.sweep_of(one, case or task.showcase(), knob, step, starts, values)
    with Workers(workers) as cores:
        [curve] = curves.robustness(task, {one.name: [one]}, sweep, cores)
    return {
        knob: np.repeat(sweep.values, starts),
        "start": np.tile(np.arange(starts), len(sweep.values)),
        "fitness": curve.fitness.ravel(),
        "outcome": np.array([outcome.name for outcome in task.outcomes])[curve.outcome.ravel()],
    }


def vector_env(task: Any, count: int) -> Any:
    """A `gymnasium.vector.VectorEnv` of `count` worlds on the fast engine. `task` is as in a treatment."""
    from sim.engines.compiled.vector import FastVectorEnv

    return FastVectorEnv(task, count)


def _one(source: ControllerSource) -> Controller:
    if isinstance(source, Controller):
        return source
    if len(found := load_controllers(source)) > 1:
        raise UserError(f"{source} holds {len(found):,} controllers. Choose one of load_controllers(...).")
    return found[0]
