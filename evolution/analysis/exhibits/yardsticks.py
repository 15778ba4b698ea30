"""The test score beside the paper's own, and beside the reference engine's."""

from collections.abc import Iterator
from functools import partial
from math import nan

import numpy as np

from evolution.analysis.canvas import Canvas
from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Cell, Content, Exhibit, Options, Table
from evolution.analysis.exhibits import marks
from evolution.analysis.scoring import in_turn, score
from evolution.latest import latest_population
from evolution.studies.rows import RunInfo
from sim.controllers.controller import Controller
from sim.workers import Workers

TEST, EXACT, PAPERS = "Test score", "Exact starts", "Paper's score"


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    title = "Paper's score and reference engine" if options.reference else "The paper's own score"
    yield Exhibit("yardsticks", title, partial(_yardsticks, cohort, options.reference))


def _yardsticks(cohort: Cohort, reference: bool, workers: Workers) -> Content:
    exact, engine = cohort.task.graded_cases(), cohort.task.reference_engine
    if reference:
        cohort.task.replace(engine=engine).require_engine()
    portions = (portion for _, portion in in_turn(range(2 + bool(exact) + reference), workers))
    columns = {TEST: cohort.means(next(portions))}
    caption = [marks.test_note(cohort)]
    if reference:
        scores = cohort.scores(next(portions), engine=engine)
        columns[f"On {engine}"] = {name: each.fitness.mean(axis=1) for name, each in scores.items()}
        caption.append(_ranking(columns[TEST], columns[f"On {engine}"], engine))
    if exact:
        columns[EXACT] = {
            name: each.fitness.mean(axis=1) for name, each in cohort.scores(next(portions), exact).items()
        }
        caption.append(
            f"Exact starts scores the same champion on the {len(exact):,} training cases. The paper's score is that of "
            "the last population's best on those cases, which is partly luck. It needs a run's checkpoint."
        )
    else:
        caption.append("The paper's score is the last generation's best training fitness, by the run's own measure.")
    found: dict[str, list[float]] = {name: [] for name in cohort.names}
    for run, portion in in_turn([run for runs in cohort.runs.values() for run in runs], next(portions)):
        version = run, cohort.tasks[run.treatment]
        found[run.treatment].append(cohort.recall((PAPERS, run.id), version, _papers_score, cohort, run, portion))
    columns[PAPERS] = {name: np.array(values) for name, values in found.items()}
    drawn = {title: column for title, column in columns.items() if np.isfinite(np.hstack(list(column.values()))).any()}

    def draw(canvas: Canvas) -> None:
        panels = canvas.panels(len(drawn), len(drawn), sharex=True, sharey=True)
        for axes, (title, column) in zip(panels, drawn.items(), strict=True):
            marks.spread_rows(canvas, axes, cohort, column, marks.score_label(cohort, title))

    means = [(name, *(column[name].mean() for column in columns.values())) for name in cohort.names]
    each: list[tuple[Cell, ...]] = [
        (name, run.replicate, *(column[name][index] for column in columns.values()))
        for name in cohort.names
        for index, run in enumerate(cohort.runs[name])
    ]
    tables = (
        Table("means", "Means over replicates", ("Treatment", *columns), means),
        Table("replicates", "", ("Treatment", "Replicate", *columns), each),
    )
    return Content(" ".join(filter(None, caption)), tables, draw, marks.list_height(cohort))


def _papers_score(cohort: Cohort, run: RunInfo, workers: Workers) -> float:
    study, task = cohort.study, cohort.tasks[run.treatment]
    if not task.graded_cases():
        return float(study.history(run, ["best_fitness"], run.generations - 1)["best_fitness"][0])
    if (checkpoint := study.checkpoint(run)) is None:
        return nan
    members = latest_population(study.treatment(run.treatment), checkpoint).controllers
    tested = [Controller(member.name, task, member.network, member.genome) for member in members]
    return float(score(tested, task.graded_cases(), workers).fitness.mean(axis=1).max())


def _ranking(fast: dict[str, np.ndarray], reference: dict[str, np.ndarray], engine: str) -> str:
    a, b = (np.array([values.mean() for values in column.values()]) for column in (fast, reference))
    swapped, pairs = int(((a[:, None] > a) & (b[:, None] < b)).sum()), len(a) * (len(a) - 1) // 2
    if not swapped:
        return f"The treatments rank the same on {engine}." * bool(pairs)
    return f"On {engine}, {swapped:,} of the {pairs:,} pairs of treatments change places."
