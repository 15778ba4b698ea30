"""The Pareto fronts of treatments that have several objectives."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from math import ceil

import numpy as np
from matplotlib.lines import Line2D

from evolution.analysis.canvas import Canvas, Target, short
from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Cell, Content, Exhibit, Options, Table
from evolution.analysis.exhibits.maps import openable
from evolution.studies.fronts import has_front, read_front
from evolution.studies.latest_run import can_open
from evolution.studies.store.rows import RunInfo
from sim.workers import Workers, in_turn

MOST_DRAWN, ACROSS = 4, 3  # objectives; panels


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    alike: dict[str, list[RunInfo]] = {}
    for name, runs in openable(cohort).items():
        if has_front(cohort.study, runs[0]):
            alike.setdefault("".join(cohort.objectives[name].lower().split()).rstrip(";"), []).extend(runs)
    for number, runs in enumerate(alike.values(), 1):
        suffix = f" {number}" * (len(alike) > 1)
        yield Exhibit(
            f"pareto-front{suffix}".replace(" ", "-"), f"Pareto front{suffix}", partial(_fronts, cohort, runs)
        )


def _fronts(cohort: Cohort, runs: list[RunInfo], workers: Workers) -> Content:
    study = cohort.study
    fronts = {run: read_front(study, run) for run, _ in in_turn(runs, workers) if can_open(study, run)}
    names = next(iter(fronts.values())).names
    best = {run: np.flatnonzero(front.ranks == 0) for run, front in fronts.items()}
    pairs = list(combinations(range(min(len(names), MOST_DRAWN)), 2))

    def draw(canvas: Canvas) -> None:
        styles = {run.treatment: canvas.style(cohort.numbers[run.treatment]) for run in fronts}
        for axes, (across, up) in zip(canvas.panels(len(pairs), ACROSS), pairs, strict=True):
            for run, front in fronts.items():
                members, style = best[run][front.values[best[run], across].argsort()], styles[run.treatment]
                x, y, case = (
                    front.values[members, across],
                    front.values[members, up],
                    front.cases[len(front.cases) // 2],
                )
                axes.plot(x, y, style["marker"], color=style["color"], ms=3.5, alpha=0.85)
                if len(names) == 2:
                    axes.step(x, y, color=style["color"], linewidth=0.6, alpha=0.5)
                targets = [Target(f"{run.name}. {front.describe(i)}", front.controllers[i], case) for i in members]
                canvas.link_points(axes, x, y, targets)
            axes.set(xlabel=short(names[across]), ylabel=short(names[up]))
            axes.grid()
        handles = [Line2D([], [], color=s["color"], marker=s["marker"], linestyle="", ms=5) for s in styles.values()]
        canvas.legend(handles, [short(name) for name in styles], "lower")

    rows: list[tuple[Cell, ...]] = [
        (run.treatment, run.replicate, member + 1, *front.values[member].tolist())
        for run, front in fronts.items()
        for member in best[run].tolist()
    ]
    caption = (
        "The members of each run's last population that no other member beats on every objective, as scored on that "
        "generation's cases. Up and to the right is better."
    )
    height = 3.8 if len(pairs) == 1 else 0.5 + 2.1 * ceil(len(pairs) / ACROSS)
    return Content(caption, (Table("front", "", ("treatment", "replicate", "member", *names), rows),), draw, height)
