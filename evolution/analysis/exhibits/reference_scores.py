"""The test score beside the paper's own, and beside the reference engine's."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from evolution.analysis.canvas import Canvas
from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Cell, Content, Exhibit, Options, Table, readable
from evolution.analysis.exhibits import marks
from evolution.analysis.papers import paper_module
from sim.pluggable import Absent
from sim.workers import Workers, in_turn

TEST, EXACT, PAPERS = "Test score", "Exact starts", "Paper's score"


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    unreadable = any(isinstance(cohort.study.treatment(name).algorithm, Absent) for name in cohort.names)
    if paper_module(cohort.task, "claims") and not unreadable:  # a finalist comes from its algorithm's state
        title = "Paper's score and reference engine" if options.reference else "The paper's own score"
        yield Exhibit("yardsticks", title, partial(_beside_test_score, cohort, options.reference, True))
    elif options.reference and cohort.task.engine != cohort.task.reference_engine:
        yield Exhibit("yardsticks", "Reference engine", partial(_beside_test_score, cohort, True, False))


def _beside_test_score(cohort: Cohort, reference: bool, paper: bool, workers: Workers) -> Content:
    exact, engine = cohort.task.graded_cases() if paper else [], cohort.task.reference_engine
    if reference:
        cohort.task.replace(engine=engine).require_engine()
    portions = (portion for _, portion in in_turn(range(1 + 2 * bool(exact) + reference), workers))
    columns = {TEST: cohort.means(next(portions))}
    caption = [marks.test_note(cohort)]
    if reference:
        columns[f"On {engine}"] = cohort.means_of(cohort.scores(next(portions), engine=engine))
        caption.append(ranking(columns[TEST], columns[f"On {engine}"], engine))
    if exact:
        columns[EXACT] = cohort.means_of(cohort.scores(next(portions), exact))
        columns[PAPERS] = cohort.means_of(cohort.finalist_scores(next(portions)))
        caption.append(
            f"Exact starts scores the same champion on the {len(exact):,} training cases. The paper's score is that of "
            "the last population's best on those cases, which is partly luck."
        )
    elif paper:
        columns[PAPERS] = {name: cohort.last(name, "best_fitness") for name in cohort.names}
        caption.append("The paper's score is the last generation's best training fitness, by the run's own measure.")

    def draw(canvas: Canvas) -> None:
        panels = canvas.panels(len(columns), len(columns), sharex=True, sharey=True)
        for axes, (title, column) in zip(panels, columns.items(), strict=True):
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


def ranking(own: dict[str, np.ndarray], reference: dict[str, np.ndarray], engine: str) -> str:
    """Treatments that are nearly level can change places by chance, so the widest such gap is given."""
    a, b = (np.array([values.mean() for values in column.values()]) for column in (own, reference))
    leads, pairs = a[:, None] - a, len(a) * (len(a) - 1) // 2
    lost = leads[(leads > 0) & (b[:, None] < b)]
    if not lost.size:
        return f"The treatments rank the same on {engine}." * bool(pairs)
    return (
        f"On {engine}, the order is reversed in {lost.size:,} of {pairs:,} pairs of treatments, "
        f"whose test scores differ by at most {readable(lost.max())}."
    )
