"""The pieces that several figures are made of."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evolution.analysis.canvas import Canvas, Target, short
from evolution.analysis.cohort import Cohort, Entrant
from evolution.analysis.content import readable, with_unit
from evolution.objectives import OWN
from evolution.studies.design.setting_paths import describe, plain
from sim.cases import Case

ROW = 0.34  # inches for each treatment in a list
TITLE_WIDTH = 95  # characters across a figure's panels
FEWEST_FOR_A_BOX = 5
MOST_NAMED = 3


def score_label(cohort: Cohort, name: str = "Test score") -> str:
    return with_unit(name, cohort.task.fitness_unit if cohort.objective == OWN else "objective")


def list_height(cohort: Cohort) -> float:
    return 1.0 + ROW * len(cohort.names) if len(cohort.names) <= 12 else 1.0 + 0.6 * ROW * len(cohort.names)


def test_note(cohort: Cohort) -> str:
    """The sentences that say what a test score is."""
    note = (
        f"A test score is a champion's mean on {len(cohort.cases):,} cases that training and the choice of champions "
        f"never met. {'' if cohort.test else cohort.task.test_note}"
    ).strip()
    if cohort.objective != OWN:
        note += f" Each episode is scored by the objective: {' + '.join(map(str.strip, cohort.objective.split(';')))}."
    elif cohort.objectives_differ:
        note += " The treatments have different objectives, so all are scored by the task's own fitness."
    if cohort.test:
        note += f" This test differs from the usual one in: {cohort.test.describe() or 'nothing'}."
    elif others := cohort.trained_otherwise:
        who = ", ".join(f'"{name}"' for name in others) if len(others) <= MOST_NAMED else f"{len(others)} treatments"
        note += (
            f" Training was in another world, or by another fitness, for {who}. Every champion keeps its own robot, "
            f"and is tested in one world and by one fitness: {_common_test(cohort)}."
        )
    note += "".join(f" {warning}" for warning in cohort.warnings[:MOST_NAMED])
    if cohort.unfinished:
        note += f" Unfinished runs ({cohort.unfinished:,}) count with their champion so far."
    return note


def _common_test(cohort: Cohort) -> str:
    """The settings on which training differed, as the test has them."""
    test, trained = cohort.task.test_settings, [cohort.study.task(name) for name in cohort.trained_otherwise]
    return describe({key: plain(value) for key, value in test.items() if any(dict(t)[key] != value for t in trained)})


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), map(short, names))
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def targets(entrants: Sequence[Entrant], values: np.ndarray, case: Case | None = None) -> list[Target]:
    return [
        Target(f"{each.run.name}: {readable(value)}", each.champion, case or each.champion.task.showcase())
        for each, value in zip(entrants, values.tolist(), strict=True)
    ]


def dots(
    canvas: Canvas, axes: Axes, cohort: Cohort, name: str, x: np.ndarray, y: np.ndarray, linked: Sequence[Target]
) -> None:
    """One for each replicate. An unfinished one is hollow."""
    style = canvas.style(cohort.numbers[name])
    faces = [style["color"] if entrant.finished else canvas.look.surface for entrant in cohort.entrants[name]]
    axes.scatter(
        x, y, s=14, c=faces, marker=style["marker"], edgecolors=style["color"], linewidths=0.7, alpha=0.85, zorder=3
    )
    canvas.link_points(axes, x, y, linked)


def spread(
    canvas: Canvas,
    axes: Axes,
    cohort: Cohort,
    name: str,
    place: float,
    values: np.ndarray,
    upright: bool = False,
    width: float = 0.62,
    case: Case | None = None,
) -> None:
    """A treatment's replicates as dots, over their median and, if there are enough, their middle half."""
    colour, known = canvas.style(cohort.numbers[name])["color"], values[np.isfinite(values)]
    if not len(known):
        return
    low, median, high = np.percentile(known, (25, 50, 75))
    sides = place - width / 2, place + width / 2
    if len(known) >= FEWEST_FOR_A_BOX:
        fill = axes.fill_between if upright else axes.fill_betweenx
        fill(sides, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.plot(*((sides, [median] * 2) if upright else ([median] * 2, sides)), color=colour, linewidth=1.6)
    across = place + (np.linspace(-0.3, 0.3, len(values)) if len(values) > 1 else np.zeros(1)) * width
    x, y = (across, values) if upright else (values, across)
    dots(canvas, axes, cohort, name, x, y, targets(cohort.entrants[name], values, case or cohort.showcase))


def spread_rows(canvas: Canvas, axes: Axes, cohort: Cohort, values: Mapping[str, np.ndarray], label: str) -> None:
    for place, name in enumerate(cohort.names):
        spread(canvas, axes, cohort, name, place, values[name])
    name_rows(axes, cohort.names)
    axes.set_xlabel(label)
    axes.grid(axis="x")


def legend_below(canvas: Canvas, cohort: Cohort) -> None:
    styles = (canvas.style(cohort.numbers[name]) for name in cohort.names)
    handles = [Line2D([], [], color=each["color"], marker=each["marker"], linestyle="", ms=5) for each in styles]
    names = [short(name) for name in cohort.names]
    canvas.legend(handles, names, "lower", handletextpad=0.2)


def legend_height(cohort: Cohort) -> float:
    return 0.18 * np.ceil(len(cohort.names) / _legend_columns(cohort))


def _legend_columns(cohort: Cohort) -> int:
    return 105 // (max(len(short(name)) for name in cohort.names) + 8)  # so many characters fit across a page
