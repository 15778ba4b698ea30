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
from sim.errors import UserError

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
) -> None:
    """Finish a study, or extend it to new totals."""
    from evolution.studies.creating import extend_study
    from evolution.studies.environment import changes_since
    from evolution.studies.hosts.runner import Runner
    from evolution.studies.hosts.starting import run_to_the_end

    load_plugins(plugins)
    extend_study(study, generations, replicates)
    with _reporting(study) as report:
        runner = Runner(study, workers, scheduler, report)
        unfinished = [run for run in runner.study.runs() if run.generations < run.target]
        if not scheduler and (changes := changes_since(runner.study, unfinished)):
            say(f"Note: {'; '.join(changes)}. The runs stay valid, but may not repeat to the last digit.")
        runner.carry_on()
        if cancelled:
            runner.retry()
        run_to_the_end(runner)


def branch(
    study: StudyPath,
    name: Annotated[str, Option(metavar="NEW", help="What to call the branch, which is a new treatment.")],
    treatment: Annotated[str | None, Option(metavar="OLD", help="Which to branch, if there are several.")] = None,
    replicate: Annotated[list[int] | None, Option(metavar="N", help="Branch only this one. Repeatable.")] = None,
    generations: Generations = None,
    assignments: Assignments = None,
    workers: Cores = None,
    scheduler: Scheduler = None,
    plugins: Plugins = None,
) -> None:
    """Carry a treatment's runs on from their checkpoints with changed settings."""
    from evolution.studies.branching import branch_runs
    from evolution.studies.design.setting_paths import changed
    from evolution.studies.hosts.runner import Runner
    from evolution.studies.hosts.starting import run_to_the_end
    from evolution.studies.study import Study

    load_plugins(plugins)
    opened = Study(study)
    if treatment is None and len(names := opened.treatment_names()) != 1:
        raise UserError(f"Choose the --treatment to branch: {', '.join(names[:20])}.")
    old = opened.treatment(treatment or names[0])
    runs = [
        run for run in opened.runs() if run.treatment == old.name and run.replicate in (replicate or [run.replicate])
    ]
    if missing := set(replicate or []) - {run.replicate for run in runs}:
        raise UserError(f'"{old.name}" has no replicate {min(missing)}.')
    total = max((run.target for run in runs), default=1) if generations is None else generations
    ids = branch_runs(opened, runs, changed(old, {"generations": total, **read_assignments(assignments), "name": name}))
    with _reporting(study) as report:
        runner = Runner(study, workers, scheduler, report)
        runner.pause(run.id for run in opened.runs() if run.id not in ids)
        run_to_the_end(runner)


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

    from evolution.studies.hosts.estimate import estimate

    load_plugins(plugins)
    chosen = read_design(design, assignments, generations=generations, replicates=replicates)
    with progress_display() as show:
        compiled = all(treatment.task.compiled() for treatment in chosen.treatments)
        show("Measuring" if compiled else "Compiling kernels, then measuring", 0, "")
        cost = estimate(chosen, workers)
    print(f"{counted(cost.runs, 'run')} and {counted(cost.episodes, 'training episode')}")
    print(f"{cost.duration} on {counted(cost.cores, 'core')}, and {decimal(cost.bytes)} on disk")


@contextmanager
def _reporting(path: Path) -> Iterator[Callable[["Progress"], None]]:
    """Shows progress and failures as they come, and a summary however the run ends."""
    from evolution.studies.hosts.progress import Phase, in_words
    from evolution.studies.store.rows import Status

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
        show(progress.phase.capitalize(), progress.share, f"{generations}, {done}{left}")

    try:
        with progress_display() as show:
            yield report
    finally:
        for progress in ended:
            counts = [f"{count:,} {status}" for status in Status if (count := progress.count(status))]
            say(f"Saved {path}: {counted(len(progress.runs), 'run')}, {', '.join(counts) or 'in this shard'}.")
            if progress.count(Status.WAITING) or failed:
                say(f"To carry on: evoyard resume {shlex.quote(str(path))}")
    if failed:
        raise Exit(1)
