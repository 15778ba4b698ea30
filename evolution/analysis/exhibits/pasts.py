"""What runs recorded of their past: champions' lines of descent, and how each case went."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial

import numpy as np

from evolution.analysis.canvas import Canvas, Target, short
from evolution.analysis.cohort import Cohort
from evolution.analysis.content import Content, Exhibit, Options, Table, with_unit
from evolution.analysis.exhibits.maps import first_few_note, openable
from evolution.studies.ancestry import NO_LINEAGE, read_ancestry
from evolution.studies.case_history import NOT_RECORDED, case_history
from evolution.studies.latest_run import can_open, open_run
from evolution.studies.store.rows import RunInfo
from sim.errors import UserError
from sim.workers import Workers, in_turn

MOST_ROWS = 6


def exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    study = cohort.study
    runs = {n: runs for n, runs in openable(cohort).items() if "behavioural_diversity" in study.metric_names(runs[0])}
    if bred := [name for name in runs if study.treatment(name).algorithm.breeds]:
        yield Exhibit("descent", "Line of descent", partial(_descent, cohort, bred))
    if runs:
        yield Exhibit("cases-over-time", "Cases over time", partial(_cases, cohort, runs))


def _score_label(cohort: Cohort, name: str, label: str) -> str:
    return with_unit(label, cohort.task.fitness_unit if cohort.study.treatment(name).scoring().is_own else "")


def _descent(cohort: Cohort, names: list[str], workers: Workers) -> Content:
    found = {}
    for name, portion in in_turn(names[:MOST_ROWS], workers):
        run = cohort.typical(name, portion).run
        with suppress(UserError):  # a run of an earlier release that has not been resumed
            found[run] = read_ancestry(cohort.study, run)
    if not found:
        return Content(NO_LINEAGE)

    def draw(canvas: Canvas) -> None:
        panels = canvas.panels(len(found), 1)
        for axes, (run, ancestry) in zip(panels, found.items(), strict=True):
            colour, rows = canvas.style(cohort.numbers[run.treatment])["color"], ancestry.rows
            line, kept = rows[ancestry.line], rows[list(ancestry.controllers)]
            axes.plot(*ancestry.branches(), color=canvas.look.muted, linewidth=0.3, alpha=0.45, rasterized=True)
            axes.plot(line["born"], line["score"], color=colour, linewidth=1)
            axes.plot(
                kept["born"], kept["score"], "o", color=canvas.look.surface, ms=4.5, mec=canvas.look.text, mew=0.9
            )
            if len(kept):
                linked = ancestry.controllers.items()
                targets = [Target(ancestry.describe(row), each, each.task.showcase()) for row, each in linked]
                canvas.link_points(axes, kept["born"], kept["score"], targets)
            low, high = ancestry.score_range()
            axes.set_ylim(low - (margin := 0.06 * (high - low) or 1), high + margin)
            axes.set(title=short(run.name), ylabel=_score_label(cohort, run.treatment, "Score at birth"))
            axes.locator_params(axis="x", integer=True)
        panels[-1].set_xlabel("Generation")

    rows = [
        (run.treatment, run.replicate, own, born, score, int(row in ancestry.controllers))
        for run, ancestry in found.items()
        for row, (own, _, _, born, _, score) in zip(ancestry.line, ancestry.rows[ancestry.line].tolist(), strict=True)
    ]
    caption = (
        "The champion's ancestors, each through the parent that it mostly came from, in the replicate with the median "
        "test score. A dot is one whose genome was kept. Grey lines lead to the living. Each "
        "score is on the cases of that individual's generation."
    )
    table = Table("line", "", ("treatment", "replicate", "id", "generation", "score", "kept"), rows)
    return Content(caption + first_few_note(MOST_ROWS, len(names)), (table,), draw, 1.0 + 1.7 * len(found))


def _cases(cohort: Cohort, runs: Mapping[str, list[RunInfo]], workers: Workers) -> Content:
    study, found = cohort.study, {}
    for name, _ in in_turn(list(runs)[:MOST_ROWS], workers):
        with suppress(UserError):
            found[name] = case_history(open_run(study, run) for run in runs[name] if can_open(study, run))
    if not found:
        return Content(NOT_RECORDED)
    columns = 1 + any(each.deciding is not None for each in found.values())

    def draw(canvas: Canvas) -> None:
        panels = iter(canvas.panels(columns * len(found), columns))
        for name, each in found.items():
            score = _score_label(cohort, name, "Mean score")
            for values, label, colours in ((each.scores, score, "viridis"), (each.deciding, "Share", "magma"))[
                :columns
            ]:
                axes = next(panels)
                if values is None:
                    axes.set_axis_off()
                    continue
                image = axes.imshow(values.T, aspect="auto", interpolation="none", origin="lower", extent=each.extent)
                image.set(cmap=colours, clim=np.nanpercentile(values, (2, 99)))
                own = values is each.scores
                axes.set(title=short(name) if own else "Selections decided", xlabel="Generation")
                axes.set(xlim=(0.5, each.generations + 0.5), ylabel=each.axis * own)
                axes.locator_params(nbins=5, integer=True)
                canvas.figure.colorbar(image, ax=axes, label=label, pad=0.02)

    rows = [
        (
            name,
            int(i) * each.span + 1,
            each.values[j],
            each.scores[i, j],
            np.nan if each.deciding is None else each.deciding[i, j],
        )
        for name, each in found.items()
        for i, j in np.argwhere(~np.isnan(each.scores))
    ]
    caption = "The population's mean score on each case that it met, pooled over replicates and spans of generations."
    caption += " Beside it is the share of a generation's selections that were settled on that case." * (columns > 1)
    table = Table("cases", "", ("treatment", "first_generation", "case", "mean_score", "share_decided"), rows)
    return Content(caption + first_few_note(MOST_ROWS, len(runs)), (table,), draw, 1.0 + 1.8 * len(found))
