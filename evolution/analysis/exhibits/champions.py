"""How well each treatment's champions do on the test cases."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import ceil, nan
from textwrap import fill

import numpy as np
from matplotlib.patches import Patch

from evolution.analysis.canvas import Canvas, short
from evolution.analysis.cohort import Cohort, Family
from evolution.analysis.colours import outcome_colours
from evolution.analysis.content import Content, Exhibit, Options, Table
from evolution.analysis.exhibits import marks
from evolution.analysis.scoring import outcome_shares
from evolution.analysis.statistics import bootstrap_interval
from evolution.studies.design.setting_paths import describe, differences, value_at
from sim.settings import Settings, about
from sim.workers import Workers

MOST_SIDE_BY_SIDE = 26  # swept values in one row of panels
SPREAD = "A dot is a replicate, a line is the median, and a box is the middle half of five or more."


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    yield Exhibit("champions", "Champions by treatment", partial(by_treatment, cohort))
    yield Exhibit("outcomes", "Outcomes", partial(_outcomes, cohort))
    swept = [_completed(cohort, family) for family in cohort.families if family.setting and len(family.members) > 1]
    grids = {(family.setting, repr(list(family.members.values()))): family for family in swept}
    for number, grid in enumerate(grids.values(), 1):
        title, label = f"Sweep {number}" if len(grids) > 1 else "Sweep", _setting_label(cohort, grid)
        yield Exhibit(f"sweep-{number}", f"{title}: {label}", partial(_sweep, cohort, _covering(grid, swept), label))


def _completed(cohort: Cohort, family: Family) -> Family:
    """With any treatment from elsewhere in the study that differs only in having another number for the setting."""
    study, first = cohort.study, next(iter(family.members))
    others = (name for each in cohort.families if each.setting != family.setting for name in each.members)
    found = {
        name: value_at(study.treatment(name), family.setting)
        for name in others
        if set(differences(study.settings(first), study.settings(name))) == {"name", family.setting}
    }
    added = {name: value for name, value in found.items() if value not in family.members.values()}
    if not added or not all(isinstance(value, int | float) for value in (family.members | added).values()):
        return family
    return replace(family, members=dict(sorted((family.members | added).items(), key=lambda member: member[1])))


def _covering(grid: Family, families: list[Family]) -> list[Family]:
    """The families that have all of `grid`'s values, cut down to those, to be shown side by side."""
    values = grid.members.values()
    cut = (
        replace(family, members={name: v for value in values for name, v in family.members.items() if v == value})
        for family in families
        if family.setting == grid.setting
    )
    return [family for family in cut if len(family.members) == len(values)]


def by_treatment(cohort: Cohort, workers: Workers) -> Content:
    scores, task = cohort.scores(workers), cohort.task
    means = cohort.means_of(scores)
    rates = {name: 100 * task.succeeded(each.outcome).mean(axis=1) for name, each in scores.items()}
    labels = marks.score_label(cohort), f"{task.success_label} (%)"

    def draw(canvas: Canvas) -> None:
        panels = canvas.panels(2, 2, sharey=True, width_ratios=(3, 2))
        for axes, values, label in zip(panels, (means, rates), labels, strict=True):
            marks.spread_rows(canvas, axes, cohort, values, label)
        panels[1].set_xlim(-4, 104)

    summary = Table(
        "summary",
        "Test scores",
        ("Treatment", "Replicates", "Mean", "95% from", "95% to", "Median", "SD", labels[1]),
        [
            (name, len(m), m.mean(), *bootstrap_interval(m), np.median(m), deviation(m), rates[name].mean())
            for name, m in means.items()
        ],
    )
    each = Table(
        "replicates",
        "",
        ("treatment", "replicate", "status", "generations", "test_score", "success_percent"),
        [
            (name, entrant.run.replicate, entrant.run.status.value, entrant.run.generations, mean, rate)
            for name in cohort.names
            for entrant, mean, rate in zip(cohort.entrants[name], means[name], rates[name], strict=True)
        ],
    )
    return Content(f"{marks.test_note(cohort)} {SPREAD}", (summary, each), draw, marks.list_height(cohort))


def deviation(values: np.ndarray) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else nan


def _outcomes(cohort: Cohort, workers: Workers) -> Content:
    task = cohort.task
    shares = 100 * np.array([outcome_shares(task, each.outcome.ravel()) for each in cohort.scores(workers).values()])
    names, colours = [outcome.name for outcome in task.outcomes], outcome_colours(task)

    def draw(canvas: Canvas) -> None:
        [axes] = canvas.panels(1, 1)
        for share, end, colour in zip(shares.T, shares.cumsum(axis=1).T, colours, strict=True):
            axes.barh(range(len(share)), share, 0.7, end - share, color=colour)
        marks.name_rows(axes, cohort.names)
        axes.set(xlim=(0, 100), xlabel="Test episodes (%)")
        seen = np.flatnonzero(shares.any(axis=0))
        keys = [Patch(color=colours[each]) for each in seen]
        canvas.legend(keys, [names[each] for each in seen], "upper", handlelength=1, columnspacing=1)

    rows = [(name, *row) for name, row in zip(cohort.names, shares.tolist(), strict=True)]
    table = Table("shares", "Test episodes (%)", ("Treatment", *map(str.capitalize, names)), rows)
    caption = "How the champions' test episodes ended, over all of a treatment's replicates."
    return Content(caption, (table,), draw, marks.list_height(cohort) + 0.45)


def _sweep(cohort: Cohort, families: list[Family], label: str, workers: Workers) -> Content:
    means = cohort.means(workers, [name for family in families for name in family.members])
    setting, values = families[0].setting, list(families[0].members.values())
    ticks = [short(describe({"": value}).strip()) for value in values]
    across = min(5, max(1, MOST_SIDE_BY_SIDE // len(values)))

    def draw(canvas: Canvas) -> None:
        for axes, family in zip(canvas.panels(len(families), across, sharey=True), families, strict=True):
            for place, name in enumerate(family.members):
                marks.spread(canvas, axes, cohort, name, place, means[name], upright=True)
            crowded = sum(map(len, ticks)) * min(across, len(families)) > 70
            axes.set_xticks(range(len(ticks)), ticks, rotation=90 * crowded)
            axes.set_title(fill(short(family.title), marks.TITLE_WIDTH // min(across, len(families))), fontsize=8)
            axes.set_xlim(-0.6, len(ticks) - 0.4)
            axes.grid(axis="y")
        canvas.figure.supxlabel(label)
        canvas.figure.supylabel(marks.score_label(cohort))

    caption = f"Champions' test scores at each value of {setting}. {SPREAD}"
    return Content(caption, (), draw, 0.6 + 2.5 * ceil(len(families) / across))


def _setting_label(cohort: Cohort, family: Family) -> str:
    """As in "Cases: count" or "Fuzz factor"."""
    *parents, field = family.setting.removesuffix(".kind").split(".")
    owner: Settings = cohort.study.treatment(next(iter(family.members)))
    owner = value_at(owner, ".".join(parents)) if parents else owner
    info = about(type(owner).model_fields[field])
    label = info.label if info and info.label else " ".join([*parents[-1:], field]).replace("_", " ").capitalize()
    return f"{label} ({info.unit})" if info and info.unit else label
