"""Metrics over time, and fitness against diversity."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from evolution.analysis.bands import mean_band
from evolution.analysis.canvas import Canvas, short
from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Cell, Content, Exhibit, Options, Table, with_unit
from evolution.analysis.exhibits import marks
from evolution.files import file_stem
from evolution.metrics import METRICS, MetricInfo, describe_metric
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.pluggable import Absent
from sim.workers import Workers, in_turn

SHOWN = ("validation_fitness", "best_fitness", "mean_fitness", "diversity", "locus_variance", "tiebreaks")
IF_RECORDED = ("behavioural_diversity", "coverage", "qd_score", "front_size")
WINDOW, ORDER = 15, 3  # of the Savitzky-Golay filter
MOST_POINTS = 1000
UNEVEN = 10  # budgets in episodes that differ by this factor get a logarithmic axis
MOST_LINES = 8  # in one panel


@dataclass(frozen=True)
class History:
    x: np.ndarray
    mean: np.ndarray
    margin: np.ndarray  # half of the 95% interval
    replicates: np.ndarray  # how many had got so far
    negative: bool  # whether any value was, before smoothing


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    yield from curves(cohort, options)
    yield Exhibit("fitness-diversity", "Fitness against diversity", partial(_against_diversity, cohort))


def curves(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    recorded = dict.fromkeys(name for runs in cohort.runs.values() for name in cohort.study.metric_names(runs[0]))
    asked_for = [name for name in recorded if name not in (*METRICS, "seconds") and not name.startswith("mean_")]
    asked_for += ["task_fitness"] * ("task_fitness" in recorded)
    for index, metric in enumerate((*SHOWN, *asked_for, *(name for name in IF_RECORDED if name in recorded))):
        if metric != "tiebreaks" or "selection_depth" in recorded:
            key = file_stem(metric).replace("_", "-") + f"-{index}" * (metric in asked_for)
            title = f"{_described(cohort, metric).label} over time"
            yield Exhibit(key, title, partial(_over_time, cohort, metric, options.smooth))


def _described(cohort: Cohort, metric: str) -> MetricInfo:
    if not cohort.objectives_differ:
        return describe_metric(metric, cohort.task, cohort.objective)
    if metric.startswith("objective_"):
        return MetricInfo(metric.replace("_", " ").capitalize())
    return describe_metric(metric, cohort.task, "each treatment's own")


def history(study: Study, runs: list[RunInfo], metric: str, x: str, smooth: bool) -> History:
    """A metric's mean over replicates, against the mean of `x`, at no more than MOST_POINTS generations."""
    series = np.full((2, len(runs), max(run.generations for run in runs)), np.nan)
    negative = False
    for row, run in enumerate(runs):
        columns = study.history(run, [metric, x])
        series[:, row, : run.generations] = [columns[name][: run.generations] for name in (x, metric)]
        measured, negative = np.isfinite(series[1, row]), negative or bool((series[1, row] < 0).any())
        if smooth and measured.sum() >= WINDOW:
            from scipy.signal import savgol_filter

            series[1, row, measured] = savgol_filter(series[1, row, measured], WINDOW, ORDER)
    measured = np.flatnonzero(np.isfinite(series[1]).any(axis=0))
    picked = measured[np.linspace(0, len(measured) - 1, min(len(measured), MOST_POINTS)).round().astype(int)]
    times, values = series[:, :, picked]
    return History(np.nanmean(times, axis=0), *mean_band(values), np.isfinite(values).sum(axis=0), negative)


def _over_time(cohort: Cohort, metric: str, smooth: bool, workers: Workers) -> Content:
    study, info = cohort.study, _described(cohort, metric)
    x = "episodes" if any(study.settings(name).get("episodes") for name in cohort.names) else "generation"
    needs = "selection_depth" if metric == "tiebreaks" else metric  # other selections record no ties
    names = [name for name in cohort.names if needs in study.metric_names(cohort.runs[name][0])]
    (_, reading), (_, ranking) = in_turn(range(2), workers)
    found = {name: history(study, cohort.runs[name], metric, x, smooth) for name, _ in in_turn(names, reading)}
    groups = _groups(cohort, names, ranking)
    budgets = [study.treatment(name).episodes for name in names]
    uneven = max(budgets, default=0) >= UNEVEN * min(budgets, default=0) > 0

    def draw(canvas: Canvas) -> None:
        panels = canvas.panels(len(groups), 1, sharex=True, sharey=True)
        for axes, (title, members) in zip(panels, groups, strict=True):
            lines = []
            for name in members:
                each, style = found[name], canvas.style(cohort.numbers[name])
                low, high = each.mean - each.margin, each.mean + each.margin
                axes.fill_between(each.x, low, high, color=style["color"], alpha=0.16, linewidth=0)
                lines += axes.plot(each.x, each.mean, **style | {"marker": style["marker"] * (len(each.x) == 1)})
            if canvas.narrow and len(groups) == 1:
                canvas.legend(lines, [short(name) for name in members], "lower")
            else:
                beside: dict[str, Any] = {} if canvas.narrow else {"loc": "upper left", "bbox_to_anchor": (1, 1)}
                axes.legend(lines, [short(name) for name in members], **beside)
            axes.set(title=short(title), ylabel=with_unit(info.label, info.unit))
            axes.margins(x=0)
            axes.tick_params(labelbottom=True)
            axes.grid(axis="y")
            axes.set_xscale("log") if uneven else axes.locator_params(
                axis="x", nbins=3 if canvas.narrow else 6, integer=True
            )
            axes.xaxis.set_major_formatter("{x:,.10g}")
        if not any(each.negative for each in found.values()):  # a band may reach below what can be
            panels[0].set_ylim(bottom=max(0, panels[0].get_ylim()[0]))
        panels[-1].set_xlabel(describe_metric(x).label)

    rows = [
        (name, *point)
        for name, h in found.items()
        for point in np.column_stack((h.x, h.mean, h.mean - h.margin, h.mean + h.margin, h.replicates)).tolist()
    ]
    caption = (
        f"{info.help} A line is the mean of the replicates that have got so far, and from three up a band is its "
        "95% interval."
        + f" Each replicate is smoothed by a Savitzky-Golay filter (window {WINDOW}, order {ORDER})." * smooth
        + " Treatments that differ in their cases or their fitness cannot be ranked by it." * (metric in SHOWN[:3])
    )
    table = Table("curves", "", ("treatment", x, "mean", "low", "high", "replicates"), rows)
    return Content(caption.strip(), (table,), draw, 3.2 if len(groups) == 1 else 0.4 + 2.1 * len(groups))


def _groups(cohort: Cohort, names: list[str], workers: Workers) -> list[tuple[str, list[str]]]:
    """Each panel's title and treatments. A large study gets a panel for each sweep, after one that sums them up."""
    if len(names) <= MOST_LINES:
        return [("", names)]
    families = [(family, kept) for family in cohort.families if (kept := [n for n in family.members if n in names])]
    groups = [(family.title, members) for family, members in families if family.setting]
    if isinstance(cohort.task, Absent):  # nothing can be tested, so no sweep has a best
        groups, families = [], [(replace(family, setting=""), members) for family, members in families]
    means = cohort.means(workers, [name for _, members in groups for name in members]) if groups else {}
    unswept = [name for family, members in families if not family.setting for name in members]
    leaders = unswept + [max(members, key=lambda name: means[name].mean()) for _, members in groups]
    if len(leaders) > 1 or unswept:
        groups.insert(0, ("Each sweep's best on the test cases" * bool(groups), leaders))
    return [
        (title, part.tolist())
        for title, members in groups
        for part in np.array_split(np.array(members, object), ceil(len(members) / MOST_LINES))
    ]


def _against_diversity(cohort: Cohort, workers: Workers) -> Content:
    means = cohort.means(workers)
    last = {name: cohort.last(name, "diversity") for name in cohort.names}

    def draw(canvas: Canvas) -> None:
        [axes] = canvas.panels(1, 1)
        for name in cohort.names:
            marks.dots(
                canvas, axes, cohort, name, last[name], means[name], marks.targets(cohort.entrants[name], means[name])
            )
            style = canvas.style(cohort.numbers[name])
            axes.plot(last[name].mean(), means[name].mean(), **style, ms=9, mec=canvas.look.text, mew=0.8, zorder=4)
        axes.set(xlabel="Diversity of the last generation", ylabel=marks.score_label(cohort))
        axes.grid()
        marks.legend_below(canvas, cohort)

    rows: list[tuple[Cell, ...]] = [
        (name, run.replicate, *values)
        for name in cohort.names
        for run, *values in zip(cohort.runs[name], last[name], means[name], strict=True)
    ]
    caption = (
        "A small dot is a replicate, and a large one is its treatment's mean. Diversity is the mean Euclidean distance "
        "between two genomes, so it is comparable only between treatments with the same network."
    )
    table = Table("replicates", "", ("treatment", "replicate", "diversity", "test_score"), rows)
    return Content(caption, (table,), draw, 3.4 + marks.legend_height(cohort))
