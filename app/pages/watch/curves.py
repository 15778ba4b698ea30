"""Thins runs' histories to what a plot can show, and chooses which plots a study gets."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import ceil, log2

import numpy as np
from numpy.typing import NDArray

from evolution.analysis.bands import mean_band
from sim.task import Task

Values = NDArray[np.floating]
Chart = tuple[str, ...]  # metrics that share a plot; only the first is drawn when treatments are compared
MAX_CHARTS = 6
# Each plot that has several metrics: its title, and then what its key calls each of them.
SHARED_CHARTS = {
    ("best_fitness", "mean_fitness"): ("Fitness", "best", "mean"),
    ("nodes", "links"): ("Network", "nodes", "links"),
}
# In order of interest, by the metric whose presence calls for each. Every run records tiebreaks, if only as 0.
CHARTS: dict[str, Chart] = {
    "best_fitness": ("best_fitness", "mean_fitness"),
    "success_rate": ("success_rate",),
    **{name: (name,) for name in ("coverage", "qd_score", "objective_1", "objective_2", "objective_3", "task_fitness")},
    "diversity": ("diversity",),
    "selection_depth": ("tiebreaks",),
    "species": ("species",),
    "nodes": ("nodes", "links"),
}
BEHAVIOURAL = ("behavioural_diversity",)


def task_charts() -> dict[Chart, tuple[str, ...]]:
    """As SHARED_CHARTS, for the measures that tasks show together."""
    charts = (chart for task in Task.members().values() for chart in task.charts.items())
    return {tuple(f"mean_{extra}" for extra in keys): (title, *keys.values()) for title, keys in charts}


def charts_for(metrics: Collection[str]) -> list[Chart]:
    """An even number, to fill a grid."""
    charts = [chart for sign, chart in CHARTS.items() if sign in metrics or sign == "best_fitness"]
    charts = [*charts[:2], *(chart for chart in task_charts() if chart[0] in metrics), *charts[2:]][:MAX_CHARTS]
    if BEHAVIOURAL[0] in metrics and len(charts) < MAX_CHARTS:
        charts.insert(charts.index(("diversity",)) + 1, BEHAVIOURAL)
    return charts + [("validation_fitness",)] * (len(charts) % 2)


@dataclass(frozen=True, eq=False)
class Curves:
    """One metric of one treatment. NaN stands where a run has not got to, or where a band would rest on one run."""

    x: Values  # (points,)
    runs: tuple[int, ...]
    each: Values  # (runs, points)
    mean: Values
    margin: Values  # half the width of the mean's 95% confidence interval

    def every(self, step: int) -> "Curves":
        kept = np.unique(np.r_[0 : len(self.x) : step, len(self.x) - 1])
        return Curves(self.x[kept], self.runs, self.each[:, kept], self.mean[kept], self.margin[kept])


def thinned(histories: Mapping[int, tuple[Values, Values]], points: int) -> Curves | None:
    """From each run's (x, y). A point is the mean of 1, 2, 4 or more generations, so that none drifts."""
    longest = max((len(x) for x, _ in histories.values()), default=0)
    width = 2 ** ceil(log2(max(1, longest / points)))
    binned = {run: _binned(x, y, width) for run, (x, y) in histories.items() if np.isfinite(y).any()}
    if not binned:
        return None
    grid = max((x for x, _ in binned.values()), key=lambda x: x[-1])
    each = np.array([np.interp(grid, x, y, left=np.nan, right=np.nan) for x, y in binned.values()])
    return Curves(grid, tuple(binned), each, *mean_band(each))


def _binned(x: Values, y: Values, width: int) -> tuple[Values, Values]:
    measured = np.isfinite(y) & np.isfinite(x)
    starts = np.arange(0, len(y), width)
    count, *sums = (np.add.reduceat(np.where(measured, values, 0), starts, dtype=float) for values in (1, x, y))
    return sums[0][count > 0] / count[count > 0], sums[1][count > 0] / count[count > 0]
