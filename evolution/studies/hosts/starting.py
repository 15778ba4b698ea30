"""Running a study in the foreground, as the commands and the API do."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import current_thread, main_thread

from evolution.files import staged
from evolution.runs.treatment import Treatment
from evolution.studies.branching import branch_runs
from evolution.studies.creating import Shard, create_study, extend_study, forget_journal
from evolution.studies.design.design import Design
from evolution.studies.environment import changes_since
from evolution.studies.hosts.progress import Phase, Progress
from evolution.studies.hosts.runner import Runner
from evolution.studies.store.locking import sole_writer
from evolution.studies.store.rows import RunInfo
from evolution.studies.study import Study
from sim.errors import UserError
from sim.pluggable import require_plugins

Report = Callable[[Progress], None] | None


def check_can_start(design: Design, here: bool = True) -> None:
    """Refuse a design whose plug-ins are not loaded or, if it is to run `here`, whose engines are missing."""
    for variant in design.variants():
        require_plugins(variant.treatment)
        if here:
            variant.treatment.task.require_engine()


def run_design(
    design: Design,
    path: Path,
    workers: int | None,
    scheduler: str | None,
    report: Report,
    shard: Shard | None = None,
    overwrite: bool = False,
) -> Progress:
    check_can_start(design, here=not scheduler)
    if overwrite and path.is_file():
        _replace_once_under_way(design, path, workers, scheduler, report, shard)
        return run_to_the_end(Runner(path, workers, scheduler, report))
    create_study(path, design, shard)
    runner = Runner(path, workers, scheduler, report)
    try:
        return run_to_the_end(runner)
    except UserError:
        with suppress(UserError):
            if runner.saver and runner.saver.is_as_left() and not any(run.generations for run in runner.study.runs()):
                path.unlink()  # it holds nothing, and would be in the way of a second try
        raise


def _replace_once_under_way(
    design: Design, path: Path, workers: int | None, scheduler: str | None, report: Report, shard: Shard | None
) -> None:
    """The old study stays until the new one has a generation to show."""

    def watch(progress: Progress) -> None:
        if any(run.generations for run in progress.runs):
            runner.stop()
        elif report and progress.phase is not Phase.STOPPED:
            report(progress)

    with sole_writer(path), staged(path) as scratch:
        runner = Runner(create_study(scratch, design, shard, overwrite=True).path, workers, scheduler, watch)
        runs = run_to_the_end(runner).runs
        if runs and not any(run.generations for run in runs):
            raise UserError(f"{path} was left as it was, because no new run could start. {runs[0].error}".strip())
        forget_journal(path)


def resume_study(
    path: Path,
    workers: int | None,
    scheduler: str | None,
    report: Report,
    generations: int | None = None,
    replicates: int | None = None,
    cancelled: bool = False,
    edited_plugins: bool = False,
    note: Callable[[str], object] | None = None,
) -> Progress:
    """Finish a study, or extend it to new totals. `note` is told if the runs may now round differently."""
    extend_study(path, generations, replicates, edited_plugins)
    runner = Runner(path, workers, scheduler, report, edited_plugins)
    unfinished = [run for run in runner.study.runs() if run.generations < run.target]
    if note and not scheduler and (changes := changes_since(runner.study, unfinished)):
        note(f"Note: {'; '.join(changes)}. The runs stay valid, but may not repeat to the last digit.")
    runner.carry_on()
    if cancelled:
        runner.retry()
    return run_to_the_end(runner)


def run_branch(
    study: Study, runs: Sequence[RunInfo], new: Treatment, workers: int | None, scheduler: str | None, report: Report
) -> Progress:
    """Run only the branch. Whatever else was waiting is paused."""
    ids = branch_runs(study, runs, new)
    runner = Runner(study.path, workers, scheduler, report)
    runner.pause(run.id for run in study.runs() if run.id not in ids)
    return run_to_the_end(runner)


def run_to_the_end(runner: Runner) -> Progress:
    """A signal to end takes its usual course, but only once every finished generation is saved."""
    with _deferred_signals(runner.stop):
        return runner.run()


@contextmanager
def _deferred_signals(stop: Callable[[], None]) -> Iterator[None]:
    caught: list[int] = []

    def note(number: int, _: object) -> None:
        caught.append(number)
        stop()

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    numbers = [n for n in numbers if signal.getsignal(n) is not signal.SIG_IGN and current_thread() is main_thread()]
    usual = {number: signal.signal(number, note) for number in numbers}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
    if caught:
        signal.raise_signal(caught[0])
