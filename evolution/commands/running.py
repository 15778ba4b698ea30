"""The commands that evolve: run, resume and branch, and estimate, which says what that will cost."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from evolution.commands.display import counted, progress_display, say
from evolution.commands.options import (
    Assignments,
    Cores,
    DesignName,
    Generations,
    Overwrite,
    Plugins,
    Replicates,
    Scheduler,
    Seed,
    StudyPath,
    load_plugins,
    read_assignments,
    read_design,
    read_pair,
)

if TYPE_CHECKING:
    from evolution.studies.hosts.progress import Progress


def run(
    design: DesignName,
    out: Annotated[Path, Option(metavar="STUDY", help="The study file to create.")],
    generations: Generations = None,
    replicates: Replicates = None,
    seed: Seed = None,
    assignments: Assignments = None,
    workers: Cores = None,
    scheduler: Scheduler = None,
    shard: Annotated[str, Option(metavar="I/N", help="Run only share I of N, counted from 1.")] = "1/1",
    overwrite: Overwrite = False,
    plugins: Plugins = None,
) -> None:
    """Run a design into a new study file, saving as it goes."""
    from evolution.studies.creating import Shard
    from evolution.studies.hosts.starting import run_design
    from sim.parsing import parse

    load_plugins(plugins)
    index, of = read_pair(shard, "/", "--shard", "2/8")
    share = parse(Shard, {"index": index, "of": of}, "--shard")
    chosen = read_design(design, assignments, generations=generations, replicates=replicates, seed=seed)
    for notice in dict.fromkeys(filter(None, (variant.treatment.task.notice for variant in chosen.variants()))):
        say(notice)
    with _reporting(out) as report:
        run_design(chosen, out, workers, scheduler, report, share, overwrite)


def resume(
    study: StudyPath,
    generations: Generations = None,
    replicates: Replicates = None,
    workers: Cores = None,
    scheduler: Scheduler = None,
    cancelled: Annotated[bool, Option("--cancelled", help="Also carry on the runs that were cancelled.")] = False,
    plugins: Plugins = None,
    edited_plugins: Annotated[
        bool, Option("--edited-plugins", help="Go on even if a plug-in's code has changed.")
    ] = False,
) -> None:
    """Finish a study, or extend it to new totals."""
    from evolution.studies.hosts.starting import resume_study

    load_plugins(plugins)
    with _reporting(study) as report:
        resume_study(study, workers, scheduler, report, generations, replicates, cancelled, edited_plugins, say)


def branch(
    study: StudyPath,
    name: Annotated[
        str | None, Option(metavar="NEW", help="What to call the branch, which is a new treatment.")
    ] = None,
    treatment: Annotated[str | None, Option(metavar="OLD", help="Which to branch, if there are several.")] = None,
    replicate: Annotated[list[int] | None, Option(metavar="N", help="Branch only this one. Repeatable.")] = None,
    generations: Generations = None,
    assignments: Assignments = None,
    workers: Cores = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
) -> None:
    """Carry a treatment's runs on from their checkpoints with changed settings."""
    from evolution.studies.branching import choose_runs, proposed_branch
    from evolution.studies.hosts.starting import run_branch
    from evolution.studies.study import Study

    load_plugins(plugins)
    runs = choose_runs(opened := Study(study), treatment, replicate)
    new = proposed_branch(opened, runs, read_assignments(assignments), name, generations)
    with _reporting(study) as report:
        run_branch(opened, runs, new, workers, scheduler, report)


def estimate(
    design: DesignName,
    generations: Generations = None,
    replicates: Replicates = None,
    assignments: Assignments = None,
    workers: Cores = None,
    plugins: Plugins = None,
) -> None:
    """Try a design for a moment, and say what time and disk it will need."""
    from rich.filesize import decimal

    from evolution.analysis.power import replicates_advice
    from evolution.studies.hosts.estimate import estimate

    load_plugins(plugins)
    chosen = read_design(design, assignments, generations=generations, replicates=replicates)
    with progress_display() as show:
        compiled = all(treatment.task.compiled() for treatment in chosen.treatments)
        show("Measuring" if compiled else "Compiling kernels, then measuring", 0, "")
        cost = estimate(chosen, workers)
    print(f"{counted(cost.runs, 'run')} and {counted(cost.episodes, 'training episode')}")
    print(f"{cost.duration} on {counted(cost.cores, 'core')}, and {decimal(cost.bytes)} on disk")
    if advice := replicates_advice(chosen):
        say(advice)


@contextmanager
def _reporting(path: Path) -> Iterator[Callable[["Progress"], None]]:
    """Shows progress and failures as they come, and a summary however the run ends."""
    from evolution.studies.divergence import divergence_notes
    from evolution.studies.hosts.progress import Phase, in_words
    from evolution.studies.store.rows import Status
    from evolution.studies.study import Study

    ended: list[Progress] = []
    failed: set[int] = set()

    def report(progress: "Progress") -> None:
        for run in progress.runs:
            if run.status is Status.FAILED and run.id not in failed and progress.phase is not Phase.PREPARING:
                failed.add(run.id)
                say(f'"{run.name}" failed after {counted(run.generations, "generation")}: {run.error}')
        if progress.phase is Phase.STOPPED:
            ended.append(progress)
            return
        generations = counted(sum(run.generations for run in progress.runs), "generation")
        left = "" if progress.seconds_left is None else f", {in_words(progress.seconds_left)} left"
        done = f"{progress.count(Status.DONE):,} of {counted(len(progress.runs), 'run')} done"
        show(
            progress.phase.capitalize(),
            progress.share,
            ", ".join(filter(None, (generations, progress.slow_generation, done + left))),
        )

    try:
        with progress_display() as show:
            yield report
    finally:
        for progress in ended:
            counts = [f"{count:,} {status}" for status in Status if (count := progress.count(status))]
            say(f"Saved {path}: {counted(len(progress.runs), 'run')}, {', '.join(counts) or 'in this shard'}.")
            for note in divergence_notes(Study(path), progress.runs).values():
                say(note)
            if progress.count(Status.WAITING) or failed:
                say(f"To carry on: evoyard resume {shlex.quote(str(path))}")
    if failed:
        raise Exit(1)
