"""Lists what can be shown of a study."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from evolution.analysis.cohort import Cohort, Memory
from evolution.analysis.content import Exhibit, Options
from evolution.analysis.exhibits import champions, claims, comparisons, histories
from evolution.analysis.exhibits import reference_scores as yardsticks
from evolution.papers.lander import exhibits as landers
from evolution.papers.wall import exhibits as walls
from evolution.studies.store.rows import RunInfo, Status
from evolution.studies.study import Study

Lister = Callable[[Cohort, Options], Iterator[Exhibit]]


PAPERS: dict[str, list[Lister]] = {"wall": [walls.exhibits], "lander": [landers.exhibits]}  # what each task adds


def exhibits_of(study: Study, options: Options, memory: Memory | None = None) -> list[Exhibit]:
    """As the study stands now. Pass the same `memory` each time to score only the champions that have changed."""
    by_task: dict[str, list[RunInfo]] = {}
    for run in study.runs():
        if run.generations and study.kept(run):
            by_task.setdefault(study.settings(run.treatment)["task"]["kind"], []).append(run)
    listed = []
    for kind, runs in by_task.items():
        cohort = Cohort(study, runs, {} if memory is None else memory)
        for lister in (
            claims.exhibits,
            champions.exhibits,
            comparisons.exhibits,
            *PAPERS.get(kind, ()),
            histories.exhibits,
            yardsticks.exhibits,
        ):
            for exhibit in lister(cohort, options):
                apart = replace(exhibit, key=f"{kind}-{exhibit.key}", title=f"{kind.capitalize()}: {exhibit.title}")
                listed.append(apart if len(by_task) > 1 else exhibit)
    return listed


def standing(study: Study) -> str:
    """How far the study has got, in a sentence."""
    runs = study.runs()
    done = sum(run.status is Status.DONE for run in runs)
    if done == len(runs):
        return "Its one run is finished." if done == 1 else f"All {done:,} runs are finished."
    return f"Finished runs: {done:,} of {len(runs):,}. These results are provisional."
