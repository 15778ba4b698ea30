"""Running a study in the foreground, as the commands and the API do."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import current_thread, main_thread

from evolution.plugins import require_plugins
from evolution.studies.creating import Shard, create_study
from evolution.studies.design.design import Design
from evolution.studies.hosts.progress import Progress
from evolution.studies.hosts.runner import Runner
from sim.errors import UserError

Report = Callable[[Progress], None] | None


def run_design(
    design: Design,
    path: Path,
    workers: int | None,
    scheduler: str | None,
    report: Report,
    shard: Shard | None = None,
    overwrite: bool = False,
) -> Progress:
    for variant in design.variants():
        require_plugins(variant.treatment)
        if not scheduler:
            variant.treatment.task.require_engine()
    study = create_study(path, design, shard, overwrite)
    try:
        return run_to_the_end(Runner(path, workers, scheduler, report))
    except UserError:
        if not any(run.generations for run in study.runs()):
            path.unlink()  # it holds nothing, and would be in the way of a second try
        raise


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
