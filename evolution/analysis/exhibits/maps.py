"""Maps of behaviour: the archives that runs kept, and every treatment's population on the same axes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from evolution.algorithms.grid import Grid, grid_of
from evolution.analysis.canvas import Canvas, Target, short
from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Cell, Content, Exhibit, Options, Table, readable, with_unit
from evolution.objectives import objective_of
from evolution.studies.latest_run import can_open, open_run
from evolution.studies.maps import BehaviourMap, keeps_map, map_population, read_archive, without_genomes
from evolution.studies.store.rows import RunInfo
from sim.workers import Workers, in_turn

CASES = 3  # on which populations are mapped
MOST_PANELS, ACROSS = 9, 3
HEADER = ("Treatment", "Replicates", "Cells filled", "Coverage", "QD-score", "Best score")


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    if runs := openable(cohort):
        if archives := {name: some for name, some in runs.items() if keeps_map(cohort.study, some[0])}:
            yield Exhibit("archives", "Archives", partial(_archives, cohort, archives))
        yield Exhibit("behaviour-maps", "Populations on one map", partial(_populations, cohort, runs))


def openable(cohort: Cohort) -> dict[str, list[RunInfo]]:
    """The treatments that still have their populations. A compact copy has none."""
    return {name: runs for name, runs in cohort.runs.items() if can_open(cohort.study, runs[0])}


def first_few_note(shown: int, every: int) -> str:
    return f" Only the first {shown} of the {every:,} treatments are drawn." * (shown < every)


def _archives(cohort: Cohort, runs: Mapping[str, list[RunInfo]], workers: Workers) -> Content:
    def light(run: RunInfo) -> BehaviourMap:
        return without_genomes(read_archive(cohort.study, run))

    every = [run for some in runs.values() for run in some if can_open(cohort.study, run)]
    found = {run: cohort.recall(("archive", run.id), run, light, run) for run, _ in in_turn(every, workers)}
    qd_scores = {run: each.qd_score(each.floor or 0) for run, each in found.items()}
    shown = [read_archive(cohort.study, run) for run in _medians(qd_scores)]
    floors = ", ".join(readable(floor) for floor in sorted({each.floor or 0.0 for each in found.values()})[:5])
    caption = (
        "The best controller that was found for each kind of behaviour, on the cases that its run trained on. "
        f"The QD-score sums each elite's lead over the floor, {floors}."
    )
    return _content(cohort, caption, found, qd_scores, shown)


def _populations(cohort: Cohort, runs: Mapping[str, list[RunInfo]], workers: Workers) -> Content:
    study, grids, count = cohort.study, _common_grids(cohort, list(runs)), min(CASES, len(cohort.cases))
    cases = [cohort.cases[(2 * part + 1) * len(cohort.cases) // (2 * count)] for part in range(count)]

    def whole(run: RunInfo, portion: Workers) -> BehaviourMap:
        grid = grids[run.treatment]
        objective = objective_of(cohort.objective, grid.task)
        return map_population(open_run(study, run), run.name, grid, portion, cases, objective)

    def light(run: RunInfo, portion: Workers) -> BehaviourMap:
        return without_genomes(whole(run, portion))

    def recalled(work: Any, run: RunInfo, portion: Workers) -> BehaviourMap:
        version = run, grids[run.treatment], cohort.tasks[run.treatment], cohort.objective, tuple(cases)
        return cohort.recall(("map", run.treatment if work is whole else run.id), version, work, run, portion)

    every = [run for name in grids for run in runs[name] if can_open(study, run)]
    found = {run: recalled(light, run, portion) for run, portion in in_turn(every, workers)}
    if not (found := {run: each for run, each in found.items() if len(each.cells)}):
        return Content("No individual has a place on the map, as all their episodes diverged.")
    floor = min(float(each.scores.min()) for each in found.values())
    qd_scores = {run: each.qd_score(floor) for run, each in found.items()}
    shown = [recalled(whole, run, Workers(1)) for run in _medians(qd_scores)]
    caption = (
        f"Each run's last population, or its whole archive, meets the same {count} test cases, and a cell shows the "
        "best that falls in it. A population can fill no more cells than it has members. The QD-score sums each "
        f"cell's lead over the worst of all, {readable(floor)}."
    )
    return _content(cohort, caption, found, qd_scores, shown)


def _common_grids(cohort: Cohort, names: Sequence[str]) -> dict[str, Grid]:
    """That of the first treatment that keeps a map, or else the task's usual. A robot without its measures has none."""
    own = ((each := cohort.study.treatment(name)).algorithm.grid(each.task) for name in names)
    first, grids = next(filter(None, own), None) or grid_of(cohort.tasks[names[0]]), {}
    for name in names:
        with suppress(ValueError):
            grids[name] = grid_of(cohort.tasks[name], ";".join(first.names), first.ranges, first.cells)
    return grids


def _by_treatment(runs: Mapping[RunInfo, Any]) -> dict[str, list[RunInfo]]:
    groups: dict[str, list[RunInfo]] = {}
    for run in runs:
        groups.setdefault(run.treatment, []).append(run)
    return groups


def _medians(qd_scores: Mapping[RunInfo, float]) -> list[RunInfo]:
    groups = list(_by_treatment(qd_scores).values())[:MOST_PANELS]
    return [sorted(runs, key=qd_scores.__getitem__)[len(runs) // 2] for runs in groups]


def _content(
    cohort: Cohort,
    caption: str,
    found: Mapping[RunInfo, BehaviourMap],
    qd_scores: Mapping[RunInfo, float],
    shown: Sequence[BehaviourMap],
) -> Content:
    figures = {run: (len(m.cells), m.coverage, qd_scores[run], float(m.scores.max())) for run, m in found.items()}
    means: list[tuple[Cell, ...]] = [
        (name, len(runs), *np.mean([figures[run] for run in runs], axis=0).tolist())
        for name, runs in _by_treatment(found).items()
    ]
    rows = [(run.treatment, run.replicate, *values) for run, values in figures.items()]
    tables = (
        Table("means", "Means over replicates", HEADER, means),
        Table("replicates", "", ("treatment", "replicate", "cells", "coverage", "qd_score", "best"), rows),
    )
    if len(found) > len(means):
        caption += " Each picture is of the replicate with the median QD-score."
    if any(len(each.grid.names) > 2 for each in shown):
        caption += " The first measure on an axis chooses a block, and the second the place within it."
    across = min(len(shown), ACROSS)
    height = 0.5 + ceil(len(shown) / across) * (4.0, 2.7, 2.0)[across - 1]
    return Content(caption + first_few_note(len(shown), len(means)), tables, partial(_draw, shown), height)


def _draw(shown: Sequence[BehaviourMap], canvas: Canvas) -> None:
    scores, panels = np.concatenate([each.scores for each in shown]), canvas.panels(len(shown), ACROSS)
    low, high = np.percentile(scores, 2), scores.max()
    for index, (axes, found) in enumerate(zip(panels, shown, strict=True)):
        picture, extent, (across, up) = found.picture(), found.grid.extent, found.grid.axis_names
        image = axes.imshow(picture, None, None, aspect="auto", interpolation="none", origin="lower", extent=extent)
        image.set_clim(low, high)
        for rule, edges in zip((axes.axvline, axes.axhline), found.grid.block_edges(), strict=True):
            for edge in edges:
                rule(edge, color=canvas.look.muted, linewidth=0.4)
        repeated = index % ACROSS and shown[index - 1].grid == found.grid
        across, up = (name if len(shown) == 1 else name.replace(" / ", " /\n") for name in (across, up))
        axes.set(xlabel=across, ylabel="" if repeated else up, **{} if up else {"yticks": []})
        axes.set_title(short(found.name), fontsize=9 if len(shown) == 1 else 8)
        canvas.link_cells(axes, partial(_target, found))
    first = shown[0]
    label = with_unit("Score", first.task.fitness_unit if first.objective.is_own else "")
    canvas.figure.colorbar(image, ax=panels, label=label, fraction=0.04, pad=0.02, aspect=30)


def _target(found: BehaviourMap, x: float, y: float) -> Any:
    if (elite := found.elite_at(x, y)) is None:
        return None
    text = f"{found.describe(elite)}: {readable(float(found.scores[elite]))}"
    return Target(text, found.controller(elite), found.cases[len(found.cases) // 2])
