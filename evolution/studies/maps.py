"""Maps of behaviour: a run's own archive, or any run's population placed on the same axes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from evolution.algorithms.grid import Grid
from evolution.algorithms.moment import Fitness, Indices
from evolution.algorithms.optimisers.maps.archive import EMPTY, ArchiveState, best_in_each, qd_score
from evolution.objectives import Objective
from evolution.runs.latest import latest_cases
from evolution.runs.run import Run
from evolution.studies.latest_run import open_run
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.cases import Case
from sim.controllers.controller import Controller
from sim.errors import UserError
from sim.networks.shapes import Genomes, Network
from sim.task import Task
from sim.workers import Workers


@dataclass(frozen=True, eq=False)
class BehaviourMap:
    """Each array has a row for each elite: the best individual in one cell."""

    name: str
    generation: int
    grid: Grid
    task: Task
    network: Network
    objective: Objective  # what the scores are of
    cases: Sequence[Case]  # and on what
    cells: Indices
    scores: Fitness
    behaviours: Fitness  # (elites, measures)
    members: Indices  # each one's place in `genomes`
    genomes: Genomes
    floor: float | None = None  # an archive's own
    found: Indices | None = None  # an archive's: the generation in which each was born

    @property
    def coverage(self) -> float:
        return len(self.cells) / self.grid.size

    def qd_score(self, floor: float) -> float:
        return qd_score(self.scores, floor)

    @cached_property
    def elites(self) -> Any:
        """The elite in each place of the grid's picture, or EMPTY."""
        return self.grid.picture(self.cells, np.arange(len(self.cells)), EMPTY)

    def picture(self, values: Fitness | None = None) -> Any:
        """(up, across) of the scores, or other values, with NaN in the empty cells."""
        return self.grid.picture(self.cells, self.scores if values is None else values, np.nan)

    def elite_at(self, x: float, y: float) -> int | None:
        """At a place within the grid's `extent`."""
        left, right, bottom, top = self.grid.extent
        shares = np.array([(y - bottom) / (top - bottom), (x - left) / (right - left)])
        if not ((shares >= 0) & (shares < 1)).all():
            return None
        elite = int(self.elites[tuple((shares * self.elites.shape).astype(int))])
        return None if elite == EMPTY else elite

    def place_of(self, elite: int) -> tuple[float, float]:
        """The middle of its cell, within the grid's `extent`."""
        left, right, bottom, top = self.grid.extent
        up, across = (np.argwhere(self.elites == elite)[0] + 0.5) / self.elites.shape
        return left + across * (right - left), bottom + up * (top - bottom)

    def describe(self, elite: int) -> str:
        values = zip(self.grid.names, self.behaviours[elite].tolist(), strict=True)
        return ", ".join(f"{name} {value:.3g}".replace(" -", " −") for name, value in values)

    def controller(self, elite: int) -> Controller:
        name = f"{self.name}, at {self.describe(elite)}"
        return Controller(name, self.task, self.network, self.genomes[self.members[elite]])


def keeps_map(study: Study, run: RunInfo) -> bool:
    return study.treatment(run.treatment).algorithm.keeps_scores


def read_archive(study: Study, run: RunInfo) -> BehaviourMap:
    return archive_of(open_run(study, run), run.name)


def archive_of(run: Run, name: str) -> BehaviourMap:
    if not (run.grid and isinstance(state := run.state, ArchiveState)):
        raise UserError(f'"{name}" keeps no archive. The algorithms map-elites and cma-mae do.')
    if len(state.cells) and not (0 <= state.cells.min() <= state.cells.max() < run.grid.size):
        raise UserError(f'The archive of "{name}" does not fit its map.')
    about = name, run.totals.generation, run.grid, run.task, run.treatment.network, run.objective, latest_cases(run)
    elites = state.cells, state.combined, state.behaviours, np.arange(len(state.cells)), run.genomes()
    return BehaviourMap(*about, *elites, state.floor, state.found)


def map_population(
    run: Run,
    name: str,
    grid: Grid,
    workers: Workers | None,
    cases: Sequence[Case] | None = None,
    objective: Objective | None = None,
) -> BehaviourMap:
    """Runs every member of the latest population, or every elite, in the grid's task.

    By default they meet their latest cases, and are scored by their own objective.
    """
    task, network, genomes = grid.task, run.treatment.network, run.genomes()
    cases, objective = cases or latest_cases(run), objective or run.objective
    task.prepare(workers)
    scores = objective.applied(task.evaluate(network, genomes, cases, workers))
    behaviours, means = grid.behaviours(scores), scores.fitness.mean(axis=1)
    sound = np.flatnonzero(~np.isnan(behaviours.sum(axis=1)))
    cells = grid.cell_of(behaviours[sound])
    best = best_in_each(cells, means[sound])
    about, members = (name, run.totals.generation, grid, task, network, objective, cases), sound[best]
    return BehaviourMap(*about, cells[best], means[members], behaviours[members], members, genomes)


def without_genomes(found: BehaviourMap) -> BehaviourMap:
    """For keeping many in memory."""
    return replace(found, genomes=())


def archive_rows(study: Study, runs: Sequence[RunInfo]) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """A header, and a row for each elite of the runs that keep a map. A measure of another run's map is NaN."""
    runs = [run for run in runs if keeps_map(study, run)]
    grids = [(each := study.treatment(run.treatment)).algorithm.grid(each.task) for run in runs]
    measures = list(dict.fromkeys(name for grid in grids if grid for name in grid.names))
    axes = max((len(grid.names) for grid in grids if grid), default=0)

    def rows() -> Iterator[tuple[Any, ...]]:
        for run in runs:
            found = read_archive(study, run)
            assert found.found is not None
            absent, values = (
                np.full(len(found.cells), np.nan),
                dict(zip(found.grid.names, found.behaviours.T, strict=True)),
            )
            along = [*np.unravel_index(found.cells, found.grid.cells), *[absent] * axes][:axes]
            columns = found.cells, *along, found.scores, found.found, *(values.get(name, absent) for name in measures)
            for row in zip(*(column[found.cells.argsort()].tolist() for column in columns), strict=True):
                yield run.treatment, run.replicate, *row

    places = [f"index_{axis + 1}" for axis in range(axes)]
    return ["treatment", "replicate", "cell", *places, "objective", "generation", *measures], rows()
