"""Lists what can be shown of a study."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from evolution.analysis.cohort import Cohort, Memory
from evolution.analysis.content import Content, Exhibit, Options
from evolution.analysis.exhibits import (
    champions,
    claims,
    comparisons,
    fronts,
    histories,
    maps,
    measures,
    methods,
    pasts,
    reference_scores,
    transfer,
)
from evolution.analysis.papers import paper_module
from evolution.files import file_stem
from evolution.studies.store.rows import RunInfo, Status
from evolution.studies.study import Study
from evolution.studies.style import StyledStudy, stored_style
from sim.errors import UserError
from sim.named_files import files_relative_to
from sim.pluggable import Absent


def cohorts_of(study: Study, memory: Memory | None = None) -> list[Cohort]:
    """One for each task on which some run has a champion."""
    by_task: dict[str, list[RunInfo]] = {}
    for run in study.runs():
        if run.generations and study.kept(run):
            by_task.setdefault(study.task(run.treatment).label, []).append(run)
    return [Cohort(study, runs, {} if memory is None else memory) for runs in by_task.values()]


def exhibits_of(study: Study, options: Options, memory: Memory | None = None) -> list[Exhibit]:
    """As the study stands now. Pass the same `memory` each time to score only the champions that have changed."""
    style = options.style or stored_style(study)
    numbers = {name: number for number, name in enumerate(study.treatment_names())}
    colours = {numbers[each.name]: each.colour for each in style.of_each(study) if each.colour}

    def styled(exhibit: Exhibit) -> Exhibit:
        return replace(exhibit, make=lambda workers: replace(exhibit.make(workers), style=style, colours=colours))

    return list(map(styled, _listed(StyledStudy(study, style) if style.treatments else study, options, memory)))


def _listed(study: Study, options: Options, memory: Memory | None) -> list[Exhibit]:
    if len(cohorts := cohorts_of(study, memory)) == 1:
        return list(_exhibits(cohorts[0], options))
    listed, stems = [], [file_stem(cohort.task.label) for cohort in cohorts]
    for number, (cohort, stem) in enumerate(zip(cohorts, stems, strict=True), 1):
        label, stem = cohort.task.label, stem + f"-{number}" * (stems.count(stem) > 1)
        for each in _exhibits(cohort, options):
            listed.append(
                replace(each, key=f"{stem}-{each.key}", title=f"{label[:1].upper()}{label[1:]}: {each.title}")
            )
    return listed


def _exhibits(cohort: Cohort, options: Options) -> Iterator[Exhibit]:
    if isinstance(task := cohort.task, Absent):
        yield Exhibit(
            "champions", "Champions by treatment", lambda _: Content(f"They cannot be tested. {task.explanation}")
        )
        yield from histories.curves(cohort, options)
        return
    paper = paper_module(cohort.task, "exhibits")
    for module in (
        claims,
        champions,
        comparisons,
        measures,
        transfer,
        *filter(None, [paper]),
        maps,
        fronts,
        histories,
        pasts,
        reference_scores,
        methods,
    ):
        yield from module.exhibits(cohort, options)


def standing(study: Study) -> str:
    """How far the study has got, in a sentence."""
    runs = study.runs()
    done = sum(run.status is Status.DONE for run in runs)
    if done < len(runs):
        return f"Finished runs: {done:,} of {len(runs):,}. These results are provisional."
    if missing := _missing_runs(study, runs):
        return f"Finished runs: {done:,} of the {done + missing:,} that its design plans. This file lacks the rest."
    return "Its one run is finished." if done == 1 else f"All {done:,} runs are finished."


def _missing_runs(study: Study, runs: list[RunInfo]) -> int:
    """As in a shard. Branches, and treatments that were merged in from another design, have no plan here."""
    counts, planned = Counter(run.treatment for run in runs), study.plan.replicates
    if not (short := [name for name in study.treatment_names() if counts[name] < planned]):
        return 0
    with suppress(UserError), files_relative_to(None):  # an old design may no longer be valid
        designed = {repr(variant.treatment.replace(name="-")) for variant in study.design.variants()}
        short = [name for name in short if repr(study.treatment(name).replace(name="-")) in designed]
    return sum(planned - counts[name] for name in short)
