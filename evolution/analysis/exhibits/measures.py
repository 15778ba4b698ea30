"""What the champions did on the test cases, measure by measure, beside the objectives that they evolved for."""

from collections.abc import Iterator
from functools import partial
from math import ceil, nan

import numpy as np

from evolution.analysis.canvas import Canvas
from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Cell, Content, Exhibit, Options, Table, with_unit
from evolution.analysis.exhibits import marks
from evolution.analysis.exhibits.champions import SPREAD
from evolution.objectives import OWN, objective_of
from sim.results import Scores
from sim.task import Measure
from sim.workers import Workers

ACROSS = 4
MOST_DRAWN = 12  # treatments, and measures


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    yield Exhibit(
        "measures", "Measures and objectives" if _has_objectives(cohort) else "Measures", partial(_measures, cohort)
    )


def _has_objectives(cohort: Cohort) -> bool:
    return cohort.objectives_differ or cohort.objective != OWN


def champion_measures(cohort: Cohort, name: str, scores: Scores) -> dict[str, np.ndarray]:
    """Each replicate's mean of its own objective, if any treatment has one, and of every measure."""
    task = cohort.tasks[name]
    arrays = objective_of(cohort.objectives[name], task).columns(scores) if _has_objectives(cohort) else {}
    arrays |= {measure: task.measured(scores, measure) for measure in task.measures}
    return {key: values.mean(axis=1) for key, values in arrays.items()}


def _measures(cohort: Cohort, workers: Workers) -> Content:
    found = {name: champion_measures(cohort, name, scores) for name, scores in cohort.scores(workers).items()}
    known = {key: measure for task in cohort.tasks.values() for key, measure in task.measures.items()}
    keys = list(dict.fromkeys(key for own in found.values() for key in own))
    labels = {key: with_unit(key, known.get(key, Measure()).unit) for key in keys}
    values = {
        key: {name: own.get(key, np.full(len(cohort.runs[name]), nan)) for name, own in found.items()} for key in keys
    }
    named = [key for name, text in cohort.objectives.items() for key in objective_of(text, cohort.tasks[name]).names]
    drawn = list(dict.fromkeys([OWN, *named, *cohort.task.extras]))[:MOST_DRAWN]

    def draw(canvas: Canvas) -> None:
        for axes, key in zip(canvas.panels(len(drawn), ACROSS, sharey=True), drawn, strict=True):
            marks.spread_rows(canvas, axes, cohort, values[key], labels[key])
            axes.locator_params(axis="x", nbins=3)

    means = [(name, *(values[key][name].mean() for key in keys)) for name in cohort.names]
    each: list[tuple[Cell, ...]] = [
        (name, run.replicate, *(values[key][name][index] for key in keys))
        for name in cohort.names
        for index, run in enumerate(cohort.runs[name])
    ]
    tables = [Table("means", "Means", ("Treatment", *labels.values()), means)]
    if _has_objectives(cohort):
        tables.append(Table("objectives", "Objectives", ("Treatment", "Objective"), list(cohort.objectives.items())))
    tables.append(Table("replicates", "", ("treatment", "replicate", *keys), each))
    caption = f"Each champion's mean over the {len(cohort.cases):,} test cases. Fitness is the task's own."
    if len(cohort.names) > MOST_DRAWN:
        return Content(caption, tables)
    height = ceil(len(drawn) / ACROSS) * (0.6 + 0.22 * len(cohort.names))
    return Content(f"{caption} {SPREAD}", tables, draw, max(2.0, height))
