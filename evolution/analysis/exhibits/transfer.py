"""Champions on a study's further tests: each test by itself, and what was trained on against what was tested on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from textwrap import fill

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle

from evolution.analysis.canvas import Canvas, Target, short
from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Cell, Content, Exhibit, Options, Table, readable
from evolution.analysis.exhibits import marks
from evolution.analysis.exhibits.champions import by_treatment
from evolution.analysis.exhibits.comparisons import statistics
from evolution.studies.design.named_tests import USUAL, NamedTest
from sim.workers import Workers, in_turn

HEADER = ("treatment", "replicate", "test", "test_score", "success_rate")
MOST_LABELLED = 13  # columns that have room for a number in each cell
DARK = 0.55  # of the colour scale: text is white below this


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    if cohort.tests:
        yield Exhibit("transfer", "Trained on against tested on", partial(_matrix, cohort))
    for number, test in enumerate(cohort.tests, 1):
        yield Exhibit(f"test-{number}", f"Test: {test.name}", partial(_one_test, cohort, test, options.paired))


def _one_test(cohort: Cohort, test: NamedTest, paired: bool, workers: Workers) -> Content:
    (_, scoring), (_, comparing) = in_turn(range(2), workers)
    content = by_treatment(tested := cohort.under(test), scoring)
    if len(cohort.names) == 1:
        return content
    compared = statistics(tested, paired, comparing)
    caption = f"{content.caption} {compared.caption.removeprefix(marks.test_note(tested)).strip()}"
    return replace(content, caption=caption, tables=(*content.tables, *compared.tables))


def _each_test(cohort: Cohort) -> dict[str, Cohort]:
    return {USUAL: cohort} | {test.name: cohort.under(test) for test in cohort.tests}


def transfer_rows(cohort: Cohort, workers: Workers) -> list[tuple[Cell, ...]]:
    """Under HEADER."""
    return _rows(_each_test(cohort), workers)


def _rows(tests: dict[str, Cohort], workers: Workers) -> list[tuple[Cell, ...]]:
    rows: list[tuple[Cell, ...]] = []
    for (test, tested), portion in in_turn(tests.items(), workers):
        scores = tested.scores(portion)
        for name, means in tested.means_of(scores).items():
            rates = tested.task.succeeded(scores[name].outcome).mean(axis=1)
            each = zip(tested.runs[name], means.tolist(), rates.tolist(), strict=True)
            rows += [(name, run.replicate, test, mean, rate) for run, mean, rate in each]
    return rows


def _matrix(cohort: Cohort, workers: Workers) -> Content:
    tests = _each_test(cohort)
    rows = _rows(tests, workers)
    cells: dict[tuple[Cell, Cell], list[Sequence[Cell]]] = {}
    for name, _, test, *values in rows:
        cells.setdefault((name, test), []).append(values)
    # The usual test is left out where another is the same.
    shown = [
        name
        for name, tested in tests.items()
        if tested.test or not any(_same(tested, other) for other in tests.values() if other.test)
    ]
    grid = np.array([[np.array(cells[name, test], float).mean(axis=0) for test in shown] for name in cohort.names])
    means, rates = grid[..., 0], 100 * grid[..., 1]
    own = np.array([[_trained_on(cohort, name, tests[test]) for test in shown] for name in cohort.names])

    def target(x: float, y: float) -> Target:
        row, column = (min(max(round(place), 0), size - 1) for place, size in zip((y, x), means.shape, strict=True))
        name, test = cohort.names[row], shown[column]
        text = f"{name} on {test}: {readable(means[row, column])}, {rates[row, column]:.0f}% succeed"
        ranked = np.argsort([values[0] for values in cells[name, test]], kind="stable")
        return Target(text, tests[test].entrants[name][ranked[len(ranked) // 2]].champion, tests[test].showcase)

    def draw(canvas: Canvas) -> None:
        [axes] = canvas.panels(1, 1)
        _draw_cells(canvas, axes, means, own, marks.score_label(cohort))
        marks.name_rows(axes, cohort.names)
        roomy = len(shown) <= (2 if canvas.narrow else 7)
        labels = [fill(short(test), 12) if roomy else short(test) for test in shown]
        axes.set_xticks(range(len(shown)), labels, rotation=0 if roomy else 90)
        axes.set(xlabel="Tested on", ylabel="Trained on")
        axes.tick_params(length=0)
        canvas.link_cells(axes, target)

    def table(key: str, title: str, values: np.ndarray) -> Table:
        listed = [(name, *row) for name, row in zip(cohort.names, values.tolist(), strict=True)]
        return Table(key, title, ("Treatment", *shown), listed)

    tables = (
        table("scores", "Mean test score", means),
        table("success", f"{cohort.task.success_label} (%)", rates),
        Table("replicates", "", HEADER, rows),
    )
    caption = (
        "Each cell is the mean test score of a treatment's champions. A frame marks a test in the world, and under the "
        "conditions, that they trained in. Each test has a page of its own, with its statistics."
    )
    return Content(caption, tables, draw, marks.list_height(cohort) + (0.4 if len(shown) <= 7 else 1.4))


def _same(one: Cohort, other: Cohort) -> bool:
    return (one.task, one.cases) == (other.task, other.cases)


def _trained_on(cohort: Cohort, name: str, tested: Cohort) -> bool:
    treatment, conditions = cohort.study.treatment(name), tested.test.conditions if tested.test else ()
    return (treatment.task.test_settings, treatment.conditions) == (tested.tasks[name].test_settings, conditions)


def _draw_cells(canvas: Canvas, axes: Axes, values: np.ndarray, framed: np.ndarray, label: str) -> None:
    norm, (rows, columns) = Normalize(values.min(), values.max()), values.shape
    mesh = axes.pcolormesh(np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5, values, norm=norm)
    mesh.set(cmap=colormaps["viridis"], edgecolor=canvas.look.surface, linewidth=0.8)
    canvas.figure.colorbar(mesh, ax=axes, label=label, aspect=max(12, 2.5 * rows)).outline.set_linewidth(0)
    axes.spines[:].set_visible(False)
    for (row, column), value in np.ndenumerate(values):
        ink = "white" if norm(value) < DARK else "black"
        if columns <= MOST_LABELLED // (3 if canvas.narrow else 1):
            axes.text(column, row, readable(value), ha="center", va="center", fontsize=7.5, color=ink)
        if framed[row, column]:
            axes.add_patch(Rectangle((column - 0.45, row - 0.4), 0.9, 0.8, fill=False, color=ink, linewidth=1))
