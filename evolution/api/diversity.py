"""Maps of behaviour, lineages and Pareto fronts."""

from collections.abc import Sequence

from evolution.algorithms.grid import Range, grid_of
from evolution.analysis import recovery
from evolution.api.tables import StudySource, Table, opened, table_of
from evolution.studies.ancestry import LINEAGE_COLUMNS, lineage_rows, read_ancestry
from evolution.studies.fronts import Front, read_front
from evolution.studies.latest_run import can_open, open_run
from evolution.studies.maps import BehaviourMap, archive_of, archive_rows, map_population
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.workers import Workers


def archive_table(study: StudySource) -> Table:
    """A row for each elite of each run that keeps a map, as in archive.csv."""
    study = opened(study)
    return table_of(*archive_rows(study, [run for run in study.runs() if can_open(study, run)]))


def lineage_table(study: StudySource) -> Table:
    """A row for each individual that is kept in a run's family tree, as in lineage.csv."""
    study = opened(study)
    return table_of(LINEAGE_COLUMNS, lineage_rows(study, [run for run in study.runs() if can_open(study, run)]))


def ancestors(study: StudySource, run: RunInfo | int) -> list[Controller]:
    """Those of the champion's line whose genomes were kept, oldest first. The last is the champion."""
    return list(read_ancestry(*_found(study, run)).controllers.values())


def pareto_front(study: StudySource, run: RunInfo | int) -> Front:
    """The latest population's `values` on each objective, and `ranks`, which are 0 on the front."""
    return read_front(*_found(study, run))


def behaviour_map(
    study: StudySource,
    run: RunInfo | int,
    measures: str = "",
    ranges: Sequence[Range] = (),
    cells: Sequence[int] = (),
    *,
    workers: int | None = None,
) -> BehaviourMap:
    """A run's own archive. If it has none, or axes are given, its population is run again and placed on those."""
    study, info = _found(study, run)
    if (latest := open_run(study, info)).grid and not (measures or ranges or cells):
        return archive_of(latest, info.name)
    try:
        grid = grid_of(latest.task, measures, tuple((low, high) for low, high in ranges), tuple(cells))
    except ValueError as error:
        raise UserError(f"The map cannot be made: {error}") from None
    with Workers(workers) as cores:
        return map_population(latest, info.name, grid, cores)


def recover(found: BehaviourMap, case: Case, *, trials: int = recovery.MOST_TRIALS) -> list[recovery.Trial]:
    """Tries elites in a case that holds some damage, until one copes. Each trial has a `controller` and a `score`."""
    with Workers(1) as cores:
        return recovery.recover(found, case, cores, trials=trials)


def _found(source: StudySource, run: RunInfo | int) -> tuple[Study, RunInfo]:
    study, wanted = opened(source), getattr(run, "id", run)
    if not (info := next((each for each in study.runs() if each.id == wanted), None)):
        raise UserError(f"{study.path} has no run {wanted}.")
    return study, info
