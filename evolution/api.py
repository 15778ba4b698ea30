"""Evoyard from Python: build a design, run it, load its results as tables, and evaluate controllers.

A table is a dict of equally long NumPy arrays, which `pandas.DataFrame` and `polars.DataFrame` accept as it is.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evolution.plugins import load_plugin
from evolution.runs.treatment import Treatment
from evolution.studies.creating import extend_study
from evolution.studies.design.design import Design, preset_names
from evolution.studies.design.sweeps import Range, Sweep
from evolution.studies.evaluation import Evaluation, Trial, load_controllers
from evolution.studies.export import RUN_COLUMNS, metric_names, run_rows
from evolution.studies.hosts.estimate import estimate
from evolution.studies.hosts.progress import Progress
from evolution.studies.hosts.runner import Runner
from evolution.studies.hosts.starting import Report, run_design, run_to_the_end
from evolution.studies.store.rows import Status
from evolution.studies.study import Study
from sim.cases import Case, Change
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.settings import nearest

__all__ = [
    "Case", "Change", "Controller", "Design", "Range", "Study", "Sweep", "Treatment", "UserError",
    "estimate", "evaluate", "generations_table", "load_controllers", "load_plugin", "preset_names",
    "resume", "run", "runs_table",
]  # fmt: skip

Table = dict[str, np.ndarray]


def run(
    design: Design | str | Path,
    out: str | Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    report: Report = None,
) -> Study:
    """Run a design, a preset or a TOML file into a new study. If any run fails, raise once the others have ended."""
    design = design if isinstance(design, Design) else Design.load(design)
    return _checked(out, run_design(design, Path(out), workers, scheduler, report, overwrite=overwrite))


def resume(
    study: Study | str | Path,
    *,
    generations: int | None = None,
    replicates: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    report: Report = None,
) -> Study:
    """Finish a study, or extend it to new totals. Cancelled runs stay as they are."""
    path = _opened(study).path
    extend_study(path, generations, replicates)
    runner = Runner(path, workers, scheduler, report)
    runner.carry_on()
    return _checked(path, run_to_the_end(runner))


def generations_table(study: Study | str | Path, metrics: Iterable[str] | None = None) -> Table:
    """A row for each generation of each run: treatment, replicate, generation, then `metrics` (None: all)."""
    study = _opened(study)
    runs = study.runs()
    known = [*metric_names(study, runs), "seconds"]
    names = list(dict.fromkeys(["generation", *(known if metrics is None else metrics)]))
    if wrong := [name for name in names if name not in known]:
        raise UserError(f'{study.path} has no metric "{wrong[0]}". Did you mean "{nearest(wrong[0], known)}"?')
    lengths = [run.generations for run in runs]
    table = {
        "treatment": np.repeat(np.array([run.treatment for run in runs], object), lengths),
        "replicate": np.repeat(np.array([run.replicate for run in runs], int), lengths),
        **{name: np.empty(sum(lengths), int if name == "generation" else float) for name in names},
    }
    for each, end in zip(runs, np.cumsum(lengths), strict=True):
        for name, column in study.history(each, names).items():
            table[name][end - each.generations : end] = column[: each.generations]
    return table


def runs_table(study: Study | str | Path) -> Table:
    """A row for each run, with its status and its champion's validation score."""
    study = _opened(study)
    return _table(RUN_COLUMNS, run_rows(study, study.runs()))


def evaluate(
    controllers: Controller | Sequence[Controller] | Study | str | Path, *, workers: int | None = None, **trial: Any
) -> Table:
    """A row for each controller on each case. `trial` takes the fields of `Trial`, which mirror `evoyard evaluate`."""
    if isinstance(controllers, Study | str | Path):
        controllers = load_controllers(controllers.path if isinstance(controllers, Study) else controllers)
    evaluation = Evaluation([controllers] if isinstance(controllers, Controller) else controllers, Trial(**trial))
    return _table(evaluation.header, evaluation.rows(workers))


def _opened(study: Study | str | Path) -> Study:
    return study if isinstance(study, Study) else Study(study)


def _checked(path: str | Path, progress: Progress) -> Study:
    if failed := [run for run in progress.runs if run.status is Status.FAILED]:
        raise UserError(f'{path}: {len(failed)} of its runs failed. "{failed[0].name}": {failed[0].error}')
    return Study(path)


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    columns = list(zip(*rows, strict=True)) or [()] * len(header)
    return {name: np.array(column) for name, column in zip(header, columns, strict=True)}
