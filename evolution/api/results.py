"""What a study holds, as tables and as objects."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from evolution.api.tables import StudySource, Table, opened, run_columns, swept_columns, table_of
from evolution.runs import latest
from evolution.runs.treatment import Treatment
from evolution.studies.design.named_tests import USUAL
from evolution.studies.export import RUN_COLUMNS, metric_names, run_rows
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.errors import UserError
from sim.settings import nearest
from sim.workers import Workers

if TYPE_CHECKING:
    from evolution.analysis.cohort import Cohort

STATISTICS = (
    *("first", "second", "verdict", "difference", "low", "high", "holm_p", "hedges_g", "superiority"),
    *("t", "t_p", "u", "u_p"),
)


def generations_table(study: StudySource, metrics: Iterable[str] | None = None) -> Table:
    """A row for each generation of each run, with `metrics` (None: all)."""
    study = opened(study)
    runs = study.runs()
    known = [*metric_names(study, runs), "seconds"]
    names = list(dict.fromkeys(["generation", *(known if metrics is None else metrics)]))
    if wrong := [name for name in names if name not in known]:
        raise UserError(f'{study.path} has no metric "{wrong[0]}". Did you mean "{nearest(wrong[0], known)}"?')
    lengths = [run.generations for run in runs]
    table = {name: np.empty(sum(lengths), int if name == "generation" else float) for name in names}
    for each, end in zip(runs, np.cumsum(lengths), strict=True):
        for name, column in study.history(each, names).items():
            table[name][end - each.generations : end] = column[: each.generations]
    labels = run_columns(study, runs, np.array(lengths, int))
    return {name: labels[name] for name in ("treatment", "replicate")} | table | labels


def runs_table(study: StudySource) -> Table:
    """A row for each run, with its status and its champion's validation score."""
    runs = (study := opened(study)).runs()
    return table_of(RUN_COLUMNS, run_rows(study, runs)) | swept_columns(study, [run.treatment for run in runs])


def scores_table(
    study: StudySource, *, test: str | None = None, engine: str | None = None, workers: int | None = None
) -> Table:
    """A row for each champion, with its test score as in Results, and its mean of each measure."""
    from evolution.analysis.exhibits.measures import champion_measures

    runs: list[RunInfo] = []
    rows: list[dict[str, float]] = []
    with Workers(workers) as cores:
        for cohort in _cohorts(study := opened(study), test):
            for name, means in cohort.means_of(scores := cohort.scores(cores, engine=engine)).items():
                columns = {"test_score": means, **champion_measures(cohort, name, scores[name])}
                columns["success_rate"] = columns.pop("success")
                runs += cohort.runs[name]
                rows += [{key: column[i] for key, column in columns.items()} for i in range(len(means))]
    names = dict.fromkeys(["test_score", "success_rate", "steps", *(name for row in rows for name in row)])
    return run_columns(study, runs) | {name: np.array([row.get(name, np.nan) for row in rows]) for name in names}


def statistics_table(
    study: StudySource, *, test: str | None = None, paired: bool = False, workers: int | None = None
) -> Table:
    """A row for each pair of treatments that Results compares."""
    from evolution.analysis.exhibits.comparisons import comparison_rows

    study = opened(study)
    with Workers(workers) as cores:
        rows = [row for cohort in _cohorts(study, test) for row in comparison_rows(cohort, cores, paired)]
    table = table_of((*STATISTICS[:-2], "w", "w_p") if paired else STATISTICS, rows)
    for side in ("first", "second"):
        table |= {f"{side}.{path}": values for path, values in swept_columns(study, table[side].tolist()).items()}
    return table


def transfer_table(study: StudySource, *, workers: int | None = None) -> Table:
    """A row for each champion on each of the study's tests."""
    from evolution.analysis.exhibits.transfer import HEADER, transfer_rows

    study = opened(study)
    with Workers(workers) as cores:
        rows = [row for cohort in _cohorts(study, None) for row in transfer_rows(cohort, cores)]
    table = table_of(HEADER, rows)
    return table | swept_columns(study, table["treatment"].tolist())


def _cohorts(study: Study, test: str | None) -> list["Cohort"]:
    from evolution.analysis.catalogue import cohorts_of  # SciPy and Matplotlib take a second to import

    cohorts = cohorts_of(study)
    if test in (None, USUAL):
        return cohorts
    if found := [cohort.under(each) for cohort in cohorts for each in cohort.tests if each.name == test]:
        return found
    names = ", ".join(f'"{name}"' for name in {USUAL: 0} | {each.name: 0 for c in cohorts for each in c.tests})
    raise UserError(f'{study.path} has no test "{test}". It has {names}.')


def population(study: StudySource, run: RunInfo | int) -> latest.Population:
    """A run's latest generation: its controllers, its cases and their scores."""
    return latest.latest_population(*_latest(study, run))


def selection_events(study: StudySource, run: RunInfo | int) -> list[latest.SelectionEvent]:
    """Each lexicase selection from a run's latest generation, case by case."""
    return latest.selection_events(*_latest(study, run))


def _latest(study: StudySource, run: RunInfo | int) -> tuple[Treatment, bytes]:
    study = opened(study)
    found = next((each for each in study.runs() if each.id == getattr(run, "id", run)), None)
    if not (found and (checkpoint := study.checkpoint(found))):
        raise UserError(f"{study.path} has no population of that run: it has not begun, or this is a compact copy.")
    return study.treatment(found.treatment), checkpoint
